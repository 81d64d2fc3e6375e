"""Long work on the CPU stops between matrix products, so that others get a turn.

The work runs as a greenlet, which `kernels.product` leaves when its time is up. The model's code
knows nothing of this.

No lock may be held across a pause, or while waiting for a turn: whoever has the turn might wait for
that lock, and then nobody is served again. Work that is done one piece at a time has a thread of
its own instead. tests/work/test_crowd.py watches every lock for this.
"""

import time
from collections.abc import Callable, Iterator
from contextvars import copy_context
from typing import Any, TypeVar

import torch
from greenlet import getcurrent, greenlet

from transformer import kernels
from transformer.work.scheduler import SCHEDULER

Result = TypeVar("Result")

# How long one visitor's work may run before its first pause, and between later pauses.
FIRST_SECONDS, LATER_SECONDS = 0.12, 0.04


def switch_away() -> None:
    # Gradient mode belongs to the thread, which others use meanwhile. This restores it on return.
    with torch.no_grad():
        getcurrent().parent.switch()


def _start(work: Callable[[], object], is_due: Callable[[], bool]) -> Any:
    """A greenlet that does the work, and leaves it before any product once its time is up."""

    def pause_if_due() -> None:
        if is_due():
            switch_away()

    runner: Any = greenlet(work)
    runner.gr_context = copy_context()
    runner.gr_context.run(kernels.BEFORE_PRODUCT.set, pause_if_due)
    return runner


def run(work: Callable[[], Result]) -> Result:
    if SCHEDULER.is_on_device_thread:
        return work()
    runner: Any = None
    deadline = 0.0

    def resume() -> Result:
        nonlocal runner, deadline
        deadline = time.monotonic() + (LATER_SECONDS if runner else FIRST_SECONDS)
        runner = runner or _start(work, lambda: time.monotonic() > deadline)
        with torch.enable_grad():
            outcome: Result = runner.switch()
        return outcome

    with SCHEDULER.take():
        result = SCHEDULER.run(resume)
        while not runner.dead:
            SCHEDULER.let_pages_go_first()
            result = SCHEDULER.run(resume)
    return result


def in_slices(work: Callable[[], None]) -> Iterator[None]:
    """The same work as a background job's slices. Closing the iterator abandons it."""
    deadline = 0.0
    runner = _start(work, lambda: time.monotonic() > deadline)
    try:
        while not runner.dead:
            deadline = time.monotonic() + LATER_SECONDS
            with torch.enable_grad():
                runner.switch()
            yield
    finally:
        with torch.enable_grad():  # unwinding it frees its tensors, and sets the gradient mode
            runner.throw()
