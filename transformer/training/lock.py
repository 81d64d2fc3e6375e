"""One program at a time may write a run's folder. The system frees the lock of one that dies."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from transformer.errors import InputError

LOCK_FILE = ".glassformer-lock"


@contextmanager
def writing(folder: Path, wait_seconds: float = 0.5) -> Iterator[None]:
    """It waits a moment, because `is_in_use` holds the lock for a moment too."""
    lock = FileLock(folder / LOCK_FILE, thread_local=False)
    try:
        lock.acquire(timeout=wait_seconds)
    except Timeout:
        raise InputError(
            f"{folder.name} is in use by another copy of Glassformer. Stop the run there first."
        ) from None
    except OSError:  # nothing can be saved there either, and saving says why
        pass
    try:
        yield
    finally:
        lock.release()


def is_in_use(folder: Path) -> bool:
    try:
        if os.path.exists(folder / LOCK_FILE):
            with writing(folder, wait_seconds=0):
                pass
    except InputError:
        return True
    return False
