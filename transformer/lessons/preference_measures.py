"""What a lesson can say about a preference run, at the snapshot that its step shows."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from transformer.errors import InputError, require_whole_number
from transformer.training.history import Check, History
from transformer.training.preferences import measures
from transformer.views.train.preferences.effects import on_one_line

Item = TypeVar("Item")


class Watched(Protocol):
    @property
    def history(self) -> History | None: ...

    @property
    def check(self) -> Check | None: ...


def _run(scene: Watched) -> tuple[History, Check]:
    if not (scene.history and scene.history.pairs and scene.check):
        raise InputError("This measures a run with “task: preference” and “train: yes”.")
    return scene.history, scene.check


def _one_of(items: Sequence[Item], what: str, number: int) -> Item:
    require_whole_number(what, number, 0, len(items) - 1)
    return items[number]


def _quoted(written: str) -> str:
    return f"“{on_one_line(written).strip()}”"


def margin(scene: Watched, pair: int) -> float:
    return _one_of(measures.margins(_run(scene)[1]), "The pair", pair)


def smallest_margin(scene: Watched) -> float:
    return min(measures.margins(_run(scene)[1]))


def chosen_gain(scene: Watched) -> float:
    return _run(scene)[1].measures[measures.CHOSEN]


def rejected_gain(scene: Watched) -> float:
    return _run(scene)[1].measures[measures.REJECTED]


def drift(scene: Watched) -> float:
    return _run(scene)[1].measures[measures.DRIFT]


def preference_loss(scene: Watched) -> float:
    return _run(scene)[1].loss


def fact(scene: Watched, number: int) -> float:
    return _one_of(measures.fact_probabilities(_run(scene)[1]), "The fact", number)


def continuation(scene: Watched, pair: int) -> str:
    history, check = _run(scene)
    return _quoted(_one_of(check.samples[: measures.unseen_count(history)], "The pair", pair))


def fact_continuation(scene: Watched, number: int) -> str:
    history, check = _run(scene)
    return _quoted(_one_of(check.samples[measures.unseen_count(history) :], "The fact", number))


ALL = (
    *(margin, smallest_margin, chosen_gain, rejected_gain, drift, preference_loss),
    *(fact, continuation, fact_continuation),
)
