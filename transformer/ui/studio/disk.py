"""The runs that are saved in the user's data folder."""

import contextlib
import re
import shutil
import time
from pathlib import Path

from transformer.checkpoints.saved import INDEX, SavedModel
from transformer.errors import InputError
from transformer.paths import data_folder
from transformer.recent import Recent
from transformer.training.history import History, read_history
from transformer.ui.limits import is_own_computer

BYTES_PER_CHARACTER = 4  # of a history in memory, against the same written out

_histories = Recent[tuple[History | str, int]](1e8, 256, lambda kept: kept[1])


def folder_for(name: str) -> Path | None:
    return data_folder() / "models" / name if is_own_computer() else None


def saved_runs() -> dict[str, tuple[Path, float]]:
    """By name, newest first, with when each was saved."""
    found = {}
    if (models := folder_for("")) is not None:
        with contextlib.suppress(OSError):
            for index in models.glob(f"*/{INDEX}"):
                found[index.parent.name] = index.parent, index.stat().st_mtime
    return dict(sorted(found.items(), key=lambda item: -item[1][1]))


def summary(folder: Path, saved_at: float) -> tuple[str, History | str]:
    """When it was saved, and its history or what is wrong with it."""
    if (kept := _histories.get((folder, saved_at))) is None:
        history = _history_or_fault(folder)
        size = len(str(history)) * BYTES_PER_CHARACTER
        kept = _histories.put((folder, saved_at), (history, size))
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(saved_at)), kept[0]


def _history_or_fault(folder: Path) -> History | str:
    try:
        return read_history(SavedModel(folder).index.get("history"))
    except InputError as error:
        return str(error)


def delete(name: str) -> None:
    if name in (found := saved_runs()):
        try:
            shutil.rmtree(found[name][0])
        except OSError as error:
            raise InputError(f"Cannot delete {name}: {error.strerror or error}.") from None


def unused_name(stem: str, taken: set[str]) -> str:
    """`mirror-3`. A run's name is also its folder's."""
    if (models := folder_for("")) is not None:
        with contextlib.suppress(OSError):
            taken = taken | {path.name for path in models.iterdir()}
    numbers = [int(found[1]) for name in taken if (found := re.fullmatch(rf"{stem}-(\d+)", name))]
    return f"{stem}-{max(numbers, default=0) + 1}"
