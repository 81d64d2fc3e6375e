"""Sweeps in the background, and maps that fill in as they go."""

import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import streamlit as st
from torch import Tensor

from transformer.analysis.numbers import Numbers
from transformer.analysis.quantity import Cell, Combined, Index
from transformer.analysis.sweep import Findings, Sweep
from transformer.errors import InputError
from transformer.trace.entry import Entry
from transformer.ui import controls, picture
from transformer.ui.accelerator import ACCELERATOR
from transformer.ui.bridge import Description, draw
from transformer.ui.jobs import QUEUE, Job
from transformer.ui.screen import Screen
from transformer.ui.session import RETOKENIZE, Session

SLICE_SECONDS, POLL_SECONDS = 0.05, 0.3
UNWATCHED_SECONDS = 10  # after this long, its page has been left or closed
MOST_UNASKED_PRODUCTS = 3e11  # a sweep up to this size starts by itself
TYPED = ("text", "target", "second", "answer", "rival")


class Map(NamedTuple):
    sweep: Sweep
    entry: Entry
    shown: Callable[[Tensor], Tensor]  # from the scores to the map's values
    operands: Callable[[int, int], dict[str, Cell]]  # the first is the score after the edit


class _Swept(Combined):
    """A cell that is asked for before the sweep has come to it gets a pass of its own."""

    def __init__(
        self, drawn: Map, values: Tensor, waiting: Tensor, numbers: Numbers | None
    ) -> None:
        super().__init__(drawn.entry, lambda: values, drawn.operands)
        self.shown, self.waiting, self.numbers = drawn.shown, waiting, numbers

    def read(self, *index: Index) -> Tensor:
        if len(index) < 2 or not self.waiting[index]:
            return super().read(*index)
        if self.numbers is None:
            raise InputError("This sweep is too large to run.")
        edited, *_ = self.operands(*index).values()
        return self.shown(self.numbers[edited.name].read(*edited.at))


@dataclass
class Progress:
    key: Hashable  # all that the findings depend on
    findings: list[Findings]
    job: Job | None = None
    problem: str = ""
    watched: float = field(default_factory=time.monotonic)

    @property
    def is_running(self) -> bool:
        return self.job is not None and self.job.is_live

    @property
    def counts(self) -> tuple[int, int]:
        return (
            sum(int(found.done.sum()) for found in self.findings),
            sum(found.done.numel() for found in self.findings),
        )

    def stop(self) -> None:
        if self.job is not None:
            QUEUE.change(self.job, "stopped")
        self.job = None


def notice_typing(session: Session) -> None:
    """Call it once a run. A sweep that started by itself on every key would only be wasted."""
    typed = [getattr(session.choices, name) for name in TYPED]
    session.kept["is_typing"] = session.kept.get("typed", typed) != typed
    session.kept["typed"] = typed


def _slices(screen: Screen, sweeps: list[Sweep], progress: Progress) -> Iterator[None]:
    def question() -> list[object]:
        return [getattr(screen.choices, name) for name in (*RETOKENIZE, *TYPED, "off")]

    def work(asked: list[object]) -> Iterator[None]:
        started = time.monotonic()
        for sweep, findings in zip(sweeps, progress.findings, strict=True):
            for _ in ACCELERATOR.slices(sweep.trace.network, partial(sweep.run, findings)):
                if time.monotonic() - started > SLICE_SECONDS:
                    yield
                    started = time.monotonic()
                    if question() != asked or started - progress.watched > UNWATCHED_SECONDS:
                        return

    return work(question())


class Sweeper:
    def __init__(self, screen: Screen, tool: str, key: Hashable, maps: Sequence[Map]) -> None:
        self.screen, self.maps, self.sweeps = screen, maps, [each.sweep for each in maps]
        self.all: dict[str, Progress] = screen.session.kept.setdefault("sweeps", {})
        actions = [action for action, _ in screen.session.take("sweep", "cancel_sweep")]
        if tool not in self.all or self.all[tool].key != key:
            self.stop_all()
            self.all[tool] = Progress(key, [sweep.blank() for sweep in self.sweeps])
            is_small = sum(sweep.products for sweep in self.sweeps) <= MOST_UNASKED_PRODUCTS
            if is_small and not screen.session.kept["is_typing"]:
                actions.insert(0, "sweep")
        self.progress, self.refusal = self.all[tool], ""
        try:
            for sweep in self.sweeps:
                sweep.require_bounded()
        except InputError as error:
            self.refusal, actions = str(error), []
        if actions[-1:] == ["cancel_sweep"]:
            self.progress.stop()
        elif actions and not self.progress.is_running:
            self.start()

    def stop_all(self) -> None:
        for progress in self.all.values():
            progress.stop()

    def start(self) -> None:
        self.stop_all()
        progress = self.progress
        progress.problem, progress.watched = "", time.monotonic()
        job = Job(self.screen.session.visitor, "sweep", _slices(self.screen, self.sweeps, progress))
        try:
            progress.job = QUEUE.submit(job)
        except InputError as error:
            progress.problem = str(error)

    def picture(self, drawn: Map, findings: Findings) -> picture.Picture:
        waiting = ~findings.done  # before the scores, which the sweep writes first
        values = drawn.shown(findings.scores).masked_fill(waiting, 0)
        self.screen.numbers.borrow(
            _Swept(drawn, values, waiting, None if self.refusal else self.screen.numbers)
        )
        made = picture.matrix(self.screen.numbers, drawn.entry.name)
        made.scale.unclip()  # the few strong cells are the point
        made.hidden, made.hidden_as = waiting if waiting.any() else None, "not tried yet"
        return made

    def status(self, invitation: str, finding: Callable[[list[Tensor]], str]) -> Description:
        progress, (done, total) = self.progress, self.progress.counts
        problem = self.refusal or progress.problem or (progress.job and progress.job.problem)
        start = controls.button("Continue" if done else "Sweep", controls.act("sweep"), True)
        if done == total:
            maps = zip(self.maps, progress.findings, strict=True)
            text = finding([each.shown(found.scores).nan_to_num() for each, found in maps])
            return {"state": "done", "text": text, "controls": []}
        if progress.is_running:
            cancel = controls.button("Cancel", controls.act("cancel_sweep"))
            text = f"{done:,} of {total:,} edits"
            return {"state": "running", "text": text, "share": done / total, "controls": [cancel]}
        text = problem or (f"Stopped after {done:,} of {total:,} edits." if done else invitation)
        state = "problem" if problem else "waiting"
        return {"state": state, "text": text, "controls": [] if self.refusal else [start]}

    def show(
        self,
        invitation: str,
        finding: Callable[[list[Tensor]], str],
        height: int,
        lead: Sequence[Description | str] = (),
    ) -> None:
        """`lead` stands before the status, which is `invitation` at first and `finding` at last."""
        was_running = self.progress.is_running
        drawings = 0

        @st.fragment(run_every=POLL_SECONDS if was_running else None)
        def live() -> None:
            nonlocal drawings
            drawings += 1
            self.progress.watched = time.monotonic()
            if drawings > 1 and was_running and not self.progress.is_running:
                st.rerun()  # to end the polling
            draw("sweep", key="sweep", lead=lead, **self.status(invitation, finding))
            pictures = [*map(self.picture, self.maps, self.progress.findings)]
            draw("pictures", key="sweep-maps", items=pictures, height=height, stacked=False)

        live()
