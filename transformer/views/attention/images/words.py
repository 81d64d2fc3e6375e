"""What the Attention page says about an image. Each finding is read off the drawn numbers."""

from torch import Tensor

from transformer.analysis.derived_reach import patch_distances
from transformer.scene.scene import Scene
from transformer.text import counted
from transformer.views.attention.images.pictures import Distances
from transformer.views.common.patches import (
    CLASS_TOKEN,
    WHAT_A_PATCH_IS,
    position_name,
    row_and_column,
)
from transformer.views.common.phrases import OVERFLOWED, figure, percent
from transformer.views.common.resting_places import READ_BY_ALL, resting_places
from transformer.views.components import Caption

NEARLY_EVEN = 2  # nothing stands out while the largest share is under this many even shares
NEIGHBOUR = 1.5  # in patches: those that touch, even at a corner, are nearer than this
TOUCHING = 8  # the patches around one
WIDE_SPREAD = 0.25  # heads differ if their distances span this share of an even reader's
WHAT_ATTENTION_IS = (
    "Attention lets each token take in information from the others. The token shares out 100% of "
    "its attention, and takes most from those that get most. Nothing is hidden here, so any patch "
    "may read any other, however far away it is."
)
WHAT_A_HEAD_IS = (
    "A head is one such way of reading. Each layer of the model has several, and each can learn a "
    "habit of its own. Head 2.1 is head 1 of layer 2, counting from 0. Attention shows where a "
    "head looks, which is not always why the model answers as it does."
)
LIMITS_OF_ROLLOUT = (
    "Rollout is a rough estimate: it averages the heads, ignores the values and feed-forward, and "
    "is the same for every label."
)


def head_name(scene: Scene) -> str:
    return f"head {scene.layer}.{scene.head} (layer {scene.layer}, head {scene.head})"


def _place(scene: Scene, position: int) -> str:
    return "row {}, column {}".format(*row_and_column(scene, position))


def reader_name(scene: Scene) -> str:
    return "the class token" if scene.token == CLASS_TOKEN else "the chosen patch"


def source_name(scene: Scene, key: int) -> str:
    """A position, as a sentence about the chosen one names it."""
    return "itself" if key == scene.token else position_name(scene, key)


def is_read_by_all(pattern: Tensor, key: int) -> bool:
    return bool(pattern[1:, key].median() * len(pattern) >= READ_BY_ALL)


def nearby_share(scene: Scene, pattern: Tensor) -> Tensor:
    """[patch]: the attention that each gives to itself and to the patches that touch it."""
    is_near = patch_distances(scene.config) < NEIGHBOUR * scene.config.patch_size
    return (pattern[1:, 1:] * is_near).sum(dim=-1)


def _more_about(scene: Scene, pattern: Tensor, key: int) -> str:
    """Why a mark that looks like a mistake is there, or else how local the reading is."""
    if key != scene.token and is_read_by_all(pattern, key):
        return "Most patches read that one: a head’s spare attention often rests in one place."
    if scene.token == CLASS_TOKEN:
        return f"The patches together get {percent(pattern[CLASS_TOKEN, 1:].sum())}."
    nearby = percent(nearby_share(scene, pattern)[scene.token - 1])
    return f"The chosen patch and those that touch it get {nearby} together."


def what_it_reads(scene: Scene, pattern: Tensor) -> str:
    opening, reader, weights = f"In {head_name(scene)}", reader_name(scene), pattern[scene.token]
    if not pattern.isfinite().all():
        return f"{opening}, there is no attention to show. {OVERFLOWED}"
    key = int(weights.argmax())
    share = percent(weights[key])
    if weights[key] * len(weights) < NEARLY_EVEN:
        return (
            f"{opening}, nothing stands out: {reader} reads all {len(weights)} tokens about "
            f"evenly, and none gets over {share} of its attention."
        )
    most = f"{reader} reads {source_name(scene, key)} most ({share})"
    return f"{opening}, {most}. {_more_about(scene, pattern, key)}"


def whole_head(scene: Scene, pattern: Tensor) -> str:
    """It names no patch, so a saved file needs only one for each head."""
    if not pattern.isfinite().all():
        return what_it_reads(scene, pattern)
    nearby, to_class = nearby_share(scene, pattern).mean(), pattern[1:, CLASS_TOKEN].mean()
    return (
        f"In {head_name(scene)}, a patch gives on average {percent(nearby)} of its attention to "
        f"itself and the patches that touch it, and {percent(to_class)} to the class token."
    )


def _row_example(scene: Scene, pattern: Tensor, reader: int) -> str:
    weights, count = pattern[reader], len(pattern)
    even = f"If a token read all {count} tokens evenly, each would get {percent(1 / count)}."
    if not weights.isfinite().all():
        return even
    key = 1 + int(weights[1:].argmax())
    return (
        f"{even} Here {position_name(scene, reader)} gives {percent(weights[key])} to "
        f"{_place(scene, key)}, so that patch has the strongest colour. The scale ends at "
        "the patch that gets most, so look at its number when you compare two heads."
    )


def recurring_dots(scene: Scene) -> str:
    """The reason for the dots that many thumbnails share, or "" if there are none."""
    if not (count := len(resting_places(scene))):
        return ""
    return (
        "Dots that recur in many thumbnails are patches that get much attention from the whole "
        f"picture ({count} here). Attention must add up to 100%, so heads with nothing to look for "
        "often rest on such places."
    )


def all_heads(scene: Scene, pattern: Tensor, is_saved: bool) -> Caption:
    return Caption(
        finding=(whole_head if is_saved else what_it_reads)(scene, pattern),
        reading="Each square of the photograph, or patch, reads the others: more colour is more "
        "attention. Each thumbnail is a head, one way of reading.",
        to_try="Point at the photograph, then click a thumbnail.",
        guide=[WHAT_A_PATCH_IS, WHAT_ATTENTION_IS, WHAT_A_HEAD_IS],
        example=_row_example(scene, pattern, CLASS_TOKEN if is_saved else scene.token),
    )


def _stripes(scene: Scene, pattern: Tensor) -> str:
    """What this head's stripes mean, if it has any."""
    to_neighbours = (nearby_share(scene, pattern) - pattern.diagonal()[1:]).mean()
    if to_neighbours * len(pattern) >= READ_BY_ALL * TOUCHING:
        columns = scene.config.patch_grid[1]
        return f" Diagonal stripes are neighbours: the patch below is {columns} places on."
    if (pattern[1:].median(dim=0).values * len(pattern) >= READ_BY_ALL).any():
        return " An upright stripe is a token that most patches read."
    return ""


def matrix(scene: Scene, pattern: Tensor, is_saved: bool) -> Caption:
    rows, columns = scene.config.patch_grid
    return Caption(
        finding=(whole_head if is_saved else what_it_reads)(scene, pattern),
        reading="Each row is one patch reading the columns, and more colour is more attention."
        + _stripes(scene, pattern),
        to_try="Point at a patch to find its row.",
        guide=[
            WHAT_A_PATCH_IS,
            "The model does not see a grid. It gets the patches in one line, row after row, with "
            "the class token first. So its attention is a matrix, just as it is for a sentence. "
            "An upright stripe is one token that nearly all the others read.",
            WHAT_A_HEAD_IS,
        ],
        example=f"The matrix has {len(pattern)} numbers in each row, and they add up to 100%. Set "
        f"the first aside, as it is the class token’s. Cut the other {rows * columns} into runs of "
        f"{columns}, and put each run under the last. That makes the picture on the right.",
    )


def _span(distances: Tensor) -> str:
    least, most = (f"{value:.0f}" for value in (distances.min(), distances.max()))
    return counted(int(least), "pixel") if least == most else f"{least} to {most} pixels"


def _distance_finding(distances: Distances) -> str:
    values, last = distances.values, distances.scene.depth - 1
    if not values.isfinite().all():
        return OVERFLOWED
    if values.max() - values.min() <= WIDE_SPREAD * distances.if_even:
        return (
            f"No head stands out: all of them read {_span(values)} away on average. Reading every "
            f"patch evenly would give {distances.if_even:.0f}."
        )
    first = f"The heads of layer 0 read {_span(values[0])} away on average"
    if not last:
        return f"{first}. Reading every patch evenly would give {distances.if_even:.0f}."
    is_widening = values[-1].min() - values[0].min() > WIDE_SPREAD * distances.if_even
    nearer = f" Layer 0 has a head that stays much nearer than any in layer {last}."
    so = nearer if is_widening else ""
    return f"{first}, and those of layer {last} read {_span(values[-1])} away.{so}"


def distance(distances: Distances) -> Caption:
    scene, side = distances.scene, distances.scene.config.patch_size
    chosen = figure(distances.values[scene.layer, scene.head])
    return Caption(
        finding=_distance_finding(distances),
        reading="Each dot is a head: one way for the squares of the picture (patches) to read each "
        f"other. A low dot reads close by. A patch is {counted(side, 'pixel')} wide.",
        to_try="Use the two buttons under the chart.",
        guide=[
            WHAT_A_PATCH_IS,
            "For each patch, the distances to the patches that it reads are averaged, with its "
            "attention as the weights. A dot is the mean of that over all patches. The class token "
            "is nowhere in the picture, so it is left out.",
            "Nothing tells the model to look nearby. A head that does has learned which positions "
            "are neighbours. The paper that introduced ViT has this chart as its figure 7.",
        ],
        example=f"Suppose that a patch gives half of its attention to itself, and half to a patch "
        f"{2 * side} pixels away. Its distance is 0.5 × 0 + 0.5 × {2 * side} = {side}. For "
        f"{head_name(scene)}, the mean over all the patches is {chosen}.",
    )


def _rollout_finding(scene: Scene, rolled: Tensor) -> str:
    weights, reader = rolled[scene.token, 1:], reader_name(scene)
    if not weights.isfinite().all():
        return OVERFLOWED
    source = source_name(scene, 1 + int(weights.argmax()))
    least, most = percent(weights.min()), percent(weights.max())
    opening = f"Through all the layers, {reader} draws"
    if least == most:
        return f"{opening} evenly on the patches, for {most} each. None stands out."
    if weights.max() < NEARLY_EVEN * weights.mean():
        return f"{opening} a little on every patch: from {least} up to {most}, for {source}."
    average = percent(weights.mean())
    return f"{opening} most on {source} ({most}). The average patch has {average}."


def odd_squares(scene: Scene, last: Tensor) -> str:
    """The reason for strong squares in odd places in the last layer, or "" if there are none."""
    key = 1 + int(last[scene.token, 1:].argmax())
    if scene.loaded.source.is_seeded or not is_read_by_all(last, key):
        return ""
    return "Most patches read the strongest square on the right, so spare attention may rest there."


def rollout(scene: Scene, rolled: Tensor) -> Caption:
    return Caption(
        finding=_rollout_finding(scene, rolled),
        reading="Rollout follows attention back through every layer to the picture’s squares "
        "(patches). More colour is a larger share. The class token stands for the whole.",
        to_try="Point at a patch.",
        guide=[
            WHAT_A_PATCH_IS,
            "After the first layer, a patch’s vector is already a mixture of many patches. So what "
            "a late layer reads in one place may have come from anywhere. Rollout multiplies the "
            "layers’ attention together, to estimate where it began.",
            "Trained models often use a few plain background patches as a place to rest attention "
            "or to keep notes on the whole picture. Rollout counts those like any other. To see "
            "what really changes the answer, cover some patches on the Investigate page.",
        ],
        example="Suppose that in layer 0, B gives 40% of its attention to A. Rollout supposes that "
        "a token keeps half of itself, so B is now 20% A. If in layer 1, C reads only B, then C "
        "becomes half B. That makes it 10% A, though it never read A.",
    )
