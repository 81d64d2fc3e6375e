"""Tell, with no network, whether a cached checkpoint has every file that bears on its results.

Most of those files are optional. If one is not in the cache, the checkpoint may have none, or it
may not have arrived: a cased BERT without its tokenizer_config.json would lowercase every text. So
a file counts as missing unless something on this computer says that the checkpoint has none.
"""

import contextlib
import json
from collections.abc import Collection
from pathlib import Path

import huggingface_hub
from huggingface_hub.errors import CachedRepoTreeNotFoundError

from transformer.checkpoints.downloads.checksums import record_paths, recorded_names, write_beside
from transformer.checkpoints.families import read_config
from transformer.checkpoints.files import read_json
from transformer.checkpoints.generation_config import GENERATION_CONFIG
from transformer.checkpoints.registry import SHORT_NAMES
from transformer.checkpoints.sentence_modules import MODULES, SENTENCE_FILES
from transformer.checkpoints.tokenizers.loading import CHAT_TEMPLATE
from transformer.errors import InputError

OPTIONAL_FILES = (
    "tokenizer.json",
    "merges.txt",
    "added_tokens.json",
    "special_tokens_map.json",
    "tokenizer_config.json",
    GENERATION_CONFIG,
    CHAT_TEMPLATE,
    *SENTENCE_FILES,
)
LISTING = "listing"


def missing_files(repository: str, snapshot: Path) -> list[str]:
    """The optional files that are not here, although the checkpoint has them or may have them."""
    absent = [name for name in OPTIONAL_FILES if not (snapshot / name).exists()]
    if (offered := _listing(repository, snapshot)) is not None:
        absent = [name for name in absent if name in offered]
    else:
        # Few programs ever ask for modules.json. Without it, a model only lacks its pooling.
        if not (snapshot / MODULES).exists():
            absent = [name for name in absent if name not in SENTENCE_FILES]
        absent = [name for name in absent if not _is_marked_absent(repository, snapshot, name)]
    return [name for name in absent if _would_be_read(name, snapshot)]


def write_listing(snapshot: Path, offered: Collection[str]) -> None:
    write_beside(snapshot, LISTING, json.dumps({"files": sorted(offered)}))


def _listing(repository: str, snapshot: Path) -> Collection[str] | None:
    """The files that the checkpoint has at this commit, if that is known."""
    for path in record_paths(snapshot, LISTING):
        with contextlib.suppress(InputError, KeyError, TypeError):
            return set(read_json(path)["files"])
    for source in SHORT_NAMES.values():
        if (source.repository, source.revision) == (repository, snapshot.name):
            return source.optional_files
    # `hf download` leaves a listing in the cache.
    with contextlib.suppress(CachedRepoTreeNotFoundError):
        tree = huggingface_hub.get_cached_repo_tree(repository, revision=snapshot.name)
        return {file.path for file in tree}
    # Release 0.2 kept no listing. Its finished downloads show in its record of checksums, which
    # then ends with the weights. For another program's files, that record is in alphabetical order.
    recorded = recorded_names(snapshot)
    return recorded if recorded and recorded[-1].endswith(".safetensors") else None


def _is_marked_absent(repository: str, snapshot: Path, name: str) -> bool:
    """Hugging Face's client leaves a mark when it has asked for a file that does not exist."""
    found = huggingface_hub.try_to_load_from_cache(repository, name, revision=snapshot.name)
    return found is huggingface_hub._CACHED_NO_EXIST


def _would_be_read(name: str, snapshot: Path) -> bool:
    with contextlib.suppress(InputError):  # opening the model says what is wrong
        if read_config(read_json(snapshot / "config.json"))[1].reads_images:
            return False
    if name == "merges.txt":
        return (snapshot / "vocab.json").exists() and not (snapshot / "tokenizer.json").exists()
    if name == GENERATION_CONFIG:
        with contextlib.suppress(InputError):  # opening the model says what is wrong
            return read_config(read_json(snapshot / "config.json"))[1].decoder_layers > 0
    return True
