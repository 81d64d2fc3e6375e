"""From a picture's file to the pixels that a viewer shows: upright, in sRGB, and on white."""

import io
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from transformer.errors import InputError
from transformer.images.limits import FORMAT_NAMES, MAX_BYTES, MAX_PIXELS, TOO_MANY_BYTES

FORMATS = ("JPEG", "PNG", "WEBP", "GIF")  # and HEIF, whose decoder is loaded when it is needed
# What Pillow and libheif raise for a damaged file.
DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError)

ImageSource = Image.Image | bytes | str | os.PathLike


def read_image(source: ImageSource) -> Image.Image:
    """A new RGB image with no metadata, from a path, a file's bytes or a Pillow image.

    Of an animation it is the first frame.
    """
    if isinstance(source, Image.Image):
        return _as_viewed(source)
    data = source if isinstance(source, bytes) else _read_file(source)
    if len(data) > MAX_BYTES:
        raise InputError(TOO_MANY_BYTES)
    with _open(data) as image:
        return _as_viewed(image)


def _read_file(path: object) -> bytes:
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            f"An image is given as a path or a Pillow image, not as {type(path).__name__}."
        )
    try:
        with Path(path).expanduser().open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"The image {str(path)[:200]!r} cannot be read: {reason}.") from None


def _open(data: bytes) -> Image.Image:
    """Read the file's header, which gives its size. No pixel is decoded yet."""
    if not data:
        raise InputError("This file is empty.")
    formats: tuple[str, ...] = FORMATS
    if data[4:8] == b"ftyp":  # the container of HEIC
        import pillow_heif

        pillow_heif.register_heif_opener()
        formats = ("HEIF",)
    try:
        return Image.open(io.BytesIO(data), formats=formats)
    except Image.DecompressionBombError:
        raise _too_many_pixels("over") from None
    except (UnidentifiedImageError, *DAMAGE):
        raise InputError(
            f"This file is not a {FORMAT_NAMES} picture, or it is damaged. Save it in one of "
            "those formats and try again."
        ) from None


def _too_many_pixels(size: str) -> InputError:
    return InputError(
        f"This picture has {size} {MAX_PIXELS // 10**6} million pixels, the most that is read. "
        "Save a smaller copy and use that."
    )


def _as_viewed(image: Image.Image) -> Image.Image:
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise _too_many_pixels(f"{width:,} × {height:,} pixels, which is over")
    if not width * height:
        raise InputError("This picture has no pixels.")
    try:
        image.load()
        colours, opacity = _colours_and_opacity(_upright(image))
        viewed = _in_srgb(colours, image.info.get("icc_profile"))
    except DAMAGE as error:
        raise InputError(f"This picture is damaged or cut short: {error}".strip()) from None
    # A new image has none of the old one's metadata: the camera, the time and perhaps the place.
    on_white = Image.new("RGB", viewed.size, "white" if opacity else None)
    on_white.paste(viewed, mask=opacity)
    return on_white


def _upright(image: Image.Image) -> Image.Image:
    """A camera stores the pixels as its sensor saw them, and notes in EXIF which way is up."""
    with suppress(*DAMAGE, TypeError):  # a viewer shows a picture whose EXIF it cannot read
        if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
            return ImageOps.exif_transpose(image)
    return image


def _colours_and_opacity(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """The colours as 8-bit grey, RGB or CMYK, and the alpha channel if there is one."""
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip and not scale
        levels, clear = np.asarray(image), image.info.get("transparency")
        grey = Image.fromarray((levels.clip(0, 65535) >> 8).astype(np.uint8))
        return grey, None if clear is None else Image.fromarray(levels != clear)
    mode = "CMYK" if image.mode == "CMYK" else "L" if image.mode in ("1", "L", "LA") else "RGB"
    if not image.has_transparency_data:
        return image if image.mode == mode else image.convert(mode), None
    with_alpha = image.convert("RGBA")
    return with_alpha.convert(mode), with_alpha.getchannel("A")


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """A colour profile says which colour each number means. Models learned from sRGB's."""
    if profile:
        with suppress(ImageCms.PyCMSError):  # a viewer ignores a profile that does not fit
            srgb = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), srgb, outputMode="RGB"
            )
            return converted or image
    return image if image.mode == "RGB" else image.convert("RGB")
