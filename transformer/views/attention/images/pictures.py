"""What a patch reads, laid over the photograph, and how far each head looks."""

import torch
from torch import Tensor

from transformer.analysis import Cell, call
from transformer.analysis.derived_reach import layer_mean, patch_distances
from transformer.scene.scene import Scene
from transformer.trace import tensor_name
from transformer.trace.image import PATCHES
from transformer.views.attention.patterns import shades_of
from transformer.views.common.patches import photo_of
from transformer.views.components import Description, Picture, charts, describe, overlay, picture

HEIGHT = 522
FAN_WIDTH = 0.5  # in layers: a layer's heads are spread out, so that each dot can be clicked


def pattern_name(scene: Scene, layer: int | str) -> str:
    return f"{scene.stack}.{layer}.attn.pattern"


def busiest_patch(scene: Scene) -> int:
    """The position of the patch with the most contrast near the middle, where the subject is."""
    trace, config = scene.trace, scene.config
    contrast = trace[PATCHES].unflatten(-1, (3, -1)).std(dim=-1, correction=0).sum(dim=-1)
    remoteness = patch_distances(config).square().mean(dim=-1)
    return 1 + int((contrast / (remoteness + 1)).nan_to_num().argmax())


def pointer(scene: Scene) -> Description:
    title = "Point at a patch, and click to choose it"
    return overlay.photograph(
        photo_of(scene), "photograph", title, height=HEIGHT, chosen=scene.token
    )


def over_the_photo(scene: Scene, drawn: Picture, titled: str) -> Description:
    return overlay.by_reader(photo_of(scene), drawn, titled, height=HEIGHT)


def one_head(scene: Scene) -> Picture:
    name, title = pattern_name(scene, scene.layer), f"Head {scene.layer}.{scene.head}"
    return picture.matrix(
        scene.numbers, name, scene.head, title=title, chosen=scene.token, id="patch-reads"
    )


def rolled_out(scene: Scene) -> Picture:
    name = call("rollout", pattern_name(scene, scene.depth - 1))
    drawn = picture.matrix(scene.numbers, name, chosen=scene.token, id="rollout")
    drawn.provenance["layer"] = "all layers"
    return drawn


def last_layer(scene: Scene) -> Picture:
    name = layer_mean(scene.stack, scene.depth - 1)
    return picture.matrix(scene.numbers, name, chosen=scene.token, id="last-layer")


def thumbnails(scene: Scene) -> Description:
    """What the chosen position reads in every head. Each is on a scale of its own."""
    trace, reader = scene.trace, range(scene.token, scene.token + 1)
    layers = [trace.attention_rows(pattern_name(scene, n), reader) for n in range(scene.depth)]
    weights = torch.stack(layers)[:, :, 0, 1:]
    relative = weights / weights.amax(dim=-1, keepdim=True).clamp(min=torch.finfo().tiny)
    shades = shades_of(relative).unflatten(-1, scene.config.patch_grid)
    return describe(
        "heads",
        id="all-heads",
        name=pattern_name(scene, "*"),
        is_traced=True,
        pool="one",
        shades=shades,
        shape=shades.shape,
        chosen=[scene.layer, scene.head],
        causal=False,
        labels=[[]] * (scene.depth * scene.config.n_heads),
        photo=photo_of(scene),
        height=HEIGHT,
    )


class Distances:
    """Every head's mean attention distance, in pixels."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.names = [
            call("mean_reach", tensor_name(scene.stack, layer, "attn", "pattern"))
            for layer in range(scene.depth)
        ]
        self.values: Tensor = torch.stack([scene.numbers[name].read() for name in self.names])
        self.if_even = float(patch_distances(scene.config).mean())

    def _head_at(self, place: Tensor) -> tuple[int, int]:
        return divmod(int(place), self.scene.config.n_heads)

    @property
    def nearest(self) -> tuple[int, int]:
        return self._head_at(self.values.nan_to_num(torch.inf).argmin())

    @property
    def farthest(self) -> tuple[int, int]:
        return self._head_at(self.values.nan_to_num().argmax())

    def _dots(
        self, name: str, heads: list[tuple[int, int]], colour: str, size: int
    ) -> charts.Series:
        count = self.scene.config.n_heads
        return charts.series(
            name,
            [round(layer + FAN_WIDTH * ((head + 0.5) / count - 0.5), 3) for layer, head in heads],
            [float(self.values[head]) for head in heads],
            colour,
            [Cell(self.names[layer], (head,)) for layer, head in heads],
            mode="markers",
            marker={"size": size},
            text=[f"head {layer}.{head}" for layer, head in heads],
            hovertemplate="%{text}: %{y:.7~g} pixels<extra></extra>",
        )

    def chart(self) -> Description:
        scene = self.scene
        heads = [(n, head) for n in range(scene.depth) for head in range(scene.config.n_heads)]
        edges = [-0.5, scene.depth - 0.5]
        even = charts.series(
            "if it read all patches evenly",
            edges,
            [self.if_even] * 2,
            charts.SERIES[-1],
            line={"dash": "dash", "width": 1.5},
            **charts.NO_HOVER,
        )
        data = [
            self._dots("a head", heads, charts.ACCENT, 7),
            self._dots("the chosen head", [(scene.layer, scene.head)], charts.POSITIVE, 13),
            even,
        ]
        x = {"title": "layer", "dtick": 1 + (scene.depth - 1) // 12, "range": edges}
        y = {"title": "mean distance, in pixels", "rangemode": "tozero"}
        return charts.chart("head-distances", "How far each head looks", data, x, y, HEIGHT)
