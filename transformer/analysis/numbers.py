"""Find any quantity by name: `decoder.4.attn.q`, `weight(token_table.weight)`, `cosine(...)`."""

import re
from collections.abc import Callable, Container
from dataclasses import replace
from typing import NamedTuple

from torch import Tensor

from transformer.analysis import derived_attention, derived_output, derived_vectors
from transformer.analysis.prediction import logits_row
from transformer.analysis.quantity import Cell, Index, Quantity, RowByRow
from transformer.analysis.words import group_words
from transformer.errors import InputError
from transformer.text.labels import quoted
from transformer.trace.entry import Axis
from transformer.trace.trace import Trace

# Each takes the Numbers, the full name, and the text between the name's brackets.
RECIPES: dict[str, Callable[["Numbers", str, str], Quantity]] = {
    **derived_vectors.RECIPES,
    **derived_attention.RECIPES,
    **derived_output.RECIPES,
}


class Run(NamedTuple):
    """Another pass, whose numbers are reached as `second(NAME)` or `without(8.10,NAME)`."""

    numbers: "Numbers"
    where: str  # how a sentence about one of them starts
    shared: Container[str] = ()  # the names that mean the same in both passes


class Elsewhere(Quantity):
    """A quantity of another pass. `opening` is its name here, up to its name there."""

    def __init__(self, run: Run, opening: str, inner: str) -> None:
        self.run, self.opening, self.inner = run, opening, run.numbers[inner]
        super().__init__(
            replace(self.inner.entry, name=f"{opening}{inner})"), lambda: self.inner.values
        )

    @property
    def shape(self) -> tuple[int, ...]:
        return self.inner.shape

    def read(self, *index: Index) -> Tensor:
        return self.inner.read(*index)

    def from_here(self, cell: Cell) -> Cell:
        is_shared = cell.name in self.run.shared or cell.name.startswith("weight(")
        return cell if is_shared else cell._replace(name=f"{self.opening}{cell.name})")


class Numbers:
    """The quantities of one trace. It keeps what it makes, so use one per screen and let it go."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.runs: dict[str, Callable[[str], Run]] = {}  # each is given its argument, if any
        self._made: dict[str, Quantity] = {}

    def borrow(self, quantity: Quantity) -> None:
        """Make a quantity from elsewhere, such as another model's table, known by its name."""
        self._made[quantity.entry.name] = quantity

    def __getitem__(self, name: str) -> Quantity:
        if name not in self._made:
            self._made[name] = self.make(name)
        return self._made[name]

    def make(self, name: str) -> Quantity:
        trace = self.trace
        if call := re.fullmatch(r"(\w+)\((.*)\)", name):
            try:
                if call[1] in self.runs:
                    return self._elsewhere(call[1], call[2])
                return RECIPES[call[1]](self, name, call[2])
            except (LookupError, ValueError, TypeError, AttributeError) as error:
                raise InputError(f"There is no quantity {name!r} in this model.") from error
        entry = trace.entry(name)
        if name == "logits":
            shape = (len(trace.ids_of(entry.axes[0].stack)), trace.config.vocab_size)
            return RowByRow(entry, shape, lambda position: logits_row(trace, position))
        return Quantity(entry, lambda: trace[name])

    def _elsewhere(self, run: str, arguments: str) -> Elsewhere:
        first = re.match(r"[\w.]+,", arguments)
        argument = first[0] if first else ""
        return Elsewhere(
            self.runs[run](argument[:-1]), f"{run}({argument}", arguments[len(argument) :]
        )

    def value(self, cell: Cell) -> float:
        quantity = self[cell.name]
        shape = quantity.shape
        if len(cell.at) != len(shape) or any(at >= n for at, n in zip(cell.at, shape, strict=True)):
            raise InputError(f"{cell} is outside its tensor, whose shape is {list(shape)}.")
        return float(quantity.read(*cell.at))

    def labels(self, axis: Axis) -> list[str]:
        """The labels along an axis of tokens or words."""
        if axis.counts == "words":
            return [word.label for word in group_words(self.trace, axis.stack)]
        return self.trace.labels_of(axis.stack)

    def place(self, axis: Axis, at: int) -> str:
        """One place on an axis, as it reads in a sentence."""
        if axis.counts == "numbers":
            return str(at)
        if axis.counts == "vocabulary":
            return quoted(self.trace.tokenizer.label(at))
        labels = self.labels(axis)
        repeated = labels.count(labels[at]) > 1
        return quoted(labels[at]) + (f" (number {at})" if repeated else "")
