"""Numbers laid over the photograph that a model reads. assets/js/views/overlay.js draws them.

The numbers are an ordinary `Picture`, so they explain themselves and are saved as any other's are.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from transformer.analysis import Numbers
from transformer.errors import InputError
from transformer.views.components import picture
from transformer.views.components.description import Description, describe
from transformer.views.components.picture import Picture, Side
from transformer.views.components.provenance import of_tensor

EACH_PATCH = "column"  # in an index, it stands for the axis that has a place for each patch
GREY = (128, 128, 128)


@dataclass(frozen=True)
class Photo:
    """An image as the model reads it, after resizing and cropping."""

    pixels: bytes  # a red, a green and a blue one for each pixel, row by row
    width: int  # in pixels
    rows: int  # of patches
    columns: int
    patch: int  # the side of a patch, in pixels
    stack: str = "encoder"
    first: int = 1  # the first patch's position. The class token comes before it


@dataclass(frozen=True)
class Painting:
    """Lets the visitor cover patches, and uncover them again."""

    name: str  # the choice that holds the covered patches, as `spell_patches` writes them
    covered: Collection[int]  # their positions
    colour: tuple[int, int, int] = GREY  # what the model sees in their place


def spell_patches(positions: Collection[int]) -> str:
    """Positions as runs, such as "3-5.9". assets/js/overlay/painting.js writes the same."""
    in_order = enumerate(sorted(set(positions)))
    runs = [[at for _, at in run] for _, run in groupby(in_order, lambda pair: pair[1] - pair[0])]
    return ".".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def parse_patches(text: str, among: range) -> list[int]:
    """The positions that `spell_patches` wrote. `among` are those that the image has."""
    positions = set[int]()
    for run in filter(None, text.split(".")):
        if not (match := re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", run, re.ASCII)):
            raise InputError(f"Patches are listed like 3-5.9, and not like {run[:20]!r}.")
        first, last = int(match[1]), int(match[2] or match[1])
        if not (first in among and last in among and first <= last):
            raise InputError(f"The patches are numbered {among[0]} to {among[-1]}, not {run}.")
        positions.update(range(first, last + 1))
    return sorted(positions)


def per_patch(
    numbers: Numbers, name: str, *index: int | str, title: str = "", id: str = ""
) -> Picture:
    """A number for each position or patch, as in `per_patch(numbers, name, EACH_PATCH, 5)`."""
    quantity = numbers[name]
    entry, axis = quantity.entry, index.index(EACH_PATCH)
    fixed = [at for at in index[:axis] if isinstance(at, int)]
    values = quantity.read(*(at if isinstance(at, int) else slice(None) for at in index))[None]
    return Picture(
        title or entry.title,
        "",
        entry.role,
        values,
        Side("", 1, [0]),
        picture.side(numbers, entry.axes[axis], values.shape[1]),
        picture.scale_for(values, entry.range),
        numbers.address(name),
        list(index),
        provenance=of_tensor(numbers, name, *fixed),
        id=id,
    )


def _described(
    photo: Photo,
    kind: Literal["photograph", "patches", "readers", "colours", "pixels"],
    drawn: Picture | None,
    **details: object,
) -> Description:
    named = {"id": drawn.id, "title": drawn.title} if drawn else {}
    # The view has the id, so a screen lists it once.
    unnamed = drawn and replace(drawn, id="")
    return describe("overlay", photo=photo, kind=kind, picture=unnamed, **named, **details)


def photograph(
    photo: Photo,
    id: str,
    title: str,
    *,
    height: int,
    chosen: int | None = None,
    painting: Painting | None = None,
    note: str = "",
) -> Description:
    """The photograph alone, in its own colours. `note` is printed under it.

    If a position is `chosen`, it is framed, and a click chooses another. With `painting`, a click
    or a drag covers patches instead. Give it the photograph as it is with nothing covered.
    """
    brush = painting and vars(painting) | {"covered": spell_patches(painting.covered)}
    details = {"height": height, "chosen": chosen, "painting": brush, "note": note}
    return _described(photo, "photograph", None, id=id, title=title, **details)


def on_patches(
    photo: Photo, drawn: Picture, *, height: int, chosen: int | None = None, note: str = ""
) -> Description:
    """One number for each patch, from `per_patch`. The class token's is drawn above the image.

    A click explains a number. If a position is `chosen`, it is framed, and a click chooses too.
    The scale covers the patches, because the class token's number is often far larger.
    """
    largest = float(drawn.values[:, -photo.rows * photo.columns :].abs().nan_to_num(0, 0, 0).max())
    if drawn.scale.minimum is None:
        drawn = replace(drawn, scale=replace(drawn.scale, limit=largest or 1.0, largest=largest))
    return _described(photo, "patches", drawn, height=height, chosen=chosen, note=note)


def by_reader(
    photo: Photo, drawn: Picture, titled: str, *, height: int, note: str = ""
) -> Description:
    """A matrix with a row for each position, such as an attention pattern, shown a row at a time.

    The browser has every row, and shows that of the patch under the pointer in a `photograph`, or
    else `drawn.rows.chosen`. In `titled`, {} stands for that patch's name.
    """
    return _described(photo, "readers", drawn, titled=titled, height=height, note=note)


def in_colours(
    photo: Photo, drawn: Picture, *, height: int, chosen: int | None = None, note: str = ""
) -> Description:
    """Three rows of numbers as each patch's red, green and blue, each from its lowest to highest.

    The columns of `drawn` are positions. Its rows' labels, if it has any, go in the legend.
    """
    return _described(photo, "colours", drawn, height=height, chosen=chosen, note=note)


def on_pixels(photo: Photo, drawn: Picture, *, height: int, note: str = "") -> Description:
    """One number for each pixel: a `picture.matrix` that is as tall and as wide as the image."""
    return _described(photo, "pixels", drawn, height=height, note=note)
