"""The picture that an image model reads: a bundled photograph, or one that the visitor has sent.

Pillow is imported only when a picture is first read, so a text model never waits for it.
"""

import io
import re
from collections.abc import Hashable
from functools import cache
from typing import TYPE_CHECKING

from transformer.images.photographs import DEFAULT_PHOTOGRAPH, PHOTOGRAPHS
from transformer.trace.inputs import Inputs, image_inputs

if TYPE_CHECKING:
    from PIL.Image import Image

    from transformer.images.preprocessing import ImageProcessor

REDUCED_SIDE, THUMBNAIL_SIDE = 640, 96  # in pixels
BYTES_PER_PIXEL = 4  # as Pillow holds an RGB image


def is_own(name: str) -> bool:
    """Whether this names a visitor's picture. Their browser makes the name up at random."""
    return bool(re.fullmatch("own-[0-9a-f]{12}", name))


def name_as_read(name: str) -> str:
    return name if name in PHOTOGRAPHS or is_own(name) else DEFAULT_PHOTOGRAPH


class PromptImage:
    """A picture before any model has resized it. Raises InputError if the file holds none."""

    def __init__(self, name: str, title: str, file: bytes, credit: str = "") -> None:
        from transformer.images.reading import read_image

        self.name, self.title, self.credit = name, title, credit
        self._file, whole = file, read_image(file)
        self.size = whole.size  # its width and height, once it is upright
        self.reduced = _within(whole, REDUCED_SIDE)  # to draw. No model reads this copy
        _within(self.reduced, THUMBNAIL_SIDE).save(thumbnail := io.BytesIO(), "JPEG", quality=85)
        self.thumbnail = thumbnail.getvalue()
        # All of a phone's pixels take ten times the room of its file, so they serve only once.
        self._whole: Image | None = whole
        self._pixels: dict[Hashable, bytes] = {}

    @property
    def is_own(self) -> bool:
        return is_own(self.name)

    def is_prepared_for(self, processor: "ImageProcessor") -> bool:
        return _steps_of(processor) in self._pixels

    def inputs_for(self, processor: "ImageProcessor") -> Inputs:
        """The same inputs that `model.trace` makes from the file."""
        from transformer.images.reading import read_image

        if not self.is_prepared_for(processor):
            whole, self._whole = self._whole or read_image(self._file), None
            self._pixels[_steps_of(processor)] = processor.prepare(whole).tobytes()
        return image_inputs(processor.config, self._pixels[_steps_of(processor)])

    def gave(self, inputs: Inputs) -> bool:
        return inputs.pixels in [*self._pixels.values()]

    @property
    def nbytes(self) -> int:
        held = [image for image in (self.reduced, self._whole) if image]
        decoded = BYTES_PER_PIXEL * sum(image.width * image.height for image in held)
        return decoded + sum(map(len, [self._file, *self._pixels.values()]))


def _steps_of(processor: "ImageProcessor") -> Hashable:
    return processor.resizing, processor.input_size


def _within(image: "Image", side: int) -> "Image":
    """A copy of the same shape, with neither side longer than this."""
    scale = min(1, side / max(image.size))
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    return image.resize(size, reducing_gap=1)


@cache
def photograph(name: str) -> PromptImage:
    """All visitors share it, and so they share its traces too."""
    bundled = PHOTOGRAPHS[name]
    return PromptImage(name, bundled.title, bundled.path.read_bytes(), bundled.credit)


def is_a_photograph(inputs: Inputs) -> bool:
    """Whether these are a bundled photograph's pixels, with nothing done to them."""
    return bool(inputs.pixels) and any(photograph(name).gave(inputs) for name in PHOTOGRAPHS)
