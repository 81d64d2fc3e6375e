"""Picture files as cameras and editors write them."""

import io
import struct
import zlib

import numpy as np
import pillow_heif
from PIL import ExifTags, Image

RED, GREEN, BLUE, YELLOW = (200, 30, 30), (30, 200, 30), (30, 30, 200), (220, 220, 30)
SECRET = "Taken at 12 Example Street"


def quarters(width=96, height=64):
    """Red and green above, and blue and yellow below, so that any turn or flip shows."""
    colours = np.array([[RED, GREEN], [BLUE, YELLOW]], dtype=np.uint8)
    return Image.fromarray(colours).resize((width, height), Image.Resampling.NEAREST)


def colours_of_quarters(image):
    width, height = image.size
    return np.array(
        [image.getpixel((width * x // 4, height * y // 4)) for y in (1, 3) for x in (1, 3)]
    )


def saved(image, kind, **options):
    if kind == "HEIF":
        pillow_heif.register_heif_opener()
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def camera_exif(orientation=1):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif[ExifTags.Base.ImageDescription] = SECRET
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (51.0, 30.0, 0.0)}
    return exif.tobytes()


def png_of(width, height, depth, colour_type, rows):
    """A PNG that is put together here, as Pillow cannot write every kind."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks
