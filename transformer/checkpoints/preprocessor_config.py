"""Read preprocessor_config.json, which says how a checkpoint's images are resized and normalized.

It is read as Hugging Face's Pillow image processors read it. Any other setting is refused by name.
"""

import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from transformer.checkpoints.families import read_config
from transformer.checkpoints.families.family import flag
from transformer.checkpoints.files import read_json
from transformer.errors import InputError, require_whole_number
from transformer.model import Config
from transformer.model.config import COLOURS, LARGEST_IMAGE_SIDE

if TYPE_CHECKING:
    from transformer.images.preprocessing import ImageProcessor

PREPROCESSOR_CONFIG = "preprocessor_config.json"
NO_PREPROCESSOR = f"has no {PREPROCESSOR_CONFIG}, which says how its images are prepared."
LAST_RESAMPLING = 5  # Pillow numbers its six filters from 0

_SQUARE = {"height": 224, "width": 224}
_SHARED = {"do_resize": True, "do_rescale": True, "do_normalize": True, "rescale_factor": 1 / 255}
_STRETCHING = _SHARED | {
    "size": _SQUARE,
    "default_to_square": True,
    "resample": 2,
    "do_center_crop": False,
    "crop_size": None,
    "image_mean": 0.5,
    "image_std": 0.5,
}
_CROPPING = _SHARED | {
    "size": {"shortest_edge": 224},
    "default_to_square": False,
    "resample": 3,
    "do_center_crop": True,
    "crop_size": _SQUARE,
    "image_mean": [0.48145466, 0.4578275, 0.40821073],
    "image_std": [0.26862954, 0.26130258, 0.27577711],
}
# Each class of processor, with what it does unless the file says otherwise.
DEFAULTS: dict[str, dict[str, Any]] = {
    "ViT": _STRETCHING,
    "DeiT": _STRETCHING
    | {"size": {"height": 256, "width": 256}, "resample": 3}
    | {"do_center_crop": True, "crop_size": _SQUARE},
    "Bit": _CROPPING,
    "CLIP": _CROPPING,
}
CLASS_KEYS = ("image_processor_type", "feature_extractor_type")
CLASS_ENDINGS = ("Fast", "Pil", "ImageProcessor", "FeatureExtractor")
# Every image is read as RGB, and the others only say how Hugging Face hands its result over.
HARMLESS = (
    "do_convert_rgb",
    "processor_class",
    "_processor_class",
    "_valid_processor_keys",
    "data_format",
    "input_data_format",
    "return_tensors",
    "device",
    "disable_grouping",
)


class Preprocessing(NamedTuple):
    config: Config  # with the size and the normalization of its input
    stretch_to: tuple[int, int] | None  # width and height
    shortest_edge: int | None
    resample: int


def _with_defaults(settings: dict[str, Any], usual_class: str) -> dict[str, Any]:
    key = next((key for key in CLASS_KEYS if settings.get(key)), CLASS_KEYS[0])
    name = str(settings.get(key) or usual_class)
    for ending in CLASS_ENDINGS:
        name = name.removesuffix(ending)
    if name not in DEFAULTS:
        raise InputError(f"{key} = {settings[key]!r} is not supported.")
    for key, value in settings.items():
        if key not in (*DEFAULTS[name], *CLASS_KEYS, *HARMLESS) and value not in (None, False):
            raise InputError(f"{key} = {value!r} is not supported.")
    return DEFAULTS[name] | {key: value for key, value in settings.items() if value is not None}


def _sides(settings: dict[str, Any], key: str, is_square: bool) -> dict[str, int]:
    """A size as a height and a width, or as a shortest edge. A lone number may mean either."""
    size = settings[key]
    if isinstance(size, int):
        size = {"height": size, "width": size} if is_square else {"shortest_edge": size}
    if isinstance(size, list) and len(size) == 2:
        size = {"height": size[0], "width": size[1]}
    given = size.items() if isinstance(size, dict) else ()
    sides = {name: length for name, length in given if length is not None}
    if sides.keys() not in ({"height", "width"}, {"shortest_edge"}):
        raise InputError(f"{key} = {settings[key]!r} is not supported.")
    for length in sides.values():
        require_whole_number(key, length, 1, LARGEST_IMAGE_SIDE)
    return sides


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _by_colour(settings: dict[str, Any], key: str) -> tuple[float, ...]:
    given = settings[key]
    values = given if isinstance(given, list) else [given] * COLOURS
    if len(values) != COLOURS or not all(map(_is_number, values)):
        raise InputError(f"{key} must be one number, or one each for red, green and blue.")
    if key == "image_std" and min(values) <= 0:
        raise InputError(f"{key} must be above 0.")
    return tuple(map(float, values))


def _preprocessing(settings: dict[str, Any], config: Config) -> Preprocessing:
    resized: dict[str, int] = {}
    if flag(settings, "do_resize", True):
        resized = _sides(settings, "size", flag(settings, "default_to_square", True))
    crops = flag(settings, "do_center_crop", False)
    final = _sides(settings, "crop_size", is_square=True) if crops else resized
    if "height" not in final:
        raise InputError(
            "with its do_resize, size, do_center_crop and crop_size, images would differ in size. "
            "Give size a height and a width, or crop them."
        )
    if min(final.values()) < config.patch_size:
        raise InputError(f"{'crop_size' if crops else 'size'} is smaller than one patch.")
    require_whole_number("resample", settings["resample"], 0, LAST_RESAMPLING)
    scale = settings["rescale_factor"] if flag(settings, "do_rescale", True) else 1.0
    if not _is_number(scale) or scale <= 0:
        raise InputError(f"rescale_factor must be a number above 0, not {scale!r}.")
    normalizes = flag(settings, "do_normalize", True)
    config = replace(
        config.for_images(final["height"], final["width"]),
        pixel_scale=scale,
        pixel_mean=_by_colour(settings, "image_mean") if normalizes else (0.0,) * COLOURS,
        pixel_std=_by_colour(settings, "image_std") if normalizes else (1.0,) * COLOURS,
    )
    stretch_to = (resized["width"], resized["height"]) if "height" in resized else None
    return Preprocessing(config, stretch_to, resized.get("shortest_edge"), settings["resample"])


def read_preprocessing(folder: Path) -> Preprocessing:
    family, config = read_config(read_json(folder / "config.json"))
    if not (folder / PREPROCESSOR_CONFIG).exists():
        raise InputError(f"{folder} {NO_PREPROCESSOR}")
    settings = read_json(folder / PREPROCESSOR_CONFIG)
    try:
        found = _preprocessing(_with_defaults(settings, family.image_processor_class), config)
        sizes = [f"{each.image_width} × {each.image_height}" for each in (found.config, config)]
        if sizes[0] != sizes[1] and not family.resizes_positions:
            raise InputError(
                f"its size or crop_size makes images of {sizes[0]} pixels, but the image_size in "
                f"config.json is {sizes[1]}."
            )
    except InputError as error:
        raise InputError(f"{PREPROCESSOR_CONFIG} cannot be used: {error}") from None
    return found


def load_image_processor(folder: Path) -> "ImageProcessor":
    # This imports Pillow, which a text model has no use for.
    from transformer.images.preprocessing import ImageProcessor, Resizing

    config, stretch_to, shortest_edge, resample = read_preprocessing(folder)
    return ImageProcessor(config, Resizing(stretch_to, shortest_edge, resample))
