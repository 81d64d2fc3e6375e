"""What the Layer norm page says about its pictures."""

from torch import Tensor

from transformer.scene.scene import Scene
from transformer.text.labels import quoted
from transformer.trace import Entry
from transformer.views.common.phrases import OVERFLOWED, figure
from transformer.views.components import Caption
from transformer.views.layernorm import norms

STEADY = 1.25  # a length that changes by less than this factor has hardly changed
HUGE_FIRST_TOKEN = (
    "One huge vector is common, and is usually the first token’s. Attention must add up to 100%, "
    "so tokens need somewhere to send what is spare. A huge vector is easy to find. After the last "
    "layer no token reads it any more, and it has often been cancelled."
)
HUGE_PATCHES = (
    "There are too many patches to draw, so the lines are a sample from all over the picture, with "
    "the class token and the longest vector of all. A trained model often makes a few patches’ "
    "vectors huge, even where the picture is plain."
)


def _what_a_vector_is(scene: Scene) -> str:
    token = "a word or a piece of one"
    if scene.config.reads_images:
        token = "a small square of the picture, called a patch, or [CLS], which stands for it all"
    return (
        f"Each token ({token}) is held as a vector: a list of numbers, each of which is called a "
        "dimension. Every layer changes that vector, so its size drifts, but the next step works "
        "best on numbers of a steady size."
    )


def _another_token(scene: Scene, watch_for: str) -> str:
    if len(scene.labels) == 1:
        return f"Type a few more words, and {watch_for}."
    return f"Click {'the first' if scene.token else 'another'} token above, and {watch_for}."


def _gains_act_alike(scene: Scene, norm: Entry, after: Tensor) -> bool:
    """Whether the vector leaves at about the size that a typical gain would give it."""
    typical = float(scene.numbers[f"weight({norm.module}.gain)"].read().median().abs())
    low, high = sorted([typical, float(after.square().mean().sqrt())])
    return high <= STEADY * low


def one_norm(scene: Scene, norm: Entry) -> Caption:
    numbers, token = scene.numbers, scene.token
    before = numbers[norm.inputs[0]].read(token)
    standardized = numbers[f"standardized({norm.name})"].read(token)
    after = numbers[norm.name].read(token)
    divisor = figure(numbers[norm.inputs[-1]].read(token))
    largest = int(before.abs().argmax())
    gain = figure(numbers[f"weight({norm.module}.gain)"].read()[largest])
    if scene.config.norm == "layer":
        mean = figure(numbers[norm.inputs[1]].read(token))
        bias = figure(numbers[f"weight({norm.module}.bias)"].read()[largest])
        recipe = (
            "It subtracts the mean of the vector’s numbers, and divides by their spread, or "
            "standard deviation: how far they typically lie from that mean. Then it multiplies "
            "each dimension by a gain and adds a bias."
        )
        scaling = f"Take away the mean, {mean}, and divide by the standard deviation, {divisor}."
        learned = f"Multiply by this dimension’s gain, {gain}, and add its bias, {bias}."
    else:
        recipe = (
            "It divides the vector’s numbers by their typical size, or root mean square (RMS). "
            "Then it multiplies each dimension by a gain."
        )
        scaling = f"Divide it by the root mean square, {divisor}."
        learned = f"Multiply by this dimension’s gain, {gain}."
    size = norms.size_word(scene)
    arrives, rescaled, leaves = (
        norms.typical_size(scene, vector) for vector in (before, standardized, after)
    )
    they = "They" if _gains_act_alike(scene, norm, after) else "Not all are changed alike, so they"
    finding = (
        f"The numbers for {scene.token_name} arrive with a {size} of {arrives}. The norm makes "
        f"that {rescaled}, and then multiplies by its gains, typically "
        f"{norms.typical_gain(scene, norm)}. {they} leave with a {size} of {leaves}."
    )
    if not after.isfinite().all():
        finding = f"This norm cannot rescale {scene.token_name}. {OVERFLOWED}"
    return Caption(
        finding=finding,
        reading=f"Read downwards; each bar is one number of the token’s vector (list of numbers), "
        f"and {size} is how large the bars typically are. Step 1 makes every token equally large. "
        "The gains, which are the same for all tokens, then set the size that the model learned "
        "to use.",
        to_try=_another_token(scene, "compare Before with After"),
        guide=[
            _what_a_vector_is(scene),
            f"A norm puts that right, for each token by itself. {recipe} Such weights are learned "
            "in training, and let the model turn a dimension up or down again.",
            "The chart on the right counts how many of the numbers have each value, before the "
            "division and after it. The shape stays the same, and only the scale changes.",
        ],
        example=f"In the top chart, the number furthest from 0 is that of dimension {largest}: "
        f"{figure(before[largest])}. {scaling} That gives {figure(standardized[largest])}. "
        f"{learned} The result is {figure(after[largest])}, which is its bar in the last chart.",
    )


def _growth(scene: Scene, lengths: Tensor) -> str:
    """What becomes of the marked token's length, from the first layer to the last."""
    vector, first, last = f"The vector of {scene.token_name}", lengths[0], lengths[-1]
    if not lengths.isfinite().all():
        layer = int(lengths.isfinite().int().argmin())
        return f"{vector} has no length from layer {layer} on. {OVERFLOWED}"
    if len(lengths) == 1:
        return f"{vector} has a length of {figure(first)} after this model’s only layer."
    if lengths.max() <= STEADY * lengths.min():
        return f"{vector} keeps a length of about {figure(lengths.mean())} in every layer."
    if max(first, last) <= STEADY * min(first, last):
        ends = f"{figure(lengths.min())} and {figure(lengths.max())}"
        return f"{vector} varies in length between {ends}, and ends about as long as it began."
    return (
        f"{vector} {'grows' if last > first else 'shrinks'} through the layers, from a length of "
        f"{figure(first)} to {figure(last)}."
    )


def _towering_token(scene: Scene, lengths: Tensor) -> str:
    """A word on a line that lies far above all the others, which would look like a bug."""
    token = norms.towering_token(scene, lengths)
    if token is None:
        return ""
    first = f"The {norms.first_token(scene)}’s"
    name = first if token == 0 else f"That of {quoted(scene.labels[token])}"
    layer = norms.quoted_layer(scene, lengths, token)
    peak = f"{name} reaches {figure(lengths[layer, token])}"
    if lengths[layer, token] < lengths[:, token].max():
        peak += f" as early as layer {layer}"
    if token == scene.token:
        peak = "It towers over the others"
    if scene.loaded.source.is_seeded:
        return f"{peak}."
    if scene.config.reads_images:
        return f"{peak}. That is no fault: trained models often make a few vectors huge."
    return f"{peak}. That is no fault: trained models often make one vector huge."


def through_the_layers(scene: Scene) -> Caption:
    lengths = norms.lengths(scene)
    remark = _towering_token(scene, lengths)
    growing = ""
    if scene.config.norm_place == "pre":
        growing = " A norm rescales only the copy that a step reads, so the vector itself can grow."
        why = (
            "In this model, a norm rescales only the copy that a step reads. The vector itself, "
            "called the residual stream, is free to grow as each layer adds to it. The norms are "
            "what lets a late layer read it as easily as an early one."
        )
    else:
        why = (
            "In this model, the vector itself (the residual stream) goes through a norm after "
            "every step. It cannot keep growing, and its length comes from the norms’ weights."
        )
        remark = remark or "This model rescales it after every step, so it cannot pile up."
    divisor = "standard deviation" if scene.config.norm == "layer" else "root mean square"
    return Caption(
        finding=f"{_growth(scene, lengths[:, scene.token])} {remark}".strip(),
        reading="Each line follows one token’s vector (its list of numbers), and purple is the "
        f"marked token. Length is how large the numbers are overall, not how many.{growing}",
        to_try="Click another token above, or a point to see its arithmetic.",
        guide=[
            _what_a_vector_is(scene),
            why,
            f"The large chart shows the vector’s length after each layer. Beside it is its "
            f"{norms.size_word(scene)} ({divisor}) within the layer, at the chosen norm. "
            "On a log scale, equal steps up the axis multiply by the same "
            "amount, so that small and huge values fit in one chart.",
            HUGE_PATCHES if scene.config.reads_images else HUGE_FIRST_TOKEN,
        ],
        example="To find a vector’s length, square its numbers, add them up and take the square "
        "root. The vector (3, 4) has a length of √(9 + 16) = 5. Done for the vector of "
        f"{scene.token_name} after layer 0, that gives {figure(lengths[0, scene.token])}, which "
        "is the first purple point on the left.",
    )
