"""What the Embeddings page says about an image's patches."""

import torch
from torch import Tensor

from transformer.scene.scene import Scene
from transformer.trace.image import IMAGE_TOKENS, PATCHES, PROJECTED, PROJECTION
from transformer.views.common.patches import (
    CLASS_TOKEN,
    WHAT_A_PATCH_IS,
    capitalized,
    position_name,
)
from transformer.views.common.phrases import OVERFLOWED, figure
from transformer.views.components import Caption
from transformer.views.embeddings.pictures import parts_and_sum

ROUNDING = 1e-5  # numbers that differ by less than this share of their size count as equal
ALIKE = 0.3  # the cosine from which two vectors are called alike


def _best_match(scene: Scene, chosen: int) -> str:
    matches = scene.trace[PROJECTED][:, chosen]
    lowest, highest = matches.min(), matches.max()
    if not matches.isfinite().all():
        return OVERFLOWED
    if highest - lowest <= ROUNDING * matches.abs().max():
        return f"Filter {chosen} gives every patch of this picture the same, {figure(highest)}."
    best = position_name(scene, 1 + int(matches.argmax()))
    return (
        f"Filter {chosen} matches {best} best, at {figure(highest)}, and its worst match is "
        f"{figure(lowest)}."
    )


def filters(scene: Scene, chosen: int) -> Caption:
    config, position = scene.config, max(scene.token, 1)
    layer = scene.trace.network.get_submodule(PROJECTION)
    weight, bias = (layer.get_parameter(part).detach()[chosen] for part in ("weight", "bias"))
    first, result = scene.trace[PATCHES][position - 1, 0], scene.trace[PROJECTED][position - 1]
    origin = "These are still random." if scene.loaded.source.is_seeded else "Training chose them."
    return Caption(
        finding=f"Each patch is compared with {config.d_model:,} patterns, called filters, and "
        f"the results are its vector. {_best_match(scene, chosen)}",
        reading="On the left, each little picture is a filter. On the right, the colour says how "
        "well each patch matches the framed one. A vector is a list of numbers.",
        to_try="Click another filter. Then click a patch, and follow its sum to the pixels.",
        guide=[
            WHAT_A_PATCH_IS,
            "A filter has a weight for the red, the green and the blue of every pixel in a patch, "
            "so it can be drawn as a patch itself. Each of the patch’s numbers is multiplied by "
            "its weight, and the products are added up. The sum is high if the patch looks like "
            f"the filter, and low if it looks like its opposite. {origin}",
            "All the filters together are one matrix, the patch projection. Many of them look "
            "like noise, because the model uses them in combination. Each is drawn at its own "
            "scale, so that its largest weight is the brightest or the darkest.",
        ],
        example=f"The first number of {position_name(scene, position)} is {figure(first)}, and "
        f"filter {chosen} gives it a weight of {figure(weight[0])}. All {config.d_patch:,} such "
        f"products, and a fixed extra (the bias) of {figure(bias)}, add up to "
        f"{figure(result[chosen])}.",
    )


def addition(scene: Scene, dimension: int) -> Caption:
    *parts, total = (scene.trace[name][scene.token] for name in parts_and_sum(scene))
    name = position_name(scene, scene.token)
    what = "the class token is" if scene.token == CLASS_TOKEN else "it shows"
    if not total.isfinite().all():
        finding = OVERFLOWED
    elif len(parts) == 1:
        finding = f"This model adds nothing to say where {name} is, so its vector goes in as it is."
    else:
        own, place = (figure(part.norm()) for part in parts)
        finding = (
            f"For {name}, the vector that says what {what} has a length of {own}. The one that "
            f"is added to say where it stands has a length of {place}."
        )
    added = " + ".join(f"({figure(part[dimension])})" for part in parts)
    return Caption(
        finding=finding,
        reading="Each row is the start of one patch’s vector (a list of numbers), and each "
        "colour is a number. The tables are added cell by cell.",
        to_try="Click a cell in the last table, to see its two parts.",
        guide=[
            WHAT_A_PATCH_IS,
            "Attention treats its input as a heap, in no order. Without a vector for each place, "
            "the model would give the same answer for a picture whose patches were shuffled. The "
            "Positions page shows what those vectors hold.",
        ],
        example=f"In dimension {dimension} of {name}, {added} = {figure(total[dimension])}.",
    )


def _most_alike(scene: Scene, cosines: Tensor) -> str:
    name = position_name(scene, scene.token)
    others = cosines.index_fill(0, torch.tensor([CLASS_TOKEN, scene.token]), -torch.inf)
    if not cosines.isfinite().all():
        return OVERFLOWED
    if others.max() < ALIKE:
        return f"No patch has a vector much like that of {name}: none reaches {ALIKE} out of 1."
    best = position_name(scene, int(others.argmax()))
    return (
        f"{capitalized(name)} is most like {best} ({figure(others.max(), 2)} out of 1). So far, a "
        "patch’s vector depends only on its own pixels."
    )


def similarity(scene: Scene, cosines: Tensor) -> Caption:
    """`cosines` are between the chosen position and every other."""
    length = figure(scene.trace[IMAGE_TOKENS][scene.token].norm())
    return Caption(
        finding=_most_alike(scene, cosines),
        reading="On the right, the colour says how alike two patches’ vectors (lists of numbers) "
        "are: 1 is the same direction, 0 is unrelated and −1 is opposite.",
        to_try="On the left, point at a plain patch and then at one with an edge in it.",
        guide=[
            WHAT_A_PATCH_IS,
            "The measure is cosine similarity, which compares directions and ignores lengths. "
            "These are the vectors before any layer has run, so patches are alike if their colours "
            "and edges are, whatever object they belong to.",
        ],
        example=f"The vector of {position_name(scene, scene.token)} has a length of {length}. "
        "Multiply its numbers by another vector’s, add the products, and divide by both lengths. "
        "With itself, that always gives 1.",
    )
