"""Tokens as vectors."""

from typing import NamedTuple

import torch

from transformer.analysis import Cell
from transformer.analysis.derived_vectors import plane_of
from transformer.analysis.explain.working import joined_by
from transformer.scene.scene import MAX_ROWS, Scene
from transformer.views.common.selected import token_rows
from transformer.views.components import Description, Picture, Views, charts, picture
from transformer.views.components.controls import slider
from transformer.views.components.label_places import Scatter
from transformer.views.components.shared_scales import share_scale
from transformer.views.embeddings.choices import EmbeddingChoices

SUM_DIMENSIONS = 24
MAX_ON_MAP = 48


def token_vectors(scene: Scene) -> str:
    return f"{scene.stack}.embed.token"


def parts_and_sum(scene: Scene) -> list[str]:
    total = f"{scene.stack}.embed.sum" if scene.config.embed_norm else f"{scene.stack}.0.resid_pre"
    return [*scene.trace.entry(total).inputs, total]


def vectors(scene: Scene) -> Views:
    name, title = token_vectors(scene), "Each token’s vector (its embedding)"
    yield picture.row(token_rows(scene, name, title=title, id="token-vectors"), height=385)
    title = f"The vector of {scene.token_name}, with a bar for each number"
    yield picture.row(
        picture.vector(scene.numbers, name, scene.token, title=title, id="chosen-vector"),
        height=140,
    )


def first_dimension(scene: Scene, choices: EmbeddingChoices) -> int:
    return min(choices.dimension, max(scene.config.d_model - SUM_DIMENSIONS, 0))


def dimension_control(scene: Scene, choices: EmbeddingChoices) -> Description:
    last = max(scene.config.d_model - SUM_DIMENSIONS, 0)
    return slider(
        "First column", "dimension", first_dimension(scene, choices), last, of=EmbeddingChoices
    )


def addition(scene: Scene, choices: EmbeddingChoices, max_rows: int = MAX_ROWS) -> Description:
    first = first_dimension(scene, choices)
    columns = range(first, min(first + SUM_DIMENSIONS, scene.config.d_model))
    *parts, total = (
        token_rows(scene, name, max_rows=max_rows, columns=columns) for name in parts_and_sum(scene)
    )
    total.title, total.id = "Input to the model", "sum"
    for part in parts:
        part.id = f"{scene.trace.entry(part.name).step}-vectors"
        if part.id == "position-vectors":  # these rows are the same whatever the words are
            part.rows.title, part.rows.labels = "position", [*map(str, part.rows.places)]
    for drawn in (*parts, total):
        drawn.scale = picture.scale_for(drawn.values, "signed", bulk_share=0.95)
    share_scale(*parts, total)
    return picture.row(*joined_by("+", parts), "=", total, height=525)


def similarity(scene: Scene, size: int = MAX_ROWS) -> Picture:
    name, near = f"cosine({len(scene.labels)},{token_vectors(scene)})", scene.window(size)
    title = "How alike the tokens are (cosine similarity)"
    similarity = token_rows(scene, name, max_rows=size, columns=near, title=title, id="similarity")
    similarity.scale = picture.Scale("signed", 1, 1)
    return similarity


class Pair(NamedTuple):
    first: int
    second: int
    cosine: float


def most_alike(scene: Scene, cosines: Picture) -> Pair | None:
    """The positions of the two different tokens that are most alike, if there are two."""
    places = cosines.rows.places
    ids = torch.tensor(scene.trace.ids_of(scene.stack)[places[0] : places[-1] + 1])
    is_same = ids[:, None] == ids
    if is_same.all():
        return None
    values = cosines.values.masked_fill(is_same, -torch.inf)
    first, second = sorted(divmod(int(values.argmax()), len(places)))
    return Pair(places[first], places[second], float(values.max()))


def on_the_map(scene: Scene) -> list[int]:
    """The chosen position first. Equal tokens have equal vectors, so each is drawn once."""
    ids = scene.trace.ids_of(scene.stack)
    others = {ids[at]: at for at in scene.window(MAX_ON_MAP) if ids[at] != ids[scene.token]}
    return [scene.token, *others.values()]


def flat_map(scene: Scene, alike: Pair | None) -> Description:
    name, ids = f"projection({token_vectors(scene)})", scene.trace.ids_of(scene.stack)
    points, shares = scene.numbers[name].read(), plane_of(scene.numbers, token_vectors(scene))[2]
    drawn = on_the_map(scene)
    scatter = Scatter(points[drawn], [scene.labels[at] for at in drawn])

    def dots(title: str, which: slice, colour: str) -> charts.Series:
        cells = [Cell(name, (at, 0)) for at in drawn[which]]
        hover = "%{hovertext}: %{x:.7~g}, %{y:.7~g}<extra></extra>"
        return scatter.dots(
            title, which, colour, cells=cells, marker={"size": 11}, hovertemplate=hover
        )

    x, y = (
        f"{which} direction (shows {share:.0%} of how the tokens differ)"
        for which, share in zip(("first", "second"), shares.tolist(), strict=True)
    )
    title = "The tokens’ vectors, flattened onto a map"
    if len(ids) > MAX_ON_MAP:
        title += f" (the {MAX_ON_MAP} tokens around the chosen one)"
    if None in scatter.sides:
        title += ". Point at a dot that has no label"
    data = [
        dots("other tokens", slice(1, None), charts.ACCENT),
        dots("chosen token", slice(1), charts.POSITIVE),
    ]
    lines = []
    if alike and points.isfinite().all():
        (x0, y0), (x1, y1) = points[[alike.first, alike.second]].tolist()
        look = {"layer": "below", "line": {"color": charts.ACCENT, "width": 2, "dash": "dot"}}
        lines.append({"type": "line", "x0": x0, "y0": y0, "x1": x1, "y1": y1, **look})
    return charts.chart("map", title, data, x, y, 525, showlegend=False, shapes=lines)
