"""A picture is read as a viewer shows it, or refused with the reason."""

import random
import struct

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageFile

from tests.support.picture_files import (
    BLUE,
    GREEN,
    RED,
    SECRET,
    YELLOW,
    camera_exif,
    colours_of_quarters,
    png_of,
    quarters,
    saved,
)
from transformer.errors import InputError
from transformer.images.limits import MAX_BYTES
from transformer.images.photographs import PHOTOGRAPHS
from transformer.images.reading import read_image

KINDS = ["JPEG", "PNG", "WEBP", "GIF", "HEIF"]
UPRIGHT, WHITE = [RED, GREEN, BLUE, YELLOW], (255, 255, 255)
# The stored pixels for each EXIF orientation, from where the standard puts row 0 and column 0.
STORED = {
    1: lambda a: a,
    2: lambda a: a[:, ::-1],
    3: lambda a: a[::-1, ::-1],
    4: lambda a: a[::-1],
    5: lambda a: a.swapaxes(0, 1),
    6: lambda a: a[:, ::-1].swapaxes(0, 1),
    7: lambda a: a[::-1, ::-1].swapaxes(0, 1),
    8: lambda a: a[::-1].swapaxes(0, 1),
}


def assert_shows(image, colours, within=6):
    assert image.mode == "RGB"
    assert np.abs(colours_of_quarters(image) - np.array(colours)).max() <= within


@pytest.mark.parametrize("kind", KINDS)
def test_every_format_is_read_whatever_its_name(kind, tmp_path):
    (path := tmp_path / "Fotó 1.jpg").write_bytes(saved(quarters(), kind))
    for source in (path, str(path), path.read_bytes(), Image.open(path)):
        assert_shows(read_image(source), UPRIGHT)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF"])
@pytest.mark.parametrize("orientation", STORED)
def test_a_picture_is_turned_upright_once(kind, orientation):
    stored = Image.fromarray(STORED[orientation](np.asarray(quarters())))
    image = read_image(saved(stored, kind, exif=camera_exif(orientation)))
    assert image.size == (96, 64)
    assert_shows(read_image(image), UPRIGHT)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF"])
def test_no_metadata_is_kept(kind):
    file = saved(quarters(), kind, exif=camera_exif(6), xmp=SECRET.encode(), comment=SECRET)
    assert SECRET.encode() in file
    image = read_image(file)
    assert not image.info and not image.getexif()
    assert SECRET.encode() not in saved(image, kind)


def test_the_callers_image_is_left_alone():
    given = quarters()
    given.info["exif"] = camera_exif()
    assert read_image(given) is not given and given.info


def test_exif_that_cannot_be_read_is_ignored():
    assert_shows(read_image(saved(quarters(), "PNG", exif=b"Exif\0\0nonsense")), UPRIGHT)


@pytest.mark.parametrize(("mode", "kind"), [("P", "PNG"), ("CMYK", "JPEG"), ("RGBA", "PNG")])
def test_colour_modes(mode, kind):
    image = quarters().quantize(4) if mode == "P" else quarters().convert(mode)
    assert_shows(read_image(saved(image, kind)), UPRIGHT)


@pytest.mark.parametrize("kind", KINDS)
def test_grey(kind):
    assert_shows(read_image(saved(Image.new("L", (64, 64), 90), kind)), [(90, 90, 90)] * 4)


@pytest.mark.parametrize(
    ("colour_type", "samples", "expected"),
    [
        (0, [0x4000], (64, 64, 64)),
        (2, [0x4000, 0x8000, 0xFFFF], (64, 128, 255)),
        (4, [0x0000, 0x8000], (127, 127, 127)),
        (6, [0xFFFF, 0, 0, 0x8000], (255, 127, 127)),
    ],
)
def test_sixteen_bits_are_scaled(colour_type, samples, expected):
    row = struct.pack(f">{len(samples)}H", *samples) * 4
    assert_shows(read_image(png_of(4, 4, 16, colour_type, [row] * 4)), [expected] * 4, within=1)


def test_a_heic_of_ten_bits_is_scaled():
    grey = Image.fromarray(np.full((64, 64), 0x4000, np.uint16))
    assert_shows(read_image(saved(grey, "HEIF")), [(64, 64, 64)] * 4)


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "GIF", "HEIF"])
def test_what_is_transparent_is_white(kind):
    image = quarters().convert("RGBA")
    image.paste((0, 0, 0, 0), (0, 0, 48, 32))
    assert_shows(read_image(saved(image, kind)), [WHITE, GREEN, BLUE, YELLOW])


@pytest.mark.parametrize(("mode", "colour"), [("RGB", RED), ("L", 7), ("I;16", 700)])
def test_one_colour_may_stand_for_transparent(mode, colour):
    file = saved(Image.new(mode, (4, 4), colour), "PNG", transparency=colour)
    assert_shows(read_image(file), [WHITE] * 4, within=0)


@pytest.mark.parametrize("kind", ["GIF", "WEBP", "PNG"])
def test_an_animation_gives_its_first_frame(kind):
    file = saved(quarters(), kind, save_all=True, append_images=[Image.new("RGB", (96, 64))])
    assert_shows(read_image(file), UPRIGHT)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF"])
def test_a_colour_profile_is_applied(kind):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    image = read_image(saved(quarters(), kind, icc_profile=swapped))
    assert_shows(image, [colour[::-1] for colour in UPRIGHT])


def test_a_profile_that_cannot_be_read_is_ignored():
    assert_shows(read_image(saved(quarters(), "JPEG", icc_profile=b"nonsense")), UPRIGHT)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [8001, 10_000, 60_000])
def test_too_many_pixels_are_refused_before_decoding(side, monkeypatch):
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda self: pytest.fail("it was decoded"))
    with pytest.raises(InputError, match="over 64 million pixels"):
        read_image(png_of(side, 8000, 8, 0, []))


def test_too_many_bytes_are_refused(tmp_path):
    file = saved(quarters(), "JPEG")
    assert_shows(read_image(file.ljust(MAX_BYTES, b"\0")), UPRIGHT)
    (path := tmp_path / "large.jpg").write_bytes(file.ljust(MAX_BYTES + 1, b"\0"))
    with pytest.raises(InputError, match="over 20 MB"):
        read_image(path)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (b"", "empty"),
        (b"<svg/>", "not a JPEG, PNG, WebP, GIF or HEIC"),
        (b"\0\0\0\x18ftypmp42" + bytes(20), "not a JPEG"),
        (saved(Image.effect_noise((64, 64), 50), "JPEG")[:-600], "cut short"),
        ("no such file.png", "No such file"),
        (Image.new("RGB", (0, 0)), "no pixels"),
        ([1, 2], "not as list"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_picture_is_refused_with_the_reason(source, words):
    with pytest.raises(InputError, match=words):
        read_image(source)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_file_is_read_or_refused(kind):
    whole, chance = saved(quarters(), kind, exif=camera_exif(6)), random.Random(0)
    for _ in range(40):
        file = bytearray(whole)
        file[chance.randrange(len(file))] = chance.randrange(256)
        try:
            image = read_image(bytes(file[: chance.choice([len(file), len(file) // 2])]))
        except InputError as error:
            assert "picture" in str(error)
        else:
            assert image.mode == "RGB"


def test_the_bundled_photographs_are_read_as_they_are_stored():
    for photograph in PHOTOGRAPHS.values():
        assert read_image(photograph.path).tobytes() == Image.open(photograph.path).tobytes()
