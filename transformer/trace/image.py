"""The catalogue's entries for the steps that only image models have, in model/patches.py."""

from collections.abc import Iterator
from typing import Any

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
JOINED = tensor_name("encoder", None, "output", "joined")
POSITIONS = Axis("token", "tokens", "encoder")
PROJECTION = "patch_embedding.projection"


def _entry(name: str, *description: Any, **details: Any) -> Entry:
    stack, sublayer, step = name.split(".")
    details |= {"stack": stack, "sublayer": sublayer, "step": step}
    return Entry(name, *description, **details)


def image_entries() -> Iterator[Entry]:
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
        "The {0} of the pixel in row {1}, column {2}, in the range that the model expects.",
    )
    yield _entry(
        PATCHES,
        "Flattened patches",
        (PATCH, PATCH_VALUE),
        "cut_patch",
        (NORMALIZED,),
        r"x_i = \text{flatten}(\text{patch } i)",
        "Number {1} in the list of the normalized pixels of the patch at {0}.",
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
        (POSITIONS, DIMENSION),
        "prepend",
        (PROJECTED,),
        r"e = [\,e_{\text{class}};\ u_0;\ u_1;\ \cdots]",
        "Dimension {1} of the vector that stands for {0}, before its position is added.",
        module="token_table",
    )


def patch_mean_entries(vectors: str) -> Iterator[Entry]:
    """`vectors` names the final vectors of the class token and the patches."""
    mean = _entry(
        tensor_name("encoder", None, "output", "mean"),
        "Mean of the patches",
        (DIMENSION,),
        "patch_mean",
        (vectors,),
        r"m_j = \tfrac{1}{n} \textstyle\sum_{i=1}^{n} x_{i,j}",
        "Dimension {0} of the mean of the patches' final vectors.",
        role="output",
    )
    yield mean
    yield _entry(
        JOINED,
        "With the patches' mean",
        (POSITIONS, DIMENSION),
        "join",
        (vectors, mean.name),
        r"y_i = [\,x_i\ \ m\,]",
        "Dimension {1} of the final vector for {0}, with the patches' mean put behind it.",
        role="output",
    )
