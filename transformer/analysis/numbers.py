"""Find any quantity by name: `decoder.4.attn.q`, `weight(token_table.weight)`, `cosine(...)`."""

from collections.abc import Callable, Container, Mapping
from dataclasses import replace
from typing import NamedTuple

from torch import Tensor

from transformer.analysis import (
    derived_attention,
    derived_gradients,
    derived_image,
    derived_meaning,
    derived_output,
    derived_reach,
    derived_route,
    derived_vectors,
)
from transformer.analysis.address import Cell, call, parse
from transformer.analysis.prediction import logits_row
from transformer.analysis.quantity import HeadByHead, Index, Quantity, RowByRow
from transformer.analysis.words import group_words
from transformer.errors import InputError
from transformer.lazy import cached_property
from transformer.text.labels import Name, quoted
from transformer.trace import Axis, Trace
from transformer.trace.entry import CHANNELS
from transformer.trace.recording import LONG_TEXT

# Each takes the Numbers, the full name, and the arguments between the name's brackets.
Recipe = Callable[..., Quantity]
RECIPES: dict[str, Recipe] = {
    **derived_vectors.RECIPES,
    **derived_attention.RECIPES,
    **derived_output.RECIPES,
    **derived_meaning.RECIPES,
    **derived_gradients.RECIPES,
    **derived_image.RECIPES,
    **derived_reach.RECIPES,
    **derived_route.RECIPES,
}


class Origin(NamedTuple):
    """How another pass is reached from the one on show: `second(NAME)`, `without(8.10,NAME)`."""

    parent: "Numbers"
    function: str
    arguments: tuple[str, ...]


class Numbers:
    """The quantities of one pass. They are cached, so make one for each screen and drop it."""

    def __init__(self, trace: Trace, where: str = "", shared: Container[str] = ()) -> None:
        self.trace = trace
        self.where = where  # for another pass: the words that start a sentence about it
        self.shared = shared  # the names that mean the same here as in the pass that this came from
        self.has_own_weights = False
        self.model_title = ""
        self.origin: Origin | None = None
        self.passes: Mapping[str, Callable[..., Numbers]] = {}  # the others, by function
        self.recipes: Mapping[str, Recipe] = RECIPES
        self.backpropagate: Callable[[], derived_gradients.Backward] | None = None
        self._made: dict[str, Quantity] = {}
        self._others: dict[Origin, Numbers] = {}

    @cached_property
    def backward(self) -> derived_gradients.Backward:
        if self.backpropagate is None:
            raise InputError("No loss has been set for this pass, so it has no gradients.")
        return self.backpropagate()

    def add(self, quantity: Quantity) -> Quantity:
        self._made[quantity.entry.name] = quantity
        return quantity

    def added(self, name: str) -> Quantity:
        return self._made[name]

    def __getitem__(self, name: str) -> Quantity:
        if name not in self._made:
            self._made[name] = self.make(name)
        return self._made[name]

    def make(self, name: str) -> Quantity:
        """Compute a quantity without caching it, for one that is large and read only once."""
        trace, (function, arguments) = self.trace, parse(name)
        if arguments is not None or function in self.recipes:
            try:
                if function in self.passes and arguments:
                    return Elsewhere(name, self.other(function, *arguments[:-1]), arguments[-1])
                return self.recipes[function](self, name, *arguments or ())
            except InputError:
                raise
            except (LookupError, ValueError, TypeError, AttributeError) as error:
                raise InputError(f"There is no quantity {name!r} in this model.") from error
        entry = trace.entry(name)
        if name == "logits":
            shape = (len(trace.ids_of(entry.axes[0].stack)), trace.config.n_outputs)
            return RowByRow(entry, shape, lambda position: logits_row(trace, position))
        if entry.step == "pattern" and len(trace.ids_of(entry.stack)) > LONG_TEXT:
            return HeadByHead(entry, trace)
        return Quantity(entry, lambda: trace[name])

    def other(self, function: str, *arguments: object) -> "Numbers":
        origin = Origin(self, function, tuple(map(str, arguments)))
        if origin not in self._others:
            self._others[origin] = self.passes[function](*origin.arguments)
            self._others[origin].origin = origin
        return self._others[origin]

    def locate(self, name: str) -> tuple["Numbers", str]:
        """The pass that a name is about, and the name there."""
        function, arguments = parse(name)
        if function in self.passes and arguments:
            return self.other(function, *arguments[:-1]).locate(arguments[-1])
        return self, name

    def outward(self, name: str) -> str:
        """What one of this pass's names is called in the pass that it came from."""
        is_shared = name in self.shared or parse(name).function == "weight"
        if self.origin is None or (is_shared and not self.has_own_weights):
            return name
        return call(self.origin.function, *self.origin.arguments, name)

    def address(self, name: str) -> str:
        """What one of this pass's names is called in the pass on show, and so in a link."""
        return self.origin.parent.address(self.outward(name)) if self.origin else name

    def cell(self, name: str, *at: int) -> Cell:
        return Cell(self.address(name), at)

    def value(self, cell: Cell) -> float:
        quantity = self[cell.name]
        shape = quantity.shape
        if len(cell.at) != len(shape) or any(at >= n for at, n in zip(cell.at, shape, strict=True)):
            raise InputError(f"{cell} is outside its tensor, whose shape is {list(shape)}.")
        return float(quantity.read(*cell.at))

    def labels(self, axis: Axis) -> list[str]:
        """The labels along an axis of tokens, words, patches or colours, or a classifier's own."""
        if axis.counts == "channels":
            return list(CHANNELS)
        if axis.counts == "patches":
            return self.trace.labels[1:]
        if axis.counts == "labels":
            return [Name(label) for label in self.trace.config.labels]
        if axis.counts == "words":
            return [word.label for word in group_words(self.trace, axis.stack)]
        return self.trace.labels_of(axis.stack)

    def place(self, axis: Axis, at: int) -> str:
        """One place on an axis, as it reads in a sentence."""
        if axis.counts == "numbers":
            return str(at)
        if axis.counts == "vocabulary":
            return quoted(self.trace.vocabulary.label(at))
        labels = self.labels(axis)
        if axis.counts in ("channels", "patches"):
            return labels[at]
        repeated = labels.count(labels[at]) > 1
        return quoted(labels[at]) + (f" (number {at})" if repeated else "")


class Elsewhere(Quantity):
    """A quantity of another pass, under its name in this one."""

    def __init__(self, name: str, other: Numbers, inner: str) -> None:
        self.other, self.inner = other, other[inner]
        super().__init__(replace(self.inner.entry, name=name), lambda: self.inner.values)

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return self.inner.shape

    def read(self, *index: Index) -> Tensor:
        return self.inner.read(*index)
