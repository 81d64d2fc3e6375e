"""Gradients as quantities: of any tensor or weight, and what a step of descent makes of them."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from transformer.analysis import descent
from transformer.analysis.address import Cell, by_name, call, parse
from transformer.analysis.quantity import Combined, Index, Quantity
from transformer.errors import InputError
from transformer.model import Transformer
from transformer.trace import Axis, Entry, Gradients, literal

if TYPE_CHECKING:
    from transformer.analysis.numbers import Numbers

CHAIN_RULE = (
    r"\frac{\partial L}{\partial x} = \sum_{y\ \text{that used}\ x} "
    r"\frac{\partial L}{\partial y}\,\frac{\partial y}{\partial x}"
)
ONE = (Axis("part"),)


@dataclass(frozen=True)
class Backward:
    """A pass's gradients, and the step that would be taken on them."""

    descent: descent.Descent
    rate: Callable[[], float]
    # Runs work on the model when the device is free. The same key must mean the same result.
    compute: Callable[[Hashable, Callable[[Transformer], Any]], Any]

    @property
    def gradients(self) -> Gradients:
        return self.descent.gradients

    @property
    def target(self) -> tuple[int, int]:
        """The one position that the loss counts, and the right token there."""
        (position,), (answer,), _ = self.gradients.objective
        return position, answer


def _lowered(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def grad_of(name: str) -> str:
    return call("grad", name)


def parameter_in(name: str) -> str | None:
    """P, if the name is weight(P)."""
    function, arguments = parse(name)
    return arguments[0] if function == "weight" and arguments else None


def loss_in_words(numbers: Numbers) -> str:
    (position, *more), (answer, *_), rival = numbers.backward.gradients.objective
    if more:
        return "the loss"
    word, token = numbers.place(numbers.trace.outputs, answer), numbers["logits"].entry.axes[0]
    if rival is not None:
        return f"the lead of {numbers.place(numbers.trace.outputs, rival)} over {word}"
    where = "after" if token.stack == "decoder" and not numbers.trace.config.labels else "at"
    return f"the loss for {word} {where} {numbers.place(token, position)}"


class LikeAWeight(Quantity):
    """A quantity as large as a weight matrix, so only the rows that are read are computed."""

    def __init__(self, entry: Entry, weight: Quantity, rows: Callable[[slice], Tensor]) -> None:
        super().__init__(entry, lambda: rows(slice(None)))
        self.shape, self._rows = weight.shape, rows

    def read(self, *index: Index) -> Tensor:
        # A row computed alone can round differently, so only a huge table is read that way.
        if index and isinstance(index[0], int) and self.shape[0] > 2**14:
            return self._rows(slice(index[0], index[0] + 1))[0][index[1:]]
        return self.values[index]


def grad(numbers: Numbers, name: str, source: str) -> Quantity:
    """grad(NAME): d loss / d NAME, for a traced tensor or a weight."""
    gradients, own, parameter = numbers.backward.gradients, numbers[source], parameter_in(source)
    if parameter is None and source not in numbers.trace:
        raise ValueError("not a part of the model")
    entry = Entry(
        name,
        f"Gradient: {own.entry.title}",
        own.entry.axes,
        "chain_rule",
        (source,),
        CHAIN_RULE,
        f"How fast {literal(loss_in_words(numbers))} rises with this number: "
        f"{_lowered(own.entry.meaning)}",
        role="gradient",
    )
    if parameter is None:
        return Quantity(entry, lambda: gradients[source])
    return LikeAWeight(entry, own, gradients.factors(parameter).read)


def checked(numbers: Numbers, name: str, source: str) -> Quantity:
    """checked(NAME): the same gradient, explained by nudging the number instead."""
    gradient = grad(numbers, name, source)
    formula = r"\frac{L(x + h) - L(x - h)}{2h}"
    gradient.entry = replace(gradient.entry, operation="nudge", formula=formula)
    return gradient


def grad_norm(numbers: Numbers, name: str, source: str = "") -> Quantity:
    """grad_norm(weight(P)), or grad_norm() for all the weights that a step moves: [1]."""
    backward = numbers.backward
    inputs = (source,) if source else tuple(call("weight", p) for p in backward.descent.weights)
    what = f"the {_lowered(numbers[source].entry.title)}" if source else "all the weights that move"
    meaning = f"The overall size of the gradient of {literal(what)}."
    formula = r"\sqrt{\textstyle\sum_w (\partial L / \partial w)^2}"
    entry = Entry(name, "Gradient norm", ONE, "grad_norm", inputs, formula, meaning, "gradient")

    def compute() -> Tensor:
        factors = (backward.gradients.factors(str(parameter_in(each))) for each in inputs)
        return torch.tensor([sum(float(each.squares().sum()) for each in factors) ** 0.5])

    return Quantity(entry, compute)


def _of_a_step(
    numbers: Numbers, name: str, source: str, title: str, formula: str, meaning: str
) -> tuple[Entry, descent.Descent, str]:
    way, parameter, own = numbers.backward.descent, parameter_in(source), numbers[source].entry
    if parameter not in way.weights:
        raise InputError("This step does not move that weight.")
    description = (parse(name).function, (source,), formula, f"{meaning} {own.meaning}")
    return Entry(name, title, own.axes, *description, "gradient"), way, parameter


def _moment(numbers: Numbers, name: str, source: str, which: int, *description: str) -> Quantity:
    entry, way, parameter = _of_a_step(numbers, name, source, *description)
    steps = way.adams_gradients(parameter)
    return LikeAWeight(
        entry, numbers[source], lambda rows: descent.moments([g.read(rows) for g in steps])[which]
    )


def adam_m(numbers: Numbers, name: str, source: str) -> Quantity:
    meaning = "A running mean of this weight's gradients, which is large if they keep one sign."
    formula = r"m \leftarrow \beta_1 m + (1 - \beta_1)\,g"
    return _moment(numbers, name, source, 0, "First moment, m", formula, meaning)


def adam_v(numbers: Numbers, name: str, source: str) -> Quantity:
    meaning = "A running mean of the squares of this weight's gradients: how large they tend to be."
    formula = r"v \leftarrow \beta_2 v + (1 - \beta_2)\,g^2"
    return _moment(numbers, name, source, 1, "Second moment, v", formula, meaning)


def updated(numbers: Numbers, name: str, source: str) -> Quantity:
    """updated(weight(P)): the weight as it will be after the next step."""
    formula = r"w \leftarrow w - \eta\,g"
    if numbers.backward.descent.optimizer == "adamw":
        formula = r"w \leftarrow w - \eta\,(\hat m / (\sqrt{\hat v} + \varepsilon) + \lambda w)"
    meaning = "What this weight will be after the next training step."
    entry, way, parameter = _of_a_step(numbers, name, source, "After the step", formula, meaning)
    weight, rate = numbers[source], numbers.backward.rate()

    def rows_of(rows: slice) -> Tensor:
        direction = way.direction(parameter, rows)
        return weight.values[rows] if direction is None else weight.values[rows] - rate * direction

    return LikeAWeight(replace(entry, role="residual", settings=(rate,)), weight, rows_of)


def slope_of(backward: Backward) -> float:
    way = backward.descent
    slope: float = backward.compute(("slope", way.optimizer, way.layer), lambda _: way.slope())
    return slope


def promised(numbers: Numbers, name: str, rate: str) -> Quantity:
    """promised(RATE): [1], the loss after a step if it kept falling at its present slope."""
    position, answer = numbers.backward.target
    loss, slope = Cell(call("loss", answer), (position, 0)), slope_of(numbers.backward)
    meaning = (
        "What the loss would be after the step if it kept falling as fast as it does at first."
    )
    formula, settings = r"L - \eta\ g \cdot d", (float(rate), slope)
    entry = Entry(name, "The gradient’s promise", ONE, "promised", (), formula, meaning, "gradient")
    return Combined(
        replace(entry, settings=settings),
        lambda: torch.tensor([numbers.value(loss) - float(rate) * slope]),
        lambda _: {"loss": loss},
    )


RECIPES = by_name(grad, checked, grad_norm, adam_m, adam_v, updated, promised)
