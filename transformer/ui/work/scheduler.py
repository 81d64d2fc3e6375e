"""One piece of model work at a time, and all of it on one thread.

Side by side, all pieces are slower and memory doubles. Apple's GPU, used from two threads, aborts
the process.

Someone who is typing goes first. Work that goes on by itself (training, a sweep, generation) is
background work: it takes its turn when nobody else wants one.
"""

import itertools
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

Result = TypeVar("Result")

LONGEST_DEFERRAL_SECONDS = 2.0  # so that a busy class cannot stop background work altogether

_is_background: ContextVar[bool] = ContextVar("is_background", default=False)
_is_counted: ContextVar[bool] = ContextVar("is_counted", default=False)


class Scheduler:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._tickets = itertools.count()
        self._waiting: dict[int, float] = {}  # by ticket: from when it ranks with typing
        self._holder: int | None = None
        self._answering = 0
        self._is_closed = False
        self._worker = ThreadPoolExecutor(1, "device", self._note_worker)
        self._worker_id: int | None = None

    def _note_worker(self) -> None:
        self._worker_id = threading.get_ident()

    def run(self, work: Callable[[], Result]) -> Result:
        """Wait for a turn, then do the work on the thread that owns the device."""
        if threading.get_ident() == self._worker_id:
            return work()
        with self.take():
            return self._worker.submit(copy_context().run, work).result()

    def close(self) -> None:
        """Let the work in hand finish, and start no more: torch aborts if Python exits under it."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._holder is None)

    @contextmanager
    def answering(self, in_background: bool) -> Iterator[None]:
        """Around all the work for one event. Background work waits while an answer is drawn."""
        was_background, was_counted = (
            _is_background.set(in_background),
            _is_counted.set(not in_background),
        )
        self._count_answers(not in_background)
        try:
            yield
        finally:
            self._count_answers(-(not in_background))
            _is_background.reset(was_background)
            _is_counted.reset(was_counted)

    @contextmanager
    def giving_way(self) -> Iterator[None]:
        """Around a slow part of an answer, such as building a model: others' typing goes first."""
        was_counted = _is_counted.get()
        self._count_answers(-was_counted)
        try:
            with self.answering(in_background=True):
                yield
        finally:
            self._count_answers(was_counted)

    def _count_answers(self, change: int) -> None:
        with self._changed:
            self._answering += change
            self._changed.notify_all()

    @contextmanager
    def take(self) -> Iterator[None]:
        if threading.get_ident() in (self._holder, self._worker_id):
            yield
            return
        with self._changed:
            ticket = next(self._tickets)
            due = time.monotonic() + _is_background.get() * LONGEST_DEFERRAL_SECONDS
            self._waiting[ticket] = due
            while not (self._is_closed or self._is_turn_of(ticket)):
                left = due - time.monotonic()
                self._changed.wait(left if left > 0 else None)
            del self._waiting[ticket]
            if self._is_closed:
                raise SystemExit  # which ends the waiting thread, and prints nothing
            self._holder = threading.get_ident()
        try:
            yield
        finally:
            with self._changed:
                self._holder = None
                self._changed.notify_all()

    def _is_turn_of(self, ticket: int) -> bool:
        first = min(self._waiting, key=lambda each: (self._waiting[each], each))
        is_due = self._waiting[ticket] <= time.monotonic()
        return self._holder is None and ticket == first and (is_due or not self._answering)


SCHEDULER = Scheduler()
