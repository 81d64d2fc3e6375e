"""The Tokens page for an image: resize it, cut it into patches, normalize them and flatten each."""

from dataclasses import replace

from transformer.model.patches import PatchEmbedding, cut_into_patches, normalize_pixels
from transformer.scene.scene import Scene
from transformer.trace.entry import CHANNELS
from transformer.trace.image import NORMALIZED, PATCHES, PIXELS
from transformer.views.common.patches import photo_of, row_and_column
from transformer.views.common.shown_patch import shown_patch, why_this_patch
from transformer.views.common.source import formula_and_code
from transformer.views.components import (
    Description,
    Picture,
    Views,
    heading,
    overlay,
    picture,
    side_by_side,
    tiles,
)
from transformer.views.host import Host
from transformer.views.tokens import image_words

UPPER_HEIGHT, LOWER_HEIGHT = 325, 200
MAX_SIDE = 400  # of the original, as it is sent to the browser


def pixels_in(scene: Scene, position: int) -> tuple[range, range]:
    """The rows and the columns of the pixels of the patch at this position."""
    (row, column), size = row_and_column(scene, position), scene.config.patch_size
    return range(row * size, (row + 1) * size), range(column * size, (column + 1) * size)


def kept_part(scene: Scene, size: tuple[int, int]) -> tiles.Box | None:
    """The part of a picture of this size that is left after cropping, if that is not all of it."""
    processor = scene.loaded.model.image_processor
    width, height = resized = processor.resizing.size_for(size)
    left, top, right, bottom = processor.crop_box(resized)
    kept = (
        max(left / width, 0),
        max(top / height, 0),
        min(right / width, 1),
        min(bottom / height, 1),
    )
    return None if kept == (0, 0, 1, 1) else kept


def original(scene: Scene) -> Description | None:
    """A trace that is shown in a notebook holds only the resized pixels, so it has none."""
    if scene.image is None:
        return None
    small, (width, height) = scene.image.reduced.copy(), scene.image.size
    small.thumbnail((MAX_SIDE, MAX_SIDE))
    kept = kept_part(scene, scene.image.size)
    note = f"{width:,} × {height:,} pixels." + (" The faded part is cut off." if kept else "")
    title = "Your picture"
    return tiles.image(
        small.tobytes(), small.width, "original", title, height=UPPER_HEIGHT, kept=kept, note=note
    )


def cut_up(scene: Scene, position: int) -> Description:
    config, title = scene.config, "1. Resize it, and cut it into patches"
    note = f"{config.image_width} × {config.image_height} pixels."
    return overlay.photograph(
        photo_of(scene), "patches", title, height=UPPER_HEIGHT, chosen=position, note=note
    )


def enlarged(scene: Scene, position: int) -> Description:
    (rows, columns), whole, size = (
        pixels_in(scene, position),
        photo_of(scene),
        scene.config.patch_size,
    )
    starts = (3 * (row * whole.width + columns.start) for row in rows)
    pixels = b"".join(whole.pixels[start : start + 3 * size] for start in starts)
    note = why_this_patch(scene) or f"{size} × {size} pixels."
    title = "2. Take one patch"
    return tiles.image(pixels, size, "patch", title, height=UPPER_HEIGHT, note=note)


def normalized(scene: Scene, position: int) -> list[Picture]:
    (rows, columns), numbers = pixels_in(scene, position), scene.numbers
    scale = picture.scale_for(numbers[PATCHES].read(position - 1), "signed", bulk_share=1)
    drawn = []
    for channel, colour in enumerate(CHANNELS):
        title = f"3. Normalize its {colour}" if channel == 0 else f"… its {colour}"
        one = picture.matrix(numbers, NORMALIZED, channel, rows=rows, columns=columns, title=title)
        drawn.append(replace(one, scale=scale, shape="", id=f"normalized-{colour}"))
    return drawn


def flattened(scene: Scene, position: int) -> Picture:
    title = "4. Flatten it into one list: first the reds, then the greens, then the blues"
    return picture.vector(scene.numbers, PATCHES, position - 1, title=title, id="flattened")


def draw(scene: Scene, host: Host) -> Views:
    position = shown_patch(scene)
    rows, columns = pixels_in(scene, position)
    is_cropped = bool(scene.image and kept_part(scene, scene.image.size))
    yield heading(image_words.steps(scene, is_cropped, (rows[0], columns[0])), tabs={})
    whole = [each for each in (original(scene), cut_up(scene, position)) if each]
    yield side_by_side(len(whole) + 1, *whole, enlarged(scene, position))
    yield side_by_side(
        2,
        picture.row(*normalized(scene, position), height=LOWER_HEIGHT),
        picture.row(flattened(scene, position), height=LOWER_HEIGHT),
    )
    steps = (PatchEmbedding.forward, normalize_pixels, cut_into_patches)
    yield formula_and_code(scene, host, [PIXELS, NORMALIZED, PATCHES], *steps)
