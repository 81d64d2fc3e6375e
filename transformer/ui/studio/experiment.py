"""One run as the app holds it: perhaps still training, perhaps kept on disk."""

import secrets
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from transformer.checkpoints import saved
from transformer.errors import InputError
from transformer.training.loop import Diverged, Trainer
from transformer.training.run import Run
from transformer.ui.jobs import QUEUE, Job
from transformer.ui.limits import limits
from transformer.ui.turns import TURNS

SAVE_EVERY_SECONDS = 15


class Experiment:
    def __init__(self, name: str, run: Run, folder: Path | None, trainer: Trainer | None) -> None:
        self.name, self.run, self.history = name, run, run.history
        self.folder = folder  # None where visitors may not write to the disk
        self.trainer = trainer  # dropped when the run ends, with its data and optimizer
        self.identity = secrets.token_hex(8)  # two visitors' runs can have the same name
        self.job: Job | None = None
        self.save_problem = ""
        self._pace: deque[tuple[float, int]] = deque(maxlen=200)
        run.snapshot_bytes = limits().snapshot_bytes

    @property
    def state(self) -> str:
        if self.history.result:
            return "finished"
        if self.history.problem:
            return "diverged"
        if self.job and self.job.state in ("running", "failed"):
            return self.job.state
        return "paused" if self.trainer else "stopped"

    @property
    def seconds_left(self) -> float | None:
        """By the clock, so it counts the waits for other people's turns."""
        pace = self._pace.copy()
        if len(pace) < 5 or pace[-1][1] == pace[0][1]:
            return None
        (began, first), (now, last) = pace[0], pace[-1]
        return (self.history.plan.steps - last) * (now - began) / (last - first)

    def comparable_with(self, other: "Experiment") -> bool:
        """Losses compare only on the same data in the same tokens."""
        ours, theirs = (
            (each.history.plan.task, each.history.data_name, each.run.tokenizer.vocabulary)
            for each in (self, other)
        )
        return ours == theirs

    def go(self, visitor: str) -> None:
        self._pace.clear()
        if self.job:
            QUEUE.change(self.job, "running")
        elif self.trainer:
            self.job = QUEUE.submit(Job(visitor, "training", self._slices(self.trainer)))

    def pause(self) -> None:
        if self.job:
            QUEUE.change(self.job, "paused")
        self.save()

    def stop(self) -> None:
        if self.job:
            QUEUE.change(self.job, "stopped")
        with TURNS.take():
            if self.trainer:
                self._check()
            self.trainer = self.job = None
            self.save()

    def _check(self) -> None:
        try:
            if self.trainer and not self.history.problem:
                self.trainer.check()
        except Diverged:  # the history says so
            self.trainer = None

    def files(self) -> dict[str, bytes]:
        with TURNS.take():
            self._check()
            return self.trainer.files() if self.trainer else self.run.files()

    def save(self) -> None:
        """A full disk does not end the run: it can still be downloaded."""
        with TURNS.take():
            self._check()
            if self.folder:
                try:
                    saved.write(self.folder, self.files())
                    self.save_problem = ""
                except InputError as error:
                    self.save_problem = f"{error} The run is safe in memory: download it."

    def _slices(self, trainer: Trainer) -> Iterator[None]:
        last_save = time.monotonic()
        try:
            for _ in trainer.work():
                self._pace.append((now := time.monotonic(), self.history.step))
                is_checked = self.history.checks[-1].step == self.history.step
                if is_checked and now > last_save + SAVE_EVERY_SECONDS:
                    self.save()
                    last_save = now
                yield
        except Diverged:
            pass
        self.trainer = None
        self.save()
