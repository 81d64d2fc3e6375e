"""Anything with cells that a page can draw: a traced tensor, a weight, or a result of them."""

import re
from collections.abc import Callable
from functools import cache, cached_property
from typing import NamedTuple, cast

from torch import Tensor

from transformer.errors import InputError
from transformer.trace.entry import Entry

Index = int | slice


class Cell(NamedTuple):
    name: str
    at: tuple[int, ...]

    def __str__(self) -> str:
        return f"{self.name}[{','.join(map(str, self.at))}]"

    @classmethod
    def parse(cls, text: str) -> "Cell":
        match = re.fullmatch(r"([\w.,()*+-]{1,200})\[(\d{1,9}(?:,\d{1,9}){0,2})\]", text, re.ASCII)
        if not match:
            raise InputError("A cell is written like decoder.4.attn.pattern[3,7,1].")
        return cls(match[1], tuple(map(int, match[2].split(","))))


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


class RowByRow(Quantity):
    """A quantity with a whole vocabulary in each row, so rows are made only as they are read."""

    def __init__(self, entry: Entry, shape: tuple[int, int], row: Callable[[int], Tensor]) -> None:
        self.entry, self._shape, self._row = entry, shape, cache(row)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    def read(self, *index: Index) -> Tensor:
        return self._row(cast(int, index[0]))[index[1:]]
