"""What the frame shows for a model that reads images."""

from typing import Any

from transformer.errors import InputError
from transformer.experiments.own_images import MissingImageError
from transformer.images.photographs import PHOTOGRAPHS
from transformer.scene.scene import Scene
from transformer.text import counted
from transformer.views.common.refusals import text_model_offers
from transformer.views.components import Description, button, choose, message, notice
from transformer.views.page import Page
from transformer.views.visit import Visit


def patches_of(scene: Scene) -> Description:
    """The browser draws a thumbnail with each of these labels: see assets/js/thumbnails.js."""
    config, (rows, columns) = scene.config, scene.config.patch_grid
    return {
        "pixels": scene.trace.inputs.pixels,
        "width": config.image_width,
        "side": config.patch_size,
        "columns": columns,
        "labels": scene.trace.labels[-rows * columns :],
    }


def about_patches(scene: Scene, visit: Visit) -> tuple[str, list[str]]:
    """The words at the end of the row of tokens, and the sentences of their tooltip."""
    (rows, columns), side = scene.config.patch_grid, scene.config.patch_size
    about = f"{counted(len(scene.labels), 'token')}: [CLS] and {rows * columns:,} patches."
    details = [
        f"The picture is cut into {rows} × {columns} squares of {side} × {side} pixels, called "
        "patches. The model reads each as one token, row by row. Click one to select it.",
        "[CLS], the class token, has no pixels. It gathers from the patches to stand for the "
        "whole picture.",
    ]
    # A saved file has no picker to name its model.
    return f"{scene.loaded.source.title} reads {about}" if visit.is_recording else about, details


def saved_image_notices(scene: Scene) -> list[Description]:
    """A saved file says whose picture it holds."""
    if scene.image and not scene.image.is_own:
        return [notice(f"{scene.image.title}. {scene.image.credit}.")]
    size = f"{scene.config.image_width} × {scene.config.image_height} pixels"
    whose = "its author’s own picture" if scene.image else "the picture"
    return [
        notice(
            f"This page holds a copy of {whose}, as the model read it at {size}. It has none of "
            "the picture’s metadata, such as its place, date or camera."
        )
    ]


def unreadable(error: InputError, chosen: str) -> Description:
    """The message that replaces a page when there is no picture to read."""
    is_missing = isinstance(error, MissingImageError)
    title = "The picture is not here" if is_missing else "The model cannot read this picture"
    others = {name: each.title for name, each in PHOTOGRAPHS.items() if name != chosen}
    buttons = [button(label, choose(image=name)) for name, label in others.items()]
    return message(title, str(error), *buttons)


def text_only(visit: Visit, page: Page[Any]) -> Description | None:
    """The message that replaces a page which has no meaning for images."""
    if not (page.needs_text and visit.reads_images(visit.choices)):
        return None
    why = f"{visit.source_of(visit.choices).title} reads pictures. {page.needs_text.why}"
    offers = text_model_offers(visit.models, page.needs_text.models)
    return message(f"{page.title} needs a model that reads text", why, *offers)
