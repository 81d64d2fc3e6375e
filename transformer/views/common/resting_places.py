"""The few patches on which the attention of a whole picture comes to rest."""

import torch

from transformer.analysis.heads import patterns
from transformer.scene.scene import Scene

READ_BY_ALL = 4  # a token is read by nearly all if it typically gets this many even shares


def resting_places(scene: Scene) -> list[int]:
    """The patches, counted from 0, that nearly all tokens read in more than one layer."""

    def find() -> list[int]:
        by_layer = [each.mean(dim=(0, 1)) for each in patterns(scene.trace, scene.stack, "attn")]
        is_favoured = torch.stack(by_layer)[:, 1:] * len(scene.labels) >= READ_BY_ALL
        return (is_favoured.sum(dim=0) > 1).nonzero().flatten().tolist()

    return scene.trace.remember("resting places", find)
