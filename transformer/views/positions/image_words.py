"""What the Positions page says about the positions of an image's patches."""

import torch
from torch import Tensor

from transformer.scene.scene import Scene
from transformer.views.common.patches import WHAT_A_PATCH_IS, position_name
from transformer.views.common.phrases import OVERFLOWED, figure, percent
from transformer.views.components import Caption

CLEAR_LEAD = 0.15  # in cosine, of a row or a column over the other positions
CLEAR_SHARE = 0.5  # of a dimension's variance, that its rows and columns must account for
POSITION_VECTORS = (
    "The model gets its patches in one line, like words, with nothing to mark where a row ends. "
    "To each patch’s vector it adds a position vector, which depends only on the patch’s place. So "
    "these numbers are the same for every picture, and the photograph is only there to show where."
)


def _origin(scene: Scene) -> str:
    if scene.config.positions == "sinusoidal":
        return "This model’s position vectors are fixed waves, which only count along that line."
    if scene.loaded.source.is_seeded:
        return "This model is untrained, so its position vectors are still random."
    return (
        "The position vectors began as random numbers, and training changed them. If a model was "
        "trained on a finer grid, as DINOv2 was, its table is resized to this one like a picture."
    )


def _rows_and_columns(scene: Scene, cosines: Tensor) -> str:
    """`cosines` are between every two patches' positions."""
    places, (_, width) = torch.arange(len(cosines)), scene.config.patch_grid
    same_row, same_column = (at[:, None] == at for at in (places // width, places % width))
    groups = (same_row & ~same_column, same_column & ~same_row, ~same_row & ~same_column)
    if not cosines.isfinite().all():
        return OVERFLOWED
    if not all(group.any() for group in groups):
        return "The patches lie in a single line, so there are no rows and columns to compare."
    row, column, elsewhere = (round(float(cosines[group].mean()), 2) + 0.0 for group in groups)
    numbers = (
        f"two positions’ likeness averages {figure(row)} in the same row, {figure(column)} in the "
        f"same column and {figure(elsewhere)} elsewhere"
    )
    if min(row, column) < elsewhere + CLEAR_LEAD:
        return f"These position vectors do not mark out both rows and columns: {numbers}."
    if scene.config.positions == "learned" and not scene.loaded.source.is_seeded:
        return f"The model has learned that its patches lie in rows and columns: {numbers}."
    return f"These position vectors mark out rows and columns: {numbers}."


def similarity(scene: Scene, cosines: Tensor) -> Caption:
    last = position_name(scene, len(cosines))
    return Caption(
        finding=_rows_and_columns(scene, cosines),
        reading="Each place has its own vector (a list of numbers). Each small square on the left "
        "is a map for one place, in orange at the places whose vectors are like it.",
        to_try="Click a square, and see whether its row and column stand out.",
        guide=[
            WHAT_A_PATCH_IS,
            f"{POSITION_VECTORS} {_origin(scene)}",
            "Likeness is cosine similarity: 1 is the same direction, 0 is unrelated and −1 is "
            "opposite. Every map has a 1 at its own place, where a vector meets itself.",
        ],
        example="The top left square belongs to the top left patch. Its own top left cell is 1, "
        f"and its bottom right cell, the likeness to {last}, is {figure(cosines[0, -1], 2)}.",
    )


def _pattern(scene: Scene, chosen: int, values: Tensor) -> str:
    grid = values.double().view(scene.config.patch_grid)
    if not grid.isfinite().all():
        return OVERFLOWED
    if not (spread := grid.var(correction=0)):
        return f"Dimension {chosen} is the same at every position, so it tells them nothing."
    by_row, by_column = (grid.mean(dim=axis).var(correction=0) / spread for axis in (1, 0))
    shares = (
        f"the row accounts for {percent(by_row)} of how it varies, and the column for "
        f"{percent(by_column)}"
    )
    if by_row + by_column < CLEAR_SHARE:
        return f"Dimension {chosen} has no clear stripes: {shares}."
    if by_row > 3 * by_column:
        return f"Dimension {chosen} mostly says how far down a patch is: {shares}."
    if by_column > 3 * by_row:
        return f"Dimension {chosen} mostly says how far across a patch is: {shares}."
    return f"Dimension {chosen} depends both on how far down and how far across: {shares}."


def dimension(scene: Scene, chosen: int, values: Tensor) -> Caption:
    """`values` are that dimension's, at each patch's position."""
    highest, lowest = (
        position_name(scene, 1 + int(at)) for at in (values.argmax(), values.argmin())
    )
    return Caption(
        finding=_pattern(scene, chosen, values),
        reading=f"Each place has a vector: a list of {scene.config.d_model:,} numbers, called "
        "dimensions. Each little picture shows one of those numbers at all the places.",
        to_try="Click another little picture, and look for level or upright stripes.",
        guide=[
            f"{POSITION_VECTORS} {_origin(scene)}",
            "Level stripes mean that a number changes only from row to row, and upright ones only "
            "from column to column. One dimension repeats itself, so it cannot name a place. Many "
            "of them together can, as the hands of a clock name a time.",
        ],
        example=f"Dimension {chosen} is highest, at {figure(values.max())}, for {highest}. It is "
        f"lowest, at {figure(values.min())}, for {lowest}.",
    )
