"""A scene's image, and its positions as they read in a sentence."""

from transformer.scene.scene import Scene
from transformer.views.components.overlay import Photo

CLASS_TOKEN = 0  # its position
WHAT_A_PATCH_IS = (
    "The picture is cut into small squares called patches, and each becomes a vector: a list of "
    "numbers. The model treats these as a text model treats words, so they are also called tokens. "
    "One more, the class token, has no pixels. It gathers from the patches, and comes to stand for "
    "the whole picture."
)


def photo_of(scene: Scene) -> Photo:
    config = scene.config
    rows, columns = config.patch_grid
    return Photo(scene.trace.inputs.pixels, config.image_width, rows, columns, config.patch_size)


def row_and_column(scene: Scene, position: int) -> tuple[int, int]:
    return divmod(position - 1, scene.config.patch_grid[1])


def position_name(scene: Scene, position: int) -> str:
    """Such as "the patch in row 3, column 5". assets/js/overlay/photo.js names them alike."""
    if position == CLASS_TOKEN:
        return "the class token"
    row, column = row_and_column(scene, position)
    return f"the patch in row {row}, column {column}"


def capitalized(words: str) -> str:
    return words[0].upper() + words[1:]
