# ALIAS: this whole file

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collecting() -> Iterator[None]:
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # count them all as old, without going through them
            gc.freeze()
            gc.unfreeze()
        if was_collecting:
            gc.enable()
