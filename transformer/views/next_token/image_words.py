"""What the Next token page says about an image's label, and about its patches' vectors."""

from torch import Tensor

from transformer.analysis import PROBABILITIES, call
from transformer.analysis.derived_image import components_of
from transformer.scene.scene import Scene
from transformer.text import counted
from transformer.views.common.likeliest import Likeliest
from transformer.views.common.patches import WHAT_A_PATCH_IS, position_name
from transformer.views.common.phrases import OVERFLOWED, figure, percent
from transformer.views.common.resting_places import resting_places
from transformer.views.components import Caption
from transformer.views.next_token.words import favourites, gap_example

COLOURS = ("red", "green", "blue")
MOSTLY = 0.75


def labels(scene: Scene, likeliest: Likeliest) -> Caption:
    tokens, count = likeliest.tokens(2), counted(scene.config.n_outputs, "label")
    chances = scene.numbers[PROBABILITIES].read(scene.predicted_at)[tokens].tolist()
    source = "the class token’s final vector"
    if scene.config.patch_mean:
        source += ", and from the mean of the patches’ vectors"
    return Caption(
        finding=f"The model knows {count}, and {favourites(scene, tokens, chances)}",
        reading="Where a text model scores each possible next word, this one scores each label. A "
        "score is called a logit, and a higher one gives a higher probability.",
        to_try="Choose another picture above, or click a number to see its arithmetic.",
        guide=[
            WHAT_A_PATCH_IS,
            f"After the last layer, the model works out a logit for each label from {source}. "
            "Softmax then turns the logits into probabilities that add up to 100%.",
            "The model can only choose among the labels that it was trained on. It gives one of "
            "them even to a picture that fits none, and may be sure of it.",
        ],
        example=gap_example(scene, likeliest, tokens),
    )


def stray_squares(scene: Scene, values: Tensor) -> str:
    """The reason for lone bright squares, or "" if the attention does not account for any."""
    resting = resting_places(scene)
    if not (resting and values.isfinite().all()):
        return ""
    for colour, component in zip(COLOURS, values, strict=True):
        brightest = component.topk(len(resting)).indices.tolist()
        if (count := len({*brightest} & {*resting})) >= MOSTLY * len(resting):
            return (
                f"The squares with the most {colour} include {counted(count, 'place')} where the "
                "whole picture’s attention rests in several layers. Such a patch’s vector often "
                "says little about its own pixels."
            )
    return ""


def components(scene: Scene, source: str) -> Caption:
    name = call("components", source)
    values, shares = scene.numbers[name].read(), components_of(scene.numbers, source).shares
    opening = "No label is used here." if scene.config.predicts else "This model has no labels."
    if not values.isfinite().all():
        finding = f"The patches cannot be coloured. {OVERFLOWED}"
    elif not values.any():
        finding = f"{opening} Every patch ends with the same vector, so none stands out."
    else:
        finding = (
            f"{opening} Patches with similar vectors get similar colours. The largest "
            f"difference sets {int((values[0] > 0).sum())} of the "
            f"{values.shape[1]} apart from the rest: they are orange on the right."
        )
    reddest = int(values[0].nan_to_num().argmax())
    red, green, blue = map(figure, values[:, reddest])
    return Caption(
        finding=finding,
        reading="Each patch (a small square) ends as a vector, or list of numbers. The three main "
        "ways in which those differ, their principal components, are drawn as red, green and blue. "
        "They often outline an object or its parts.",
        to_try="Choose another picture, and see whether the colours find its object.",
        guide=[
            WHAT_A_PATCH_IS,
            f"A patch’s final vector has {scene.config.d_model:,} numbers, which is too many to "
            "draw. The first principal component is the direction along which this picture’s "
            "vectors differ most, and each later one is the best that is left. These three hold "
            f"{percent(shares.sum())} of all the variation between the patches.",
            "Nothing tells the method where an object is. When the colours outline one, the model "
            "has given its patches similar vectors by itself. The colours are worked out afresh "
            "for each picture, so red in one has nothing to do with red in another.",
        ],
        example=f"Take {position_name(scene, reddest + 1)}. Its components are {red}, {green} and "
        f"{blue}. No patch has a higher first one, so it gets full red. Its green and its blue are "
        "set in the same way, from none for the lowest patch to full for the highest.",
    )
