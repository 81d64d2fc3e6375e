"""Tables, chips and headline numbers. Whatever a visitor typed is always drawn as plain text."""

import math
from collections.abc import Mapping, Sequence

from transformer.analysis import Cell, Numbers
from transformer.text import visible
from transformer.text.labels import Name
from transformer.views.components.description import Description, describe

# What a row or a chip stands for, by the name of its column in a saved CSV or NumPy file.
Fields = Mapping[str, float | str]


def figure(value: float, cell: Cell | None = None, *, bar: float | None = None) -> Description:
    """A number. With a cell, clicking explains it. `bar`, from 0 to 1, draws a bar beside it."""
    length = None if bar is None or not math.isfinite(bar) else bar
    return {"kind": "number", "value": value, "cell": cell and str(cell), "bar": length}


def traced(numbers: Numbers, name: str, *at: int, full: float | None = None) -> Description:
    """The value of a cell, which a click explains. `full` is the value that fills its bar."""
    value = numbers.value(Cell(name, at))
    return figure(value, numbers.cell(name, *at), bar=None if full is None else value / full)


def amount(value: float, words: str) -> Description:
    """A number that is printed in words, such as "498 MB". A saved file has the number itself."""
    return {"kind": "amount", "value": value, "text": words}


def token(label: str) -> Description:
    """A name, such as a class's, may be far longer than a token, and is given more room."""
    room = {"is_name": True} if isinstance(label, Name) else {}
    return {"kind": "token", "text": visible(label), **room}


def excerpt(*texts: str) -> Description:
    """A text in pieces, of which every second one is marked."""
    return {"kind": "excerpt", "texts": [*texts]}


def tags(*texts: str) -> Description:
    return {"kind": "tags", "texts": texts}


def action(label: str, event: Description | None, hint: str) -> Description:
    """A small button. With no event it is disabled, and the hint says why."""
    return {"kind": "action", "label": label, "event": event, "hint": hint}


def as_pairs(fields: Fields | None) -> list[tuple[str, float | str]]:
    """As a dictionary with an "id" in it, they would be taken for a picture's description."""
    return [*(fields or {}).items()]


def row(
    *cells: Description | str,
    faded: bool = False,
    chosen: bool = False,
    fields: Fields | None = None,
) -> Description:
    """`fields` has the numbers that the cells print among words, such as the bytes in "2 GB".

    In a saved file, each adds a column, or replaces the one of its name.
    """
    return {"cells": cells, "faded": faded, "chosen": chosen, "fields": as_pairs(fields)}


def table(
    id: str,
    title: str,
    headers: Sequence[str],
    rows: Sequence[Description],
    height: int | None = None,
    saved_as: Sequence[str] = (),
) -> Description:
    """`saved_as` names the columns in a saved file, where headers are blank or come twice."""
    details = {"headers": headers, "saved_as": saved_as or None, "rows": rows, "height": height}
    return describe("table", id=id, title=title, **details)


def facts(*pairs: tuple[Description | str, str], height: int = 72) -> Description:
    """Headline values, each with a few words under it."""
    return describe("facts", facts=pairs, min_height=height)


def chip(
    label: str,
    *lines: Description | str,
    event: Description | None = None,
    shade: float | None = None,
    chosen: bool = False,
    faded: bool = False,
    hint: str = "",
    fields: Fields | None = None,
    is_saved: bool = True,
) -> Description:
    """A token with small lines under it. `shade`, from 0 to 1, is its colour.

    A saved file has its place, its label and its `fields`, which name all that the lines, the
    shade and the hint tell. A chip that is only a button is not saved.
    """
    shade = None if shade is None or math.isnan(shade) else min(shade, 1)
    looks = {"shade": shade, "chosen": chosen, "faded": faded, "hint": hint}
    saved = {"fields": as_pairs(fields), "is_saved": is_saved}
    return {"label": visible(label), "lines": lines, "event": event, **looks, **saved}


def chips(
    id: str,
    title: str,
    *rows: Sequence[Description],
    height: int,
    legend: Sequence[str] = (),
    names: Sequence[str] = (),
    look: str = "",
    saved_as: tuple[str, str, str] = ("row", "position", "token"),
) -> Description:
    """`legend` names the two ends of the shading; `names` go in front of the rows.

    `saved_as` is what a saved file calls a chip's row, its place in that row, and its label.
    """
    looks = {"height": height, "legend": legend, "names": names, "look": look}
    return describe("chips", id=id, title=title, rows=rows, saved_as=saved_as, **looks)


def note(text: str) -> Description:
    return describe("note", text=text)


def step(id: str, number: int, title: str, text: str) -> Description:
    return describe("step", id=id, number=number, title=title, text=text)
