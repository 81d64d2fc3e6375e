"""Plain images, and grids of little pictures. assets/js/views/tiles.js draws them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from transformer.views.components.description import Description, describe
from transformer.views.components.picture import Picture

Box = tuple[float, float, float, float]  # left, top, right and bottom, as shares of an image


def image(
    pixels: bytes,
    width: int,
    id: str,
    title: str,
    *,
    height: int,
    kept: Box | None = None,
    note: str = "",
) -> Description:
    """RGB bytes, row by row. All that lies outside `kept` is dimmed."""
    photo = {"pixels": pixels, "width": width}
    return describe("image", id=id, title=title, photo=photo, kept=kept, note=note, height=height)


def tiles(
    drawn: Picture,
    names: Sequence[str],
    *,
    across: int,
    tile_width: int,
    colouring: Literal["shared", "each", "rgb"],
    choice: str,
    chosen: int,
    height: int,
    has_axes: bool = False,
    note: str = "",
) -> Description:
    """Each row of a matrix, folded into a little picture that is `tile_width` cells wide.

    "shared" colours them all by the picture's scale, and "each" stretches every tile to its own.
    With "rgb", a row holds all its reds, then its greens and then its blues. A click sets `choice`
    to the row's place. `has_axes` numbers the rows and columns of tiles.
    """
    return describe(
        "tiles",
        id=drawn.id,
        title=drawn.title,
        picture=replace(drawn, id=""),  # the view has the id, so a screen lists it once
        names=names,
        across=across,
        tile_width=tile_width,
        colouring=colouring,
        choice=choice,
        chosen=chosen,
        has_axes=has_axes,
        note=note,
        height=height,
    )
