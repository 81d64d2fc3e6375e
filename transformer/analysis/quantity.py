"""Anything with cells that a page can draw: a traced tensor, a weight, or a result of them."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import cast

from torch import Tensor

from transformer.analysis.address import Cell
from transformer.trace.entry import Entry

Index = int | slice


class Quantity:
    def __init__(self, entry: Entry, compute: Callable[[], Tensor]) -> None:
        self.entry, self._compute = entry, compute

    @cached_property
    def values(self) -> Tensor:
        return self._compute().detach()

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.values.shape)

    def read(self, *index: Index) -> Tensor:
        return self.values[index]


class Combined(Quantity):
    """Each of its cells is made from a few cells of other quantities, given by their symbols."""

    def __init__(
        self, entry: Entry, compute: Callable[[], Tensor], operands: Callable[..., dict[str, Cell]]
    ) -> None:
        super().__init__(entry, compute)
        self.operands = operands


class CellByCell(Combined):
    """Each of its cells costs a pass of its own, so only the one that is read is worked out."""

    def __init__(
        self,
        entry: Entry,
        shape: tuple[int, int],
        cell: Callable[..., Tensor],
        operands: Callable[..., dict[str, Cell]],
    ) -> None:
        self.entry, self._shape, self._cell, self.operands = entry, shape, cell, operands

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    def read(self, *index: Index) -> Tensor:
        return self._cell(*index)


class RowByRow(Quantity):
    """A quantity with a whole vocabulary in each row, so rows are made only as they are read."""

    def __init__(self, entry: Entry, shape: tuple[int, int], row: Callable[[int], Tensor]) -> None:
        self.entry, self._shape, self._row = entry, shape, cache(row)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    def read(self, *index: Index) -> Tensor:
        return self._row(cast(int, index[0]))[index[1:]]
