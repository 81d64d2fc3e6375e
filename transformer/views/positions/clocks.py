"""Rotary positions as clocks, whose two hands are one pair of numbers from a query and a key."""

import cmath
import math
from typing import NamedTuple

from transformer.analysis.derived_attention import turned_everywhere
from transformer.scene.scene import Scene
from transformer.trace.catalogue import unturned_step
from transformer.views.common.phrases import figure
from transformer.views.components import Description, Picture, Views, charts, side_by_side, tables
from transformer.views.components.provenance import stamped
from transformer.views.positions.pictures import of_chosen_head

HEIGHT = 465
ARC_STEPS = 24
LAST = 2000  # in a legend, where Plotly ranks the rest at 1000
FACE = 1.3  # how far the axes reach, in lengths of the longer hand


class Hands(NamedTuple):
    """A pair of numbers is a point in the plane, which is held as one complex number."""

    query: complex
    key: complex

    @property
    def angle(self) -> float:
        """From the key to the query, the shorter way round."""
        return cmath.phase(self.query * self.key.conjugate())

    @property
    def degrees(self) -> str:
        return f"{abs(math.degrees(self.angle)):.0f}°"


def hands_at(scene: Scene, pair: int, query_at: int, key_at: int) -> Hands:
    config = scene.config

    def hand(letter: str, head: int, position: int) -> complex:
        name = scene.name("attn", unturned_step(config, letter))
        vector = scene.numbers[name].read(head, scene.token)
        turned = turned_everywhere(vector, position + 1, config)[position]
        return complex(float(turned[pair]), float(turned[pair + config.d_rotary // 2]))

    return Hands(hand("q", scene.head, query_at), hand("k", scene.kv_head, key_at))


def _wedge(hands: Hands) -> charts.Series:
    """The angle between the hands, shaded, with its size in the legend."""
    radius, start = 0.7 * min(map(abs, hands)), cmath.phase(hands.key)
    turns = (start + hands.angle * step / ARC_STEPS for step in range(ARC_STEPS + 1))
    points = [0j, *(cmath.rect(radius, turn) for turn in turns), 0j]
    x, y = [point.real for point in points], [point.imag for point in points]
    name = f"the angle between them: <b>{hands.degrees}</b>"
    wedge = charts.series(name, x, y, charts.ACCENT, fill="toself", line={"width": 1})
    return wedge | {"legendrank": LAST} | charts.NO_HOVER | charts.NOT_SAVED


def _clock(scene: Scene, id: str, pair: int, query_at: int, key_at: int) -> Description:
    hands = hands_at(scene, pair, query_at, key_at)
    meanings = (
        (f"query at {query_at} (what it looks for)", charts.QUERY),
        (f"key at {key_at} (what it offers)", charts.KEY),
    )
    data = [
        charts.series(
            meaning,
            [0, tip.real],
            [0, tip.imag],
            colour,
            mode="lines+markers",
            line={"width": 4},
            marker={"size": [0, 13], "opacity": 1},
        )
        for tip, (meaning, colour) in zip(hands, meanings, strict=True)
    ]
    reach = FACE * max(map(abs, hands))
    face = {"range": [-reach, reach], "constrain": "domain"} if 0 < reach < math.inf else {}
    across = {"title": f"dimension {pair}", **face}
    up = {"title": f"dimension {pair + scene.config.d_rotary // 2}", "scaleanchor": "x", **face}
    title = f"Turned to positions {key_at} and {query_at}"
    chart = charts.chart(id, title, [_wedge(hands), *data], across, up, HEIGHT)
    return stamped(chart, of_chosen_head(scene))


def _from_hands_to_score(hands: Hands, pair: int, score: float) -> str:
    own = (hands.query * hands.key.conjugate()).real
    lengths = " × ".join(figure(abs(hand)) for hand in hands)
    return (
        f"Each hand is two of a vector’s numbers (pair {pair}). The pair’s score is length × "
        f"length × the cosine of the angle: {lengths} × cos {hands.degrees} = {figure(own)}. "
        f"The other numbers add {figure(score - own)}, which makes {figure(score)}, the framed "
        "score."
    )


def clocks(scene: Scene, pair: int, scores: Picture) -> Views:
    """A clock for each of the two framed scores, and the sum that leads to them."""
    first, later = scores.framed
    yield side_by_side(2, _clock(scene, "dial", pair, *first), _clock(scene, "later", pair, *later))
    hands = hands_at(scene, pair, *first)
    yield tables.note(_from_hands_to_score(hands, pair, float(scores.values[first])))
