"""From what a person typed (a short name, a Hugging Face id or a folder) to a loaded checkpoint."""

import os
import re
from pathlib import Path

from tqdm import tqdm

from transformer.analysis.sizing import weight_bytes
from transformer.checkpoints import by_hand, hub
from transformer.checkpoints.families import read_config
from transformer.checkpoints.files import read_json
from transformer.checkpoints.memory import require_room
from transformer.checkpoints.registry import SHORT_NAMES, Source
from transformer.checkpoints.saved import SavedModel, is_saved_model
from transformer.checkpoints.seeded import RANDOM_CONFIG, seeded_transformer
from transformer.checkpoints.vocabulary import load_tokenizer
from transformer.checkpoints.weights import load_network, stored_config, weight_files
from transformer.errors import InputError, did_you_mean
from transformer.model.config import Config
from transformer.model.transformer import Transformer
from transformer.text.tokenizer import ByteTokenizer, Tokenizer


def resolve(name: str | os.PathLike[str]) -> Source:
    if isinstance(name, str) and name in SHORT_NAMES:
        return SHORT_NAMES[name]
    if not isinstance(name, str | os.PathLike) or not str(name).strip():
        raise InputError(f"Name a model: {', '.join(SHORT_NAMES)}, a Hugging Face id or a folder.")
    text = os.fspath(name).strip()
    if os.path.isdir(folder := os.path.abspath(os.path.expanduser(text))):
        base, own = os.path.basename(folder), is_saved_model(Path(folder))
        return Source(base, base, folder=Path(folder), trained_here=own)
    for source in SHORT_NAMES.values():
        if source.repository and text in (source.repository, source.repository.split("/")[1]):
            return source
    # The oldest ids, such as gpt2-medium, have no owner. They all have a hyphen, and few typos do.
    if isinstance(name, str) and re.fullmatch(r"\w[\w.-]*[/-][\w.-]+", text, re.ASCII):
        return Source(text, text.split("/")[-1], repository=text)
    raise InputError(
        f"{text[:200]!r} is not a folder, a Hugging Face id (owner/name) or one of "
        f"{', '.join(SHORT_NAMES)}.{did_you_mean(text, SHORT_NAMES)}"
    )


def is_on_disk(source: Source) -> bool:
    return source.repository is None or hub.cached_folder(source) is not None


def check_folder(folder: Path) -> None:
    """Refuse a folder that cannot work, without reading its weights."""
    if is_saved_model(folder):
        SavedModel(folder)
        return
    _, config = read_config(read_json(folder / "config.json"))
    require_room(config)
    weight_files(folder)


def download_with_bar(source: Source) -> Path:
    with tqdm(desc=source.title, unit="B", unit_scale=True, disable=None, leave=False) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        return hub.download(source, show)


def folder_of(source: Source) -> Path | None:
    """Where its files are, after downloading them if need be. A seeded model has none."""
    if source.repository is None:
        return source.folder
    return hub.cached_folder(source) or download_with_bar(source)


def open_tokenizer(source: Source) -> Tokenizer:
    if folder := folder_of(source):
        return SavedModel(folder).tokenizer if is_saved_model(folder) else load_tokenizer(folder)
    return by_hand.tokenizer() if source.name == "by-hand" else ByteTokenizer()


def config_of(source: Source) -> Config:
    """Without reading any weights but those that tell whether it has an output layer."""
    if folder := folder_of(source):
        return SavedModel(folder).config if is_saved_model(folder) else stored_config(folder)
    return by_hand.TUTORIAL if source.name == "by-hand" else RANDOM_CONFIG


def open_checkpoint(source: Source) -> tuple[Transformer, Tokenizer]:
    folder = folder_of(source)
    try:
        if folder and is_saved_model(folder):
            saved = SavedModel(folder)
            return saved.network(), saved.tokenizer
        if folder:
            network = load_network(folder)
        else:
            network = (
                by_hand.build() if source.name == "by-hand" else seeded_transformer(RANDOM_CONFIG)
            )
        return network, open_tokenizer(source)
    except InputError as error:
        if source.repository is None:
            raise
        raise InputError(
            f"{error} To repair it, run `glassformer download {source.name}`."
        ) from None


def describe_folder(folder: Path) -> tuple[str, int]:
    """A checkpoint's kind and its size on disk."""
    try:
        if is_saved_model(folder):
            config = SavedModel(folder).config
            return config.kind, weight_bytes(config)
        _, config = read_config(read_json(folder / "config.json"))
        return config.kind, sum(path.stat().st_size for path in weight_files(folder))
    except (InputError, OSError):
        return "damaged", 0
