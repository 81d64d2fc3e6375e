"""The gradient, followed all the way back to an image's pixels."""

from transformer.analysis import call, grad_of
from transformer.scene.scene import Scene
from transformer.trace.image import NORMALIZED, PATCHES
from transformer.views.common.patches import photo_of
from transformer.views.components import Description, overlay, picture, side_by_side

BY_COLOUR = grad_of(NORMALIZED)
BY_PIXEL, BY_PATCH = call("pixel_size", BY_COLOUR), call("length", grad_of(PATCHES))


def over_the_picture(scene: Scene, height: int) -> Description:
    numbers, photo = scene.numbers, photo_of(scene)
    by_pixel = picture.matrix(
        numbers,
        BY_PIXEL,
        rows=range(photo.rows * photo.patch),  # a pixel that fills no patch is never read
        columns=range(photo.columns * photo.patch),
        title="The gradient’s size at each pixel",
        id="pixel-gradient",
    )
    title = "The same, for each whole patch"
    by_patch = overlay.per_patch(
        numbers, BY_PATCH, overlay.EACH_PATCH, title=title, id="patch-gradient"
    )
    by_patch.role = by_pixel.role
    return side_by_side(
        3,
        overlay.photograph(photo, "photograph", "The picture", height=height),
        overlay.on_pixels(photo, by_pixel, height=height),
        overlay.on_patches(photo, by_patch, height=height),
    )
