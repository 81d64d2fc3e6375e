"""The catalogue's entries for the way from pixels to vectors, in transformer/model/patches.py."""

from collections.abc import Iterator
from typing import Any

from transformer.model import Config
from transformer.trace.entry import (
    CHANNEL,
    DIMENSION,
    PATCH,
    PATCH_VALUE,
    PIXEL_COLUMN,
    PIXEL_ROW,
    Axis,
    Entry,
    tensor_name,
)

IMAGE = "image"
PIXELS, NORMALIZED, PATCHES, PROJECTED = (
    tensor_name("encoder", None, IMAGE, step)
    for step in ("pixels", "normalized", "patches", "projected")
)
IMAGE_TOKENS = tensor_name("encoder", None, "embed", "token")
PROJECTION = "patch_embedding.projection"


def _entry(name: str, *description: Any, **details: Any) -> Entry:
    stack, sublayer, step = name.split(".")
    return Entry(name, *description, stack=stack, sublayer=sublayer, step=step, **details)


def image_entries(config: Config) -> Iterator[Entry]:
    picture = (CHANNEL, PIXEL_ROW, PIXEL_COLUMN)
    yield _entry(
        PIXELS,
        "Pixels",
        picture,
        "pixel",
        (),
        r"b_{c,y,x} \in \{0, 1, \ldots, 255\}",
        "How much {0} the pixel in row {1}, column {2} of the resized image has, from 0 to 255.",
        range="positive",
    )
    yield _entry(
        NORMALIZED,
        "Normalized pixels",
        picture,
        "normalize_pixel",
        (PIXELS,),
        r"n_{c,y,x} = \frac{b_{c,y,x} \cdot \text{scale} - \text{mean}_c}{\text{std}_c}",
        "The {0} of the pixel in row {1}, column {2}, in the range that the model was trained on.",
    )
    yield _entry(
        PATCHES,
        "Flattened patches",
        (PATCH, PATCH_VALUE),
        "cut_patch",
        (NORMALIZED,),
        r"x_i = \text{flatten}(\text{patch } i)",
        f"Number {{1}} of the {config.d_patch:,} that describe the pixels of the patch at {{0}}.",
    )
    yield _entry(
        PROJECTED,
        "Projected patches",
        (PATCH, DIMENSION),
        "linear",
        (PATCHES,),
        r"u_i = x_i\,W_{\text{patch}} + b_{\text{patch}}",
        "Dimension {1} of the vector that is made from the pixels of the patch at {0}.",
        module=PROJECTION,
    )
    yield _entry(
        IMAGE_TOKENS,
        "Patch embedding",
        (Axis("token", "tokens", "encoder"), DIMENSION),
        "prepend",
        (PROJECTED,),
        r"e = [\,e_{\text{class}};\ u_0;\ u_1;\ \cdots]",
        "Dimension {1} of the vector that stands for {0}, before its position is added.",
        module="token_table",
    )
