"""One description per picture: values, axes, labels, scale, and the cell behind each value."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import torch
from torch import Tensor

from transformer.analysis import Numbers, address
from transformer.model.attention import concatenate_heads
from transformer.text import visible
from transformer.trace.entry import Axis, Range, Role
from transformer.views.components.description import Description, describe
from transformer.views.components.provenance import Provenance, of_tensor

BULK = 0.99  # the share of values that a scale must cover
FAINT_PROBABILITY = 0.2  # if all are smaller than this, their scale ends at the largest, not at 1
WORTH_CLIPPING = 1.8  # a scale clips only if the largest value is this many times the bulk's


@dataclass
class Side:
    """One axis of a picture."""

    title: str
    size: int  # the axis's full length, though the picture may show only a part
    places: Sequence[int]  # where each row or column is on that axis
    labels: list[str] | None = None
    stack: str = ""  # set if the places are this stack's tokens
    chosen: int | None = None
    ticks: Sequence[int] | None = None  # numbers to print, when they are not the places


@dataclass
class Scale:
    range: Range
    limit: float
    largest: float  # if this is over the limit, the scale clips and its legend says so
    minimum: float | None = None  # if given, the scale runs straight from here up to the limit
    is_reversed: bool = False  # whether the colours of positive and negative change places
    ends: tuple[str, str] | None = None  # what its low end and its high end mean
    words: tuple[str, str] | None = None  # for its ends, in place of numbers that would mislead

    def unclip(self) -> None:
        self.limit = self.largest or 1.0


@dataclass
class Picture:
    title: str
    shape: str
    role: Role
    values: Tensor  # [row, column]
    rows: Side
    columns: Side
    scale: Scale
    name: str  # with `index`, the cell that a click explains; empty if there is none
    index: list[int | str]  # "row" and "column" stand for the place that was clicked
    # Dots are for values that are too many, and too alike, to be drawn as bars.
    style: Literal["cells", "bars", "dots"] = "cells"
    hidden: Tensor | None = None  # True where a cell is masked
    hidden_as: str = "masked"
    hidden_name: str = ""  # the tensor that explains a masked cell, if not `name`
    heads_across: int = 0  # if set, the columns are all heads side by side, each this wide
    outline: tuple[int, int] | None = None  # a span of columns to frame
    framed: Sequence[tuple[int, int]] = ()  # the places of the cells that the caption quotes
    lights: Description | None = None  # how hovering a token lights up the sentence
    rescaled: dict[str, str] | None = None  # how its scale differs from the picture's before it
    grow: float = 1
    provenance: Provenance = field(default_factory=Provenance)
    id: str = ""  # empty only within a diagram or an equation, which has its own id

    def __post_init__(self) -> None:
        self.is_traced = bool(self.name) and address.is_traced(self.name)


def scale_for(
    values: Tensor, kind: Range, skip_first_row: bool = False, bulk_share: float = BULK
) -> Scale:
    """A colour scale that covers most of the values, and clips the outliers.

    `skip_first_row` ignores the first token, whose values are often far larger than the rest.
    """
    sizes = values.abs().nan_to_num(0, 0, 0)
    largest = float(sizes.max())
    if kind == "probability":
        limit = largest if 0 < largest < FAINT_PROBABILITY else 1.0
        return Scale(kind, limit, limit)
    sample = (sizes[1:] if skip_first_row and len(sizes) > 1 else sizes).flatten()
    sample = sample[:: 1 + 2 * (len(sample) // 100_000)]
    bulk = float(sample.kthvalue(max(1, round(bulk_share * len(sample)))).values)
    return Scale(kind, bulk if largest > WORTH_CLIPPING * bulk > 0 else largest or 1.0, largest)


def ordered_scale(values: Tensor) -> Scale:
    """For scores, where zero means nothing: the higher one is, the stronger it looks."""
    values = values.nan_to_num(0, 0, 0)
    lowest, highest = float(values.min()), float(values.max())
    return Scale("positive", highest, highest, lowest)


def side(numbers: Numbers, axis: Axis, size: int, places: Sequence[int] | None = None) -> Side:
    places = range(size) if places is None else places
    if axis.counts in ("numbers", "vocabulary"):
        return Side(axis.title, size, places)
    labels = numbers.labels(axis)
    stack = axis.stack if axis.counts == "tokens" else ""
    return Side(axis.title, size, places, [visible(labels[at]) for at in places], stack)


def shape_of(numbers: Numbers, name: str) -> str:
    return f"[{', '.join(map(str, numbers[name].shape))}]"


def matrix(
    numbers: Numbers,
    name: str,
    *fixed: int,
    rows: Sequence[int] | None = None,
    columns: Sequence[int] | None = None,
    title: str = "",
    chosen: int | None = None,
    flip: bool = False,
    id: str = "",
) -> Picture:
    """The last two axes of a quantity. `fixed` chooses along the ones before them."""
    quantity = numbers[name]
    entry, values = quantity.entry, quantity.read(*fixed)
    down, across = (
        side(numbers, axis, size, places)
        for axis, size, places in zip(entry.axes[-2:], values.shape, (rows, columns), strict=True)
    )
    down.chosen = chosen
    values = values if rows is None else values[list(rows)]
    values = values if columns is None else values[:, list(columns)]
    scale = scale_for(values, entry.range, bool(down.stack) and down.places[0] == 0)
    shape = f"[{down.size}, {across.size}]" if fixed else shape_of(numbers, name)
    index: list[int | str] = [*fixed, "row", "column"]
    if flip:
        values, down, across, index = values.T, across, down, [*fixed, "column", "row"]
        shape = f"[{down.size}, {across.size}]"
    provenance = of_tensor(numbers, name, *fixed)
    title, name = title or entry.title, numbers.address(name)
    return Picture(
        title,
        shape,
        entry.role,
        values,
        down,
        across,
        scale,
        name,
        index,
        provenance=provenance,
        id=id,
    )


def vector(numbers: Numbers, name: str, *fixed: int, title: str = "", id: str = "") -> Picture:
    """The last axis of a quantity, as bars."""
    quantity = numbers[name]
    entry, values = quantity.entry, quantity.read(*fixed)[None]
    across = side(numbers, entry.axes[-1], values.shape[1])
    return Picture(
        title or entry.title,
        f"[{across.size}]",
        entry.role,
        values,
        Side("", 1, [0]),
        across,
        scale_for(values, entry.range),
        numbers.address(name),
        [*fixed, "column"],
        style="bars",
        provenance=of_tensor(numbers, name, *fixed),
        id=id,
    )


def with_all_heads(drawn: Picture, numbers: Numbers, name: str, across: str) -> Picture:
    """A picture of one head, widened to hold all the heads side by side."""
    drawn.values = concatenate_heads(numbers[name].read())[list(drawn.rows.places)]
    drawn.heads_across, width = drawn.columns.size, drawn.values.shape[1]
    drawn.columns, drawn.provenance = Side(across, width, range(width)), of_tensor(numbers, name)
    return drawn


def with_mask(picture: Picture, visible_cells: Tensor) -> Picture:
    # Indexing with lists would start a second thread even on so little data, and take a core from
    # the browser.
    hidden = ~visible_cells
    for axis, each in enumerate((picture.rows, picture.columns)):
        hidden = hidden.index_select(axis, torch.tensor(each.places))
    picture.hidden = hidden if hidden.any() else None
    return picture


def row(*items: Picture | str, height: int) -> Description:
    """Pictures side by side. A string between two is drawn as the sign that joins them."""
    return describe("pictures", items=items, each_height=height, stacked=False)


def stack(*items: Picture | str, height: int) -> Description:
    """Pictures one above another, each `height` tall."""
    return describe("pictures", items=items, each_height=height, stacked=True)


def bars_of(title: str, over: str, values: Tensor, role: Role) -> Picture:
    """Numbers that are not cells of any tensor, such as the terms of a sum."""
    values = values[None].to(torch.float32)
    scale = scale_for(values, "signed")
    scale.unclip()
    across = Side(over, values.shape[1], range(values.shape[1]))
    return Picture(title, "", role, values, Side("", 1, [0]), across, scale, "", [], "bars")
