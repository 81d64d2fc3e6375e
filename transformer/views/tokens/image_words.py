"""What the Tokens page says about an image."""

from transformer.scene.scene import Scene
from transformer.text import counted
from transformer.trace.image import NORMALIZED, PIXELS
from transformer.views.common.patches import WHAT_A_PATCH_IS
from transformer.views.common.phrases import figure
from transformer.views.components import Caption


def _resizing(scene: Scene, is_cropped: bool) -> str:
    config = scene.config
    own = config.image_width, config.image_height
    if scene.image is None or (scene.image.size == own and not is_cropped):
        return f"The picture of {own[0]} × {own[1]} pixels is"
    width, height = scene.image.size
    how = "resized and cropped" if is_cropped else "resized"
    return f"Your picture of {width:,} × {height:,} pixels is {how} to {own[0]} × {own[1]}, and"


def steps(scene: Scene, is_cropped: bool, corner: tuple[int, int]) -> Caption:
    """`corner` is the row and the column of the first pixel of the patch on show."""
    config, size = scene.config, scene.config.patch_size
    red, result = (scene.trace[name][0, corner[0], corner[1]] for name in (PIXELS, NORMALIZED))
    constants = (1 / config.pixel_scale, config.pixel_mean[0], config.pixel_std[0])
    divisor, mean, std = map(figure, constants)
    return Caption(
        finding=f"{_resizing(scene, is_cropped)} cut into {config.context - 1:,} squares called "
        f"patches. Each becomes a list of {config.d_patch:,} numbers, and takes the place of a "
        "word.",
        reading="A pixel is three numbers, for red, green and blue. Normalizing brings them "
        "near zero, with dark in teal and bright in orange. The class token is one extra token "
        "with no pixels, which collects the answer.",
        to_try="Click a dark patch in step 1, then a bright one, and watch the bars.",
        guide=[
            WHAT_A_PATCH_IS,
            "A model reads pictures of just one size, so every picture is resized first. Some "
            "models stretch it to fit, and others keep its shape and cut off the edges. Whatever "
            "is lost here, the model never sees.",
            f"A patch has {size} × {counted(size, 'pixel')}, with three colours each, which makes "
            f"{config.d_patch:,} numbers. Unlike a word, a patch has no id and is in no "
            "vocabulary. The Embeddings page shows how its numbers become a vector.",
        ],
        example=f"This patch’s top left pixel has a red of {figure(red)}, out of 255. The model "
        f"divides that by {divisor}, subtracts {mean} and divides by {std}, which gives "
        f"{figure(result)}. That is the first number in the flattened list.",
    )
