"""What the Next token page says about an image's label, and about its patches' vectors."""

from transformer.analysis import PROBABILITIES, call
from transformer.analysis.derived_image import components_of, is_at_edge
from transformer.scene.scene import Scene
from transformer.text import counted
from transformer.views.common.likeliest import Likeliest
from transformer.views.common.patches import WHAT_A_PATCH_IS, position_name
from transformer.views.common.phrases import OVERFLOWED, figure, percent
from transformer.views.components import Caption
from transformer.views.next_token.words import favourites, gap_example


def labels(scene: Scene, likeliest: Likeliest) -> Caption:
    tokens, count = likeliest.tokens(2), counted(scene.config.n_outputs, "label")
    chances = scene.numbers[PROBABILITIES].read(scene.predicted_at)[tokens].tolist()
    source = "the class token’s final vector"
    if scene.config.patch_mean:
        source += ", and from the mean of the patches’ vectors"
    return Caption(
        finding=f"Out of {count}, {favourites(scene, tokens, chances)}",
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


def _split(scene: Scene, name: str) -> str:
    """What the first component divides the patches into."""
    is_above, at_edge = scene.numbers[name].read(0) > 0, is_at_edge(scene.config)
    count, edge = int(is_above.sum()), int((is_above & at_edge).sum())
    return (
        f"The largest difference between its vectors sets {count} of the {len(is_above)} patches "
        f"apart, in orange on the right. Of the {int(at_edge.sum())} at the picture’s edge, "
        f"{edge or 'none'} {'is' if edge < 2 else 'are'} among them."
    )


def components(scene: Scene, source: str) -> Caption:
    name = call("components", source)
    values, shares = scene.numbers[name].read(), components_of(scene.numbers, source).shares
    opening = "No label is used here." if scene.config.predicts else "This model has no labels."
    if not values.isfinite().all():
        finding = f"The patches cannot be coloured. {OVERFLOWED}"
    elif not values.any():
        finding = f"{opening} Every patch ends with the same vector, so none stands out."
    else:
        finding = f"{opening} {_split(scene, name)}"
    reddest = int(values[0].nan_to_num().argmax())
    red, green, blue = map(figure, values[:, reddest])
    return Caption(
        finding=finding,
        reading="Each patch (a small square) ends as a vector, or list of numbers. The three main "
        "ways in which those differ, their principal components, are drawn as red, green and blue. "
        "So alike colours mean alike vectors.",
        to_try="Choose another picture, and see whether the colours find its object.",
        guide=[
            WHAT_A_PATCH_IS,
            f"A patch’s final vector has {scene.config.d_model:,} numbers, which is too many to "
            "draw. The first principal component is the direction along which this picture’s "
            "vectors differ most, and each later one is the best that is left. These three hold "
            f"{percent(shares.sum())} of all the variation between the patches.",
            "Nothing tells the method where an object is. When the colours outline one, the model "
            "has given its patches alike vectors by itself. The colours are worked out afresh for "
            "each picture, so red in one has nothing to do with red in another.",
        ],
        example=f"Take {position_name(scene, reddest + 1)}. Its components are {red}, {green} and "
        f"{blue}. No patch has a higher first one, so it gets full red. Its green and its blue are "
        "set in the same way, from none for the lowest patch to full for the highest.",
    )
