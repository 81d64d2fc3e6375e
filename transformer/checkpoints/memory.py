"""Whether a model will fit, worked out before anything is allocated or downloaded."""

from pathlib import Path

import psutil
import torch

from transformer.analysis.sizing import weight_bytes
from transformer.errors import InputError
from transformer.model import Config, Transformer

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
USABLE_SHARE = 0.7  # the rest is for traces, the browser and the system


def skeleton(config: Config) -> Transformer:
    """The model with shapes but no numbers."""
    with torch.device("meta"):
        return Transformer(config)


def machine_memory() -> int:
    total: int = psutil.virtual_memory().total
    try:
        return min(total, int(CONTAINER_LIMIT.read_text()))
    except (OSError, ValueError):
        return total


def size_in_words(size: float) -> str:
    for unit, name in ((1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")):
        if size >= unit:
            return f"{size / unit:,.{1 if size < 10 * unit else 0}f} {name}"
    return f"{size:.0f} bytes"


def require_room(config: Config) -> None:
    needed, total = weight_bytes(config), machine_memory()
    if needed > total * USABLE_SHARE:
        raise InputError(
            f"This model is too large: its weights need {size_in_words(needed)} in float32, and "
            f"this computer has {size_in_words(total)} of memory. Choose a smaller one."
        )
