"""Pictures that are compared share a scale, but only while each of them can be read on it.

One that would look flat keeps a scale of its own, and the step that leads to it says the factor.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from torch import Tensor

from transformer.views.components.picture import Picture

MIN_SHARE = 0.25  # of a shared scale, that each picture's own scale must cover
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Extent:
    """The two ends of a scale. On a log scale, they are powers of ten."""

    low: float
    high: float
    is_log: bool = False

    @classmethod
    def of(cls, values: Tensor, is_log: bool = False) -> "Extent":
        """From the lowest to the highest of the values that can be drawn."""
        values = values.double().log10() if is_log else values
        finite = values[values.isfinite()].tolist()
        return cls(min(finite, default=0.0), max(finite, default=0.0), is_log)

    @property
    def span(self) -> float:
        return self.high - self.low

    def factor_from(self, earlier: "Extent") -> float:
        """How many times as large this scale is. Log scales compare the end that moved further."""
        if self.is_log:
            return 10.0 ** max(self.high - earlier.high, self.low - earlier.low, key=abs)
        return self.span / earlier.span


def covering(extents: Sequence[Extent]) -> Extent:
    low, high = min(each.low for each in extents), max(each.high for each in extents)
    return replace(extents[0], low=low, high=high)


def can_share(extents: Sequence[Extent]) -> bool:
    """Numbers that are all the same have no span, and are rightly flat on any scale."""
    whole = covering(extents).span
    return all(each.span >= MIN_SHARE * whole for each in extents if each.span)


def shared(extents: Sequence[Extent]) -> list[Extent]:
    """The scale to draw each one on. Each joins the first group that all can still be read in."""
    groups: list[list[Extent]] = []
    group_of = []
    for extent in extents:
        group = next((group for group in groups if can_share([*group, extent])), [])
        if not group:
            groups.append(group)
        group.append(extent)
        group_of.append(group)
    return [covering(group) for group in group_of]


def _times(factor: float) -> str:
    """A factor of at least 1, to two digits."""
    if factor < 1e5:
        return f"{float(f'{factor:.2g}'):,g}"
    return f"10{str(round(math.log10(factor))).translate(SUPERSCRIPTS)}"


def step_between(earlier: Extent, later: Extent) -> dict[str, str] | None:
    """What to say where the scale changes: as a sentence, and briefly for a narrow place."""
    if earlier == later or not (earlier.span and later.span):
        return None
    factor = later.factor_from(earlier)
    times = _times(max(factor, 1 / factor))
    if times == "1":
        return {
            "brief": "moved",
            "sentence": "This scale is as wide as the last, but starts elsewhere.",
        }
    sign, size, way = ("×", "larger", "out") if factor > 1 else ("÷", "smaller", "in")
    sentence = f"These are {size} numbers, zoomed {way} {times} times."
    if later.is_log:  # such a scale is not magnified: one of its ends has moved
        sentence = f"This scale goes {times} times {'higher' if factor > 1 else 'lower'}."
    return {"brief": f"{sign} {times}", "sentence": sentence}


def _extent_of(picture: Picture) -> Extent:
    scale = picture.scale
    if scale.minimum is not None:
        return Extent(scale.minimum, scale.limit)
    limit = scale.limit if scale.largest else 0.0
    return Extent(-limit if scale.range == "signed" else 0.0, limit)


def share_scale(*pictures: Picture) -> None:
    """Give pictures one scale where they can share it, so that equal marks mean equal numbers."""
    extents = shared([*map(_extent_of, pictures)])
    for picture, extent in zip(pictures, extents, strict=True):
        if not extent.span:
            continue
        has_minimum = picture.scale.minimum is not None or picture.style == "bars"
        minimum = extent.low if has_minimum else None
        picture.scale = replace(picture.scale, limit=extent.high, minimum=minimum)
    for picture, (earlier, later) in zip(pictures[1:], pairwise(extents), strict=True):
        picture.rescaled = step_between(earlier, later)
