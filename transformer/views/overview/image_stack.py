"""The first screen for an image: its patches, what each layer takes from them, and the label."""

import torch
from torch import Tensor

from transformer.analysis import call
from transformer.analysis.route import attention_shares
from transformer.scene.scene import Scene
from transformer.trace import Entry
from transformer.views.common.patches import CLASS_TOKEN, photo_of
from transformer.views.components import Description, Picture, describe, picture
from transformer.views.investigate.lens import guesses
from transformer.views.menu import link_to
from transformer.views.overview.candidates import prediction


def _attentions(scene: Scene) -> list[Entry]:
    return scene.trace.select(stack=scene.stack, sublayer="attn", step="out")


def route_shares(scene: Scene) -> Tensor:
    """[layer, position]: the share of the class token's new vector that each position brings."""
    trace = scene.trace

    @torch.no_grad()
    def find(_: object) -> Tensor:
        by_head = [attention_shares(trace, each, [CLASS_TOKEN])[0] for each in _attentions(scene)]
        return torch.stack(by_head).sum(dim=1)

    return scene.loaded.compute(("route into the class token", trace.inputs), find)


def _pane(attention: Entry, shares: Tensor) -> Picture:
    return Picture(
        f"What the class token takes from each position in layer {attention.layer}",
        "",
        "attention",
        shares[None],
        picture.Side("", 1, [0]),
        picture.Side("position", len(shares), range(len(shares))),
        picture.scale_for(shares, "probability"),
        call("route", attention.name),
        [CLASS_TOKEN, "column"],
    )


def diagram(scene: Scene, shares: Tensor, edge_count: int) -> Description:
    return describe(
        "image_layers",
        id="all-layers",
        photo=photo_of(scene),
        shares=[*map(_pane, _attentions(scene), shares)],
        edges=edge_count,
        guesses=guesses(scene) if scene.config.predicts else [],
        prediction=prediction(scene),
        links={path: link_to(path) for path in ("tokens", "architecture", "investigate")},
    )
