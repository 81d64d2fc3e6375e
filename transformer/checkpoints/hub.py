"""Download a checkpoint from Hugging Face into its usual cache, and check what arrived."""

import errno
import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub
from huggingface_hub import constants, errors
from tqdm import tqdm

from transformer.checkpoints.families import read_config
from transformer.checkpoints.files import read_json
from transformer.checkpoints.memory import require_room, size_in_words
from transformer.checkpoints.registry import Source
from transformer.checkpoints.vocabulary import NO_VOCABULARY, VOCABULARY_FILES
from transformer.checkpoints.weights import (
    NO_SAFETENSORS,
    SHARD_INDEX,
    SINGLE_FILE,
    shard_names,
    weight_files,
)
from transformer.errors import InputError

Progress = Callable[[int, int], None]  # bytes so far, bytes in all

SMALL_FILES = (
    *VOCABULARY_FILES,
    "merges.txt",
    "added_tokens.json",
    "tokenizer_config.json",
    "generation_config.json",
)
ANSWER_SECONDS = 15


class OfflineError(InputError):
    """Hugging Face could not be reached at all."""


def cached_folder(source: Source) -> Path | None:
    """The checkpoint's folder if it is all on disk. This never touches the network."""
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
    return (
        folder if complete and any((folder / name).exists() for name in VOCABULARY_FILES) else None
    )


def download(source: Source, progress: Progress = lambda done, total: None) -> Path:
    """Fetch what is missing or damaged. A model is refused, if at all, before its weights."""
    with _plain_errors(source):
        repository = str(source.repository)
        info = huggingface_hub.model_info(
            repository, revision=source.revision, timeout=ANSWER_SECONDS
        )
        offered = {file.rfilename for file in info.siblings or []}
        if "config.json" not in offered:
            raise InputError(f"{repository} has no config.json, so it is not a model we can read.")
        config = _RemoteFile(source, "config.json").fetch()
        require_room(read_config(read_json(config))[1])
        if not offered & set(VOCABULARY_FILES):
            raise InputError(f"{repository} {NO_VOCABULARY}")
        if SINGLE_FILE in offered:
            weights = [SINGLE_FILE]
        elif SHARD_INDEX in offered:
            weights = shard_names(_RemoteFile(source, SHARD_INDEX).fetch())
        else:
            raise InputError(f"{repository} {NO_SAFETENSORS}")

        # Weights come last, so that a folder with its weights is a complete folder.
        names = [name for name in SMALL_FILES if name in offered] + weights
        files = [_RemoteFile(source, name) for name in names]
        _require_disk(config.parent, files)
        total, done = sum(file.size for file in files), 0

        def advance(received: int) -> None:
            progress(min(done + received, total), total)

        for file in files:
            file.fetch(advance)
            done += file.size
            advance(0)
        return config.parent


class _RemoteFile:
    def __init__(self, source: Source, name: str) -> None:
        self.name, self.repository, self.revision = name, str(source.repository), source.revision
        url = huggingface_hub.hf_hub_url(self.repository, name, revision=self.revision)
        metadata = huggingface_hub.get_hf_file_metadata(url, timeout=ANSWER_SECONDS)
        self.size, self.checksum = metadata.size or 0, metadata.etag or ""

    def fetch(self, advance: Callable[[int], None] = lambda received: None) -> Path:
        class Reporter(tqdm):
            def __init__(self, *_: Any, initial: int = 0, **__: Any) -> None:
                super().__init__(disable=True)
                self.received = initial

            def update(self, n: float | None = 1) -> None:
                self.received += int(n or 0)
                advance(self.received)

        for again in (False, True):  # the first copy may be an old, damaged one from the cache
            path = huggingface_hub.hf_hub_download(
                self.repository,
                self.name,
                revision=self.revision,
                force_download=again,
                tqdm_class=Reporter,
            )
            if self._is_intact(Path(path)):
                return Path(path)
            Path(path).resolve().unlink()
            Path(path).unlink(missing_ok=True)
        raise InputError(
            f"{self.name} arrived corrupt (wrong checksum) and was discarded. Try again."
        )

    def _is_intact(self, path: Path) -> bool:
        # Large files are named by their SHA-256, small ones by their Git hash.
        if len(self.checksum) == 64:
            digest = hashlib.sha256()
        elif len(self.checksum) == 40:
            digest = hashlib.sha1(f"blob {path.stat().st_size}\0".encode(), usedforsecurity=False)
        else:  # a mirror that gives no checksum
            return path.stat().st_size == self.size
        with path.open("rb") as file:
            return hashlib.file_digest(file, lambda: digest).hexdigest() == self.checksum


def _require_disk(folder: Path, files: list[_RemoteFile]) -> None:
    needed = sum(file.size for file in files if not (folder / file.name).exists())
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise InputError(
            f"The download needs {size_in_words(needed)}, but only {size_in_words(free)} is free "
            f"in {constants.HF_HUB_CACHE}. Free some space, or set HF_HOME to another disk."
        )


@contextmanager
def _plain_errors(source: Source) -> Iterator[None]:
    """Turn whatever the network, the hub or the disk raises into a sentence."""
    name = source.repository
    try:
        yield
    except InputError:
        raise
    except errors.GatedRepoError:
        raise InputError(
            f"{name} is gated. Accept its terms on huggingface.co, run `hf auth login`, and try "
            "again."
        ) from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise InputError(
            f"There is no public model called {name!r} on Hugging Face, and no such folder."
        ) from None
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        if status in (401, 403, 404):
            raise InputError(f"{name} is missing, private or gated (error {status}).") from None
        raise InputError(f"Hugging Face answered with error {status}. Try again later.") from None
    except (
        errors.OfflineModeIsEnabled,
        httpx2.ConnectError,
        httpx2.ConnectTimeout,
        httpx2.ProxyError,
    ):
        raise OfflineError(
            f"{source.title} cannot be downloaded: this computer is offline, or huggingface.co "
            "is out of reach."
        ) from None
    except (OSError, RuntimeError, httpx2.HTTPError) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
            raise InputError(
                f"Cannot save {source.title} in {constants.HF_HUB_CACHE}: {error.strerror}. "
                "Set HF_HOME to a folder with room that you can write to."
            ) from None
        raise InputError(
            f"The download of {source.title} was cut off. Check the connection and try again."
        ) from None
