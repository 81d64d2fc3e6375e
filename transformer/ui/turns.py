"""One piece of model work at a time: side by side, all are slower and memory doubles.

Someone who is typing goes first. Work that goes on by itself (training, a sweep, generation) is
patient: it takes its turn when nobody else wants one.
"""

import itertools
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

LONGEST_DEFERRAL_SECONDS = 2.0  # so that a busy class cannot stop patient work altogether

_is_patient: ContextVar[bool] = ContextVar("is_patient", default=False)
_is_counted: ContextVar[bool] = ContextVar("is_counted", default=False)


class Turns:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._tickets = itertools.count()
        self._waiting: dict[int, float] = {}  # by ticket: from when it ranks with typing
        self._holder: int | None = None
        self._answering = 0

    @contextmanager
    def answering(self, patiently: bool) -> Iterator[None]:
        """Around all the work for one event. Patient work holds back while an answer is drawn."""
        was_patient, was_counted = _is_patient.set(patiently), _is_counted.set(not patiently)
        self._count_answers(not patiently)
        try:
            yield
        finally:
            self._count_answers(-(not patiently))
            _is_patient.reset(was_patient)
            _is_counted.reset(was_counted)

    @contextmanager
    def giving_way(self) -> Iterator[None]:
        """Around a slow part of an answer, such as building a model: others' typing goes first."""
        was_counted = _is_counted.get()
        self._count_answers(-was_counted)
        try:
            with self.answering(patiently=True):
                yield
        finally:
            self._count_answers(was_counted)

    def _count_answers(self, change: int) -> None:
        with self._changed:
            self._answering += change
            self._changed.notify_all()

    @contextmanager
    def take(self) -> Iterator[None]:
        if self._holder == threading.get_ident():
            yield
            return
        with self._changed:
            ticket = next(self._tickets)
            due = time.monotonic() + _is_patient.get() * LONGEST_DEFERRAL_SECONDS
            self._waiting[ticket] = due
            while not self._is_turn_of(ticket):
                left = due - time.monotonic()
                self._changed.wait(left if left > 0 else None)
            del self._waiting[ticket]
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


TURNS = Turns()
