"""The route of information, told in one sentence."""

from collections.abc import Iterator, Sequence

from transformer.analysis.route import MIN_SHARE, Edge, key_stack
from transformer.scene.scene import Scene
from transformer.text import quoted
from transformer.views.common.phrases import listing
from transformer.views.overview.route import Route, is_from_resting_place

STAGES = 3  # the sentence tells of one edge in each third of the layers
WAITING = "The route of information is drawn as soon as you stop typing."


def main_edges(scene: Scene, edges: Sequence[Edge]) -> list[Edge]:
    """Early, midway and late: the largest edge into the predicting token from a new source.

    The very largest is always among them. After it the late layers choose first, as they are
    nearest to the answer. An edge from a resting place is told only if there is no other.
    """
    stack = scene.config.last_stack
    direct = [e for e in edges if (e.attention.stack, e.query) == (stack, scene.predicted_at)]
    direct = [edge for edge in direct if not is_from_resting_place(scene, edge)] or direct

    def stage(edge: Edge) -> int:
        return (edge.attention.layer or 0) * STAGES // scene.config.stacks[stack]

    largest = max(direct, key=lambda edge: edge.share)
    by_stage: dict[int, Edge] = {}
    for edge in [largest, *sorted(direct, key=lambda edge: (-stage(edge), -edge.share))]:
        told = {(each.attention.sublayer, each.key) for each in by_stage.values()}
        if (edge.attention.sublayer, edge.key) not in told:
            by_stage.setdefault(stage(edge), edge)
    return sorted(by_stage.values(), key=stage)


def _reader(scene: Scene) -> str:
    return quoted(scene.trace.labels_of(scene.config.last_stack)[scene.predicted_at])


def source_of(scene: Scene, edge: Edge) -> str:
    source = quoted(scene.trace.labels_of(key_stack(scene.trace, edge.attention))[edge.key])
    if edge.attention.sublayer == "cross":
        return f"your {source}"
    return f"another {source}" if source == _reader(scene) else source


def _why_no_edge(scene: Scene) -> str:
    trace, reader = scene.trace, _reader(scene)
    is_causal = scene.config.is_causal(scene.config.last_stack)
    if len(trace.ids) == 1 and not trace.target_ids:
        return f"{reader} has no other token to take information from. Type a few more words."
    if scene.predicted_at == 0 and is_causal and not trace.target_ids:
        return f"{reader} has no earlier token to take information from. Click a later one."
    return f"Nothing stands out: no layer brings {reader} even {MIN_SHARE:.0%} from another token."


def _tellings(scene: Scene, edges: list[Edge], settled: tuple[int, str] | None) -> Iterator[str]:
    """The whole story, and then shorter ones that begin later."""
    opening = "Inside" if scene.config.predicts else "On its way through the layers"
    is_decisive = settled and settled[0] == edges[-1].attention.layer
    ending = f", where the guess becomes {settled[1]}" if settled and is_decisive else ""
    for first in range(len(edges)):
        parts = [
            f"{edge.share:.0%}{'' if at else ' of its information'} from {source_of(scene, edge)} "
            f"in layer {edge.attention.layer}"
            for at, edge in enumerate(edges[first:])
        ]
        yield f"{opening}, {_reader(scene)} gets {listing(parts)}{ending}."


def story(scene: Scene, route: Route | None, settled: tuple[int, str] | None, room: int) -> str:
    """Such as: Inside, “to” gets 10% of its information from “drink” in layer 4 and…

    `settled` is the layer from which the answer stays the best guess, and that answer's name.
    The sentence keeps within `room` characters if it can.
    """
    if route is None:
        return WAITING
    if not route.edges:
        return _why_no_edge(scene)
    *longer, shortest = _tellings(scene, main_edges(scene, route.edges), settled)
    return next((telling for telling in longer if len(telling) <= room), shortest)
