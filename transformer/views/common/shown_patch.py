"""The patch that a page about pixels shows, even while the class token is the chosen position."""

import torch

from transformer.scene.scene import Scene
from transformer.scene.selection import Suggestion
from transformer.trace.image import PATCHES
from transformer.views.common.patches import CLASS_TOKEN


def busiest_patch(scene: Scene) -> int:
    """The position of the patch with the most contrast in it."""
    by_colour = scene.trace[PATCHES].unflatten(1, (3, -1))
    return 1 + int(torch.std(by_colour, dim=-1, correction=0).sum(dim=-1).nan_to_num().argmax())


def shown_patch(scene: Scene) -> int:
    """A position. Tensors that have no row for the class token hold it one row earlier."""
    return busiest_patch(scene) if scene.token == CLASS_TOKEN else scene.token


def why_this_patch(scene: Scene) -> str:
    """A note for under its picture, if that is not of the chosen position."""
    return "The class token has no pixels, so this is shown." if scene.token == CLASS_TOKEN else ""


def suggest_patch(scene: Scene) -> Suggestion:
    return Suggestion({scene.stack: busiest_patch(scene)})
