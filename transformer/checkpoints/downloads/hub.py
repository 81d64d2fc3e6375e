"""Download a checkpoint from Hugging Face into its usual cache, and find it there again."""

import errno
import shutil
from collections.abc import Callable
from pathlib import Path

import huggingface_hub
from huggingface_hub import constants, errors

from transformer.checkpoints.adapters import ADAPTER_CONFIG, adapter_refusal
from transformer.checkpoints.downloads.checksums import damaged_files, write_record
from transformer.checkpoints.downloads.completeness import (
    OPTIONAL_FILES,
    missing_files,
    write_listing,
)
from transformer.checkpoints.downloads.connection import OfflineError as OfflineError
from transformer.checkpoints.downloads.connection import explained
from transformer.checkpoints.downloads.transfer import RemoteFile, offered_files
from transformer.checkpoints.families import read_config
from transformer.checkpoints.files import read_json
from transformer.checkpoints.memory import require_room, size_in_words
from transformer.checkpoints.preprocessor_config import NO_PREPROCESSOR, PREPROCESSOR_CONFIG
from transformer.checkpoints.registry import Source
from transformer.checkpoints.tokenizers.loading import NO_VOCABULARY, VOCABULARY_FILES
from transformer.checkpoints.vocabularies import load_vocabulary
from transformer.checkpoints.weights import (
    NO_SAFETENSORS,
    SHARD_INDEX,
    SINGLE_FILE,
    shard_names,
    weight_files,
)
from transformer.errors import InputError

Progress = Callable[[int, int], None]  # bytes so far, bytes in all

INPUT_FILES = (*VOCABULARY_FILES, PREPROCESSOR_CONFIG)  # a model needs one to read its prompt
SMALL_FILES = tuple(dict.fromkeys([*INPUT_FILES, *OPTIONAL_FILES, ADAPTER_CONFIG]))


def cached_folder(source: Source) -> Path | None:
    """The checkpoint's folder if it is all on disk. This never touches the network."""
    folder = snapshot_of(source)
    return None if folder is None or missing_files(str(source.repository), folder) else folder


def snapshot_of(source: Source) -> Path | None:
    """Its folder if that has the config, the weights and a vocabulary, whatever else it lacks."""
    try:
        config = huggingface_hub.try_to_load_from_cache(
            str(source.repository), "config.json", revision=source.revision
        )
        if not isinstance(config, str):
            return None
        folder = Path(config).parent
        complete = all(path.exists() for path in weight_files(folder))
    except (ValueError, OSError):
        return None
    return folder if complete and any((folder / name).exists() for name in INPUT_FILES) else None


def require_intact(source: Source, folder: Path) -> None:
    """Refuse a cached checkpoint whose files are no longer those that were downloaded."""
    weights = [path.name for path in weight_files(folder)]
    if damaged := damaged_files(folder, ["config.json", SHARD_INDEX, *SMALL_FILES, *weights]):
        verb, have = ("is", "it has") if len(damaged) == 1 else ("are", "they have")
        raise InputError(
            f"{' and '.join(damaged)} {verb} damaged: {have} changed or gone since the download. "
            f"To repair it, run `glassformer download {source.name}`."
        )


def download(source: Source, progress: Progress = lambda done, total: None) -> Path:
    """Fetch what is missing or damaged.

    An unsupported model is refused before its weights are fetched.
    """
    try:
        return _download(source, progress)
    except InputError:
        raise
    except Exception as error:
        raise _explained(error, source) from None


def _download(source: Source, progress: Progress) -> Path:
    repository, offered = str(source.repository), offered_files(source)
    if ADAPTER_CONFIG in offered and not offered & {SINGLE_FILE, SHARD_INDEX}:
        raise adapter_refusal(repository, RemoteFile(source, ADAPTER_CONFIG).fetch())
    if "config.json" not in offered:
        raise InputError(f"{repository} has no config.json, so it is not a model we can read.")
    files = [RemoteFile(source, "config.json")]
    folder = files[0].fetch().parent
    write_listing(folder, offered)
    _, config = read_config(read_json(folder / "config.json"))
    require_room(config)
    if config.reads_images and PREPROCESSOR_CONFIG not in offered:
        raise InputError(f"{repository} {NO_PREPROCESSOR}")
    if not (config.reads_images or offered & set(VOCABULARY_FILES)):
        raise InputError(f"{repository} {NO_VOCABULARY}")
    if SINGLE_FILE in offered:
        weight_names = [SINGLE_FILE]
    elif SHARD_INDEX in offered:
        files.append(RemoteFile(source, SHARD_INDEX))
        weight_names = shard_names(files[-1].fetch())
    else:
        raise InputError(f"{repository} {NO_SAFETENSORS}")

    small = [RemoteFile(source, name) for name in SMALL_FILES if name in offered]
    weights = [RemoteFile(source, name) for name in weight_names]
    files += small + weights
    _require_disk(folder, files)

    def report() -> None:
        progress(sum(file.received for file in files), sum(file.size for file in files))

    for file in small:
        file.fetch(report)
    load_vocabulary(folder)
    for file in weights:  # last, so that a folder with its weights is a complete folder
        file.fetch(report)
    write_record(folder, {file.name: file.check for file in files})
    return folder


def _require_disk(folder: Path, files: list[RemoteFile]) -> None:
    needed = sum(file.size for file in files if not (folder / file.name).exists())
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise InputError(
            f"The download needs {size_in_words(needed)}, but only {size_in_words(free)} is free "
            f"in {constants.HF_HUB_CACHE}. Free some space, or set HF_HOME to another disk."
        )


def _explained(error: Exception, source: Source) -> InputError:
    """An error from the hub or the disk, as a sentence. Any other is put down to the network."""
    name = source.repository
    is_wrapper = isinstance(error, errors.LocalEntryNotFoundError) or type(error) is ValueError
    if is_wrapper and isinstance(error.__cause__, Exception):
        error = error.__cause__
    if isinstance(error, errors.GatedRepoError):
        return InputError(
            f"{name} is gated. Accept its terms on huggingface.co, run `hf auth login`, and try "
            "again."
        )
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return InputError(
            f"There is no public model called {name!r} on Hugging Face, and no such folder."
        )
    if isinstance(error, errors.RevisionNotFoundError):
        return InputError(f"{name} has no branch, tag or commit called {source.revision!r}.")
    if isinstance(error, errors.HfHubHTTPError) and error.response.status_code in (401, 403, 404):
        status = error.response.status_code
        return InputError(f"{name} is missing, private or gated (error {status}).")
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
        return InputError(
            f"Cannot save {source.title} in {constants.HF_HUB_CACHE}: {error.strerror}. "
            "Set HF_HOME to a folder with room that you can write to."
        )
    return explained(error, source.title, "huggingface.co")
