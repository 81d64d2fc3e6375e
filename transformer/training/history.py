"""All that is known of a run apart from its weights. It is saved as JSON."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from transformer.checkpoints.migration import TAB_PAIRS
from transformer.errors import InputError
from transformer.training.plan import Plan
from transformer.training.prose import HELD_OUT
from transformer.training.schedules import learning_rate
from transformer.training.task import AnswerPair, Example, Recital, Shares

# The text as it came, the three that saved_data.py writes, and one that only older runs have.
DATA_FORMATS = ("file", "json-pairs", "conversations", "preferences", TAB_PAIRS)


@dataclass(frozen=True)
class Check:
    """The model at one step, judged on examples that it never trains on."""

    step: int
    loss: float
    by_position: list[float | None]  # the share of right guesses; None where none is scored
    exact: float  # the share of examples with every token right
    samples: list[str]  # what it writes after each of the run's examples
    load: list[list[float]] = field(default_factory=list)  # [layer][expert]: its share of tokens
    reply_tokens: int = 0  # in instruction tuning, the length at which a sample is stopped
    # In a race, how long the steps so far have taken: the run's own, and then each baseline's.
    # It is empty if that is not known.
    seconds: list[float] = field(default_factory=list, compare=False)
    measures: dict[str, float] = field(default_factory=dict)  # the task's own, by name
    recitals: list[Recital] = field(default_factory=list)  # in an overfitting race


@dataclass
class Curve:
    """A baseline's validation loss at some steps."""

    name: str
    weights: int
    seconds: float = 0.0  # that its steps have taken since it was last started
    steps: list[int] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)
    measures: list[dict[str, float]] = field(default_factory=list)  # its task's own, at each
    recitals: list[list[Recital]] = field(default_factory=list)  # likewise
    has_diverged: bool = False  # its loss is no longer a number, so the curve has ended


@dataclass
class History:
    plan: Plan
    data_name: str
    examples: list[Example]
    floor: float | None = None
    base_name: str = ""  # the model that it started from, if it was fine-tuned
    base_step: int = 0  # of a reward run: the steps of chain of thought that came before it
    losses: list[float] = field(default_factory=list)  # of each step's own batch
    measures: dict[str, list[float]] = field(default_factory=dict)  # the task's own, of each step
    checks: list[Check] = field(default_factory=list)
    result: Check | None = None  # at the end, on all the held-out examples
    seconds: float = 0.0  # of its own steps and its checks
    used_gpu: bool = False
    baselines: list[Curve] = field(default_factory=list)
    problem: str = ""  # why it ended early
    # These two say how to make the same task again from the saved data.
    held_out: str = "end"  # of a text: "end" or "blocks"
    data_format: str = "file"  # one of DATA_FORMATS
    data_hash: str = ""  # the same for runs on the same data, and empty if it is not known
    pairs: list[AnswerPair] = field(default_factory=list)  # of preferences: the unseen ones first
    shares: Shares | None = None  # of an overfitting race

    @property
    def step(self) -> int:
        return len(self.losses)

    def add_step(self, loss: float, measures: Mapping[str, float]) -> None:
        for name, value in measures.items():
            self.measures.setdefault(name, []).append(round(value, 5))
        self.losses.append(round(loss, 5))  # This comes last, as a page may be reading meanwhile.

    def rate_at(self, step: int) -> float:
        plan = self.plan
        return learning_rate(plan.schedule, step, plan.steps, plan.warmup, plan.rate)


def _as(kind: Any, value: Any) -> Any:
    """A value read from JSON, checked against its annotation."""
    if isinstance(kind, UnionType):
        return (
            None if value is None and NoneType in get_args(kind) else _as(get_args(kind)[0], value)
        )
    if get_origin(kind) is list and isinstance(value, list):
        return [_as(get_args(kind)[0], item) for item in value]
    if get_origin(kind) is dict and isinstance(value, dict):
        return {_as(str, name): _as(get_args(kind)[1], item) for name, item in value.items()}
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        hints = get_type_hints(kind)
        return kind(**{name: _as(hints[name], item) for name, item in value.items()})
    if kind is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    if kind is not float and type(value) is kind:
        return value.encode(errors="replace").decode() if isinstance(value, str) else value
    raise TypeError(f"{str(value)[:40]} is out of place")


def read_history(described: Any) -> History:
    try:
        history: History = _as(History, described)
    except (KeyError, TypeError, OverflowError) as error:
        raise InputError(f"The saved history is damaged ({error}).") from None
    steps = [check.step for check in history.checks]
    if not (history.examples and steps and 0 <= steps[-1] <= history.step <= history.plan.steps):
        raise InputError("The saved history is damaged: its steps do not add up.")
    if any(len(values) != history.step for values in history.measures.values()):
        raise InputError("The saved history is damaged: a measure is not known for every step.")
    if history.held_out not in HELD_OUT or history.data_format not in DATA_FORMATS:
        raise InputError("The saved history is damaged: it does not say how its data is split.")
    return history
