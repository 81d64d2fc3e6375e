"""From an image of any size to the pixels that a model reads, and a label for each position.

The steps are those of Hugging Face's Pillow image processors: resize, then crop the centre. The
model itself does the rest, so that a trace shows it: see model/patches.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

from transformer.errors import InputError
from transformer.images.reading import MAX_PIXELS, ImageSource, read_image
from transformer.model import Config
from transformer.text import Vocabulary
from transformer.text.labels import Name
from transformer.trace.inputs import Inputs, image_inputs

CLASS_TOKEN = "[CLS]"
Size = tuple[int, int]  # width and height, in Pillow's order


@dataclass(frozen=True)
class Resizing:
    """With neither `size` nor `shortest_edge`, an image is only cropped."""

    size: Size | None = None  # stretch it to this, whatever its shape
    shortest_edge: int | None = None  # or keep its shape, and bring its shorter side to this
    resample: int = Image.Resampling.BILINEAR

    def size_for(self, original: Size) -> Size:
        if self.shortest_edge is None:
            return self.size or original
        (width, height), short = original, self.shortest_edge
        long = int(short * max(original) / min(original))
        return (short, long) if width <= height else (long, short)


class ImageProcessor(Vocabulary):
    """What a tokenizer is to a text model. The class token comes first, and then the patches."""

    special_ids = frozenset({0})

    def __init__(self, config: Config, resizing: Resizing | None = None) -> None:
        self.config, self.size = config, config.context
        self.input_size: Size = (config.image_width, config.image_height)
        self.resizing = resizing or Resizing(self.input_size)

    def piece(self, token: int) -> bytes:
        if token == 0:
            return CLASS_TOKEN.encode()
        row, column = divmod(token - 1, self.config.patch_grid[1])
        return f"row {row}, column {column}".encode()

    def labels(self, ids: Sequence[int]) -> list[str]:
        return [Name(self.token_bytes(token).decode()) for token in ids]

    def crop_box(self, resized: Size) -> tuple[int, int, int, int]:
        """The left, top, right and bottom of the part that is kept. Outside the image is black."""
        (width, height), (full_width, full_height) = self.input_size, resized
        left, top = (full_width - width) // 2, (full_height - height) // 2
        return left, top, left + width, top + height

    def prepare(self, image: Image.Image) -> Image.Image:
        """An RGB image, as the model sees it."""
        width, height = size = self.resizing.size_for(image.size)
        if width * height > MAX_PIXELS:
            raise InputError(
                f"This picture of {image.width:,} × {image.height:,} pixels is too long and thin "
                "for this model. Crop it to something nearer a square."
            )
        return image.resize(size, self.resizing.resample).crop(self.crop_box(size))

    def inputs(self, source: ImageSource) -> Inputs:
        """From a path, a file's bytes or a Pillow image."""
        return image_inputs(self.config, self.prepare(read_image(source)).tobytes())

    def image_of(self, inputs: Inputs) -> Image.Image:
        """The prepared image that these inputs hold."""
        return Image.frombytes("RGB", self.input_size, inputs.pixels)
