"""What a page calls to show descriptions. assets/js/frame.js lays them out."""

from collections.abc import Iterable, Sequence

from transformer.ui.bridge.layout import Alignment, add, columns
from transformer.views.components.description import Description

Shown = Description | Iterable["Shown"] | None


def show(*views: Shown) -> None:
    """Here, one under another."""
    for view in views:
        if isinstance(view, dict):
            add(view)
        elif view is not None:
            for each in view:
                show(each)


def side_by_side(
    widths: int | Sequence[int], *sides: Shown, vertical_alignment: Alignment = "top"
) -> None:
    for place, views in zip(columns(widths, vertical_alignment), sides, strict=True):
        with place:
            show(views)
