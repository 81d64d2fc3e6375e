"""The route of information on the first screen: its edges and its feed-forward steps."""

from typing import NamedTuple

from transformer.analysis import Cell, call
from transformer.analysis.route import (
    Edge,
    Step,
    key_stack,
    large_feed_forward_steps,
    strongest_edges,
)
from transformer.scene.scene import Scene
from transformer.scene.selection import token_choice
from transformer.text import quoted, visible
from transformer.views.common.links import link_into
from transformer.views.common.selected import batched_figure
from transformer.views.components import Description
from transformer.views.host import Host
from transformer.views.menu import link_to
from transformer.work.scheduler import SCHEDULER

QUICK_TOKENS = 32  # up to here, a route takes less time than a pass
PAUSE_MS = 600
NAMED_HEADS = 3


class Route(NamedTuple):
    edges: list[Edge]
    steps: list[Step]


def found(scene: Scene, count: int, host: Host) -> Route | None:
    """None while the visitor types, if the route would hold up their keys or anyone else's."""
    trace, position = scene.trace, scene.predicted_at
    if not trace.final_vectors[position].isfinite().all():
        return Route([], [])
    is_quick = max(len(trace.ids), len(trace.target_ids)) <= QUICK_TOKENS
    if host.is_typing and (SCHEDULER.has_queue or not is_quick):
        host.ask_again(PAUSE_MS)
        return None

    def find() -> Route:
        edges = strongest_edges(trace, position, count)
        return Route(edges, large_feed_forward_steps(trace, position, edges)[: count // 3])

    key = ("route", trace.inputs, position, count)
    # A long text's route goes to the device's thread, where it can pause for other visitors.
    return (
        scene.loaded.remember(key, find)
        if is_quick
        else scene.loaded.compute(key, lambda _: find())
    )


def is_resting_place(scene: Scene, stack: str, position: int) -> bool:
    """Whether trained heads put their spare attention here, whatever the text is about.

    They do so on a decoder's first token, and on the markers that open and close a text.
    """
    if scene.loaded.source.is_seeded:
        return False
    ids, vocabulary = scene.trace.ids_of(stack), scene.vocabulary
    is_marker = ids[position] in vocabulary.special_ids and ids[position] != vocabulary.mask_id
    if position == 0:
        return is_marker or scene.config.is_causal(stack)
    return is_marker and position == len(ids) - 1


def is_from_resting_place(scene: Scene, edge: Edge) -> bool:
    return is_resting_place(scene, key_stack(scene.trace, edge.attention), edge.key)


def _token(scene: Scene, stack: str, position: int) -> Description:
    label = scene.trace.labels_of(stack)[position]
    return {"stack": stack, "position": position, "label": visible(label), "name": quoted(label)}


def _edge(scene: Scene, edge: Edge) -> Description:
    attention = edge.attention
    ranked = sorted(enumerate(edge.by_head), key=lambda pair: -pair[1])[:NAMED_HEADS]
    part = "cross" if attention.sublayer == "cross" else attention.stack
    cell = Cell(call("route", attention.name), (edge.query, edge.key))
    reader = token_choice(attention.stack, edge.query)
    place = {"layer": attention.layer, "head": ranked[0][0], **reader}
    return {
        "layer": attention.layer,
        "source": _token(scene, key_stack(scene.trace, attention), edge.key),
        "reader": _token(scene, attention.stack, edge.query),
        "share": batched_figure(scene, edge.share, cell),
        "is_idle": is_from_resting_place(scene, edge),
        "heads": [
            {"name": f"{attention.layer}.{head}", "share": share} for head, share in ranked if share
        ],
        "link": link_into(scene, "attention", part, pool="one", **place),
    }


def _step(scene: Scene, step: Step) -> Description:
    output = step.output
    place = {"layer": output.layer, **token_choice(output.stack, step.token)}
    cell = Cell(call("route", output.name), (step.token,))
    return {
        "layer": output.layer,
        "token": _token(scene, output.stack, step.token),
        "share": batched_figure(scene, step.share, cell),
        "link": link_into(scene, "feed-forward", output.stack, **place),
    }


def described(scene: Scene, route: Route | None) -> Description:
    edges, steps = route or ([], [])
    return {
        "end": _token(scene, scene.config.last_stack, scene.predicted_at),
        "edges": [_edge(scene, edge) for edge in edges],
        "steps": [_step(scene, step) for step in steps],
        "ablation": link_to("investigate", view="ablation"),
    }
