"""Anything with cells that a page can draw: a traced tensor, a weight, or a result of them."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import cast

import torch
from torch import Tensor

from transformer.analysis.address import Cell
from transformer.lazy import cached_property
from transformer.trace import Entry, Trace

Index = int | slice


class Quantity:
    def __init__(self, entry: Entry, compute: Callable[[], Tensor]) -> None:
        self.entry, self._compute = entry, compute

    @cached_property
    def values(self) -> Tensor:
        return self._compute().detach()

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """A subclass that knows its shape sets this, so that the values need not be computed."""
        return tuple(self.values.shape)

    def read(self, *index: Index) -> Tensor:
        return self.values[index]


class HeadByHead(Quantity):
    """A long text's attention weights, computed one head at a time, as a page reads them."""

    def __init__(self, entry: Entry, trace: Trace) -> None:
        super().__init__(entry, lambda: trace[entry.name])
        queries, keys = (len(trace.ids_of(axis.stack)) for axis in entry.axes[1:])
        self.shape = trace.config.n_heads, queries, keys
        self._head = lru_cache(1)(
            lambda head: trace.attention_rows(entry.name, range(queries), slice(head, head + 1))[0]
        )

    def read(self, *index: Index) -> Tensor:
        is_one_head = bool(index) and isinstance(index[0], int) and index[0] >= 0
        return self._head(cast(int, index[0]))[index[1:]] if is_one_head else self.values[index]


class Combined(Quantity):
    """Each of its cells is made from a few cells of other quantities, given by their symbols."""

    def __init__(
        self, entry: Entry, compute: Callable[[], Tensor], operands: Callable[..., dict[str, Cell]]
    ) -> None:
        super().__init__(entry, compute)
        self.operands = operands


class Tally(Quantity):
    """Each of its cells counts how many of some statements are true."""

    def __init__(self, entry: Entry, size: int, checks: Callable[[int], dict[str, bool]]) -> None:
        def count() -> Tensor:
            return torch.tensor([float(sum(checks(at).values())) for at in range(size)])

        super().__init__(entry, count)
        self.checks = checks


class CellByCell(Combined):
    """Each of its cells costs a pass of its own, so only the one that is read is worked out."""

    def __init__(
        self,
        entry: Entry,
        shape: tuple[int, ...],
        cell: Callable[..., Tensor],
        operands: Callable[..., dict[str, Cell]],
    ) -> None:
        self.entry, self.shape, self._cell, self.operands = entry, shape, cell, operands

    def read(self, *index: Index) -> Tensor:
        return self._cell(*index)


class RowByRow(Quantity):
    """A quantity with a whole vocabulary in each row, so rows are made only as they are read."""

    def __init__(self, entry: Entry, shape: tuple[int, ...], row: Callable[[int], Tensor]) -> None:
        self.entry, self.shape, self._row = entry, shape, cache(row)

    def read(self, *index: Index) -> Tensor:
        return self._row(cast(int, index[0]))[index[1:]]
