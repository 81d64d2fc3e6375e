"""Columns, named places and folds hold other descriptions. assets/js/frame.js lays them out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Literal

from transformer.errors import InputError
from transformer.views.components.caption import Caption
from transformer.views.components.description import (
    CannotShow,
    Description,
    Shown,
    describe,
    message,
)

HOLDERS = ("columns", "column", "place", "fold")


def _each_in(shown: Shown) -> Iterator[Description]:
    if isinstance(shown, dict):
        yield shown
    elif shown is not None:
        for part in shown:
            yield from _each_in(part)


def listed(shown: Shown) -> list[Description]:
    """Flatten what a page yields into a list of descriptions.

    If a generator raises an error, what came before it stays, and a message replaces the rest.
    """
    items: list[Description] = []
    try:
        for item in _each_in(shown):
            items.append(item)
    except CannotShow as instead:
        items.append(instead.description)
    except InputError as error:
        items.append(message("This cannot be shown", str(error)))
    return items


def side_by_side(
    widths: int | Sequence[int], *sides: Shown, vertical_alignment: Literal["top", "center"] = "top"
) -> Description:
    """`widths` are the columns' shares of the room, or the number of equal columns."""
    shares = [1] * widths if isinstance(widths, int) else widths
    columns = [
        describe("column", share=share, items=listed(side))
        for share, side in zip(shares, sides, strict=True)
    ]
    return describe("columns", alignment=vertical_alignment, items=columns)


def place(name: str, *shown: Shown) -> Description:
    """A named container, which the style sheets can select by that name."""
    return describe("place", key=name, items=listed(shown))


def further(*shown: Shown) -> Description:
    """What a visitor scrolls down to. The pictures before it shrink to stay above the fold."""
    return place("further", *shown)


def heading(
    caption: Caption | str,
    *controls: Description,
    title: str = "",
    tabs: Mapping[str, str] | None = None,
    tab: str = "",
    model: str = "",
) -> Description:
    """What a page begins with: its caption, and the controls that stand beside its title.

    A screen with no picture to read may give a sentence in the place of a caption. The frame fills
    in whatever is left out here, from the page and its scene. `model` is not shown: it names the
    model under a saved picture.
    """
    details = {"title": title, "tabs": tabs, "tab": tab, "model": model}
    words = asdict(caption) if isinstance(caption, Caption) else {"finding": caption}
    return describe("heading", caption=words, controls=controls, **details)
