"""Reading what the two races on a text have recorded: overfitting, and size."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from transformer.analysis import sizing
from transformer.errors import InputError
from transformer.model import Config
from transformer.training.baselines import other_shapes, width_name
from transformer.training.history import History
from transformer.training.memorizing import RIVAL, TRAINING_LOSS
from transformer.training.task import Recital


class Progress(NamedTuple):
    """One model of an overfitting race, at one check."""

    step: int
    training: float
    validation: float
    recitals: list[Recital]

    @property
    def copied(self) -> float:
        """The share of all that it wrote which is marked as copied."""
        copied = sum(len(piece) for each in self.recitals for piece in each.pieces[1::2])
        written = sum(len(piece) for each in self.recitals for piece in each.pieces)
        return copied / max(written, 1)


class Learner(NamedTuple):
    name: str
    characters: int
    progress: list[Progress]

    def at(self, step: int) -> Progress | None:
        """None if it had diverged by then."""
        return next((each for each in self.progress if each.step == step), None)


def learners(history: History) -> tuple[Learner, Learner]:
    """The run itself, which learns the small share, and then its rival."""
    assert history.shares
    (curve,) = history.baselines
    own = [
        Progress(check.step, check.measures[TRAINING_LOSS], check.loss, check.recitals)
        for check in history.checks[:]
    ]
    # The training thread may be adding to the curve, so its lists can differ in length.
    points = zip(curve.steps, curve.measures, curve.losses, curve.recitals, strict=False)
    rival = [
        Progress(step, measures[TRAINING_LOSS], loss, recitals)
        for step, measures, loss, recitals in points
    ]
    small, large = history.shares.small, history.shares.large
    return Learner("small share", small, own), Learner(RIVAL, large, rival)


class Size(NamedTuple):
    """One model of a race of sizes."""

    name: str
    weights: int
    flops_per_step: int
    losses: dict[int, float]  # by step. They end early if it diverged.

    def loss_after(self, flops: int) -> float | None:
        """Read off the line that joins its checks on log axes. None outside that line."""
        step = flops / self.flops_per_step
        for (first, high), (last, low) in pairwise(self.losses.items()):
            if 0 < first <= step <= last:
                along = math.log(step / first) / math.log(last / first)
                return float(high ** (1 - along) * low**along)
        return None


def sizes(history: History, config: Config) -> list[Size]:
    """From the smallest model to the largest, which is the run's own."""
    plan, shapes = history.plan, other_shapes(config, history.plan)

    def size(shape: Config, losses: dict[int, float]) -> Size:
        flops = sizing.training_flops(shape, plan.batch * plan.context, plan.context)
        weights = sum(sizing.parameters_by_part(shape).values())
        return Size(width_name(shape), weights, flops, losses)

    rivals = [
        size(shapes[curve.name], dict(zip(curve.steps, curve.losses, strict=False)))
        for curve in reversed(history.baselines)
    ]
    return [*rivals, size(config, {check.step: check.loss for check in history.checks[:]})]


def _overfitting_summary(history: History) -> Iterator[str]:
    assert history.shares
    passage = history.shares.passage
    yield f"[[Brackets]] mark {passage} or more characters in a row from a model's training text."
    for learner in learners(history):
        title = f"The {learner.name}, of {learner.characters:,} characters:"
        if not (last := learner.at(history.step)):
            yield f"{title} diverged"
            continue
        losses = f"training loss {last.training:.3f}, validation loss {last.validation:.3f}"
        yield f"{title} {losses}, {last.copied:.0%} copied"
        for recital in last.recitals:
            pieces = (f"[[{text}]]" if at % 2 else text for at, text in enumerate(recital.pieces))
            yield f"  {recital.prompt!r} → {''.join(pieces)!r}"


def _size_summary(history: History, config: Config) -> Iterator[str]:
    for size in sizes(history, config):
        loss, flops = size.losses.get(history.step), size.flops_per_step * history.step
        result = "diverged" if loss is None else f"validation loss {loss:.3f}"
        yield f"  {size.name}: {size.weights:,} weights, {flops:.2e} FLOPs, {result}"
    yield "So small a range of sizes, with one seed and one learning rate, proves no scaling law."


def summary(history: History, config: Config) -> Iterator[str]:
    """The lines that the command prints at the end of a run."""
    yield f"The race at step {history.step:,}, all on one sample of the held-out text:"
    yield from _overfitting_summary(history) if history.shares else _size_summary(history, config)


def require_complete(history: History, config: Config) -> None:
    """A saved run must hold all that is read here."""
    names = [curve.name for curve in history.baselines]
    if history.plan.baseline == "sizes":
        is_whole = names == [*other_shapes(config, history.plan)] and not history.shares
    else:
        measures = [check.measures for check in history.checks]
        measures += [each for curve in history.baselines for each in curve.measures]
        is_whole = names == [RIVAL] and history.shares is not None
        is_whole &= all(TRAINING_LOSS in each for each in measures)
    if not is_whole:
        raise InputError("The saved history is damaged: it lacks what this race records.")
