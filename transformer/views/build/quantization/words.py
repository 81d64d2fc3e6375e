"""What the Quantization tab says about its pictures."""

import math
from collections.abc import Mapping

from transformer.analysis import Cell, call
from transformer.checkpoints.memory import size_in_words
from transformer.scene.rounded_weights import RoundedMatrix
from transformer.scene.rounding import chosen_rounding
from transformer.scene.scene import Scene
from transformer.views.build.quantization import effects
from transformer.views.build.quantization.addresses import at_point
from transformer.views.build.quantization.losses import Point
from transformer.views.build.quantization.sample import Sample
from transformer.views.build.quantization.weights import Group
from transformer.views.common.phrases import figure, percent
from transformer.views.components import Caption

OUTLIER = 10  # times the average size. Among normal random weights, the largest is about 6
WHAT_IT_IS = (
    "A model is a long list of learned numbers, called weights, and each usually takes 32 bits of "
    "memory. Quantization stores each one in far fewer bits, so that a large model fits on a "
    "laptop or a phone. A few bits can tell only a few values apart, and these are called levels."
)
SIMULATED = (
    "Here it is simulated: each weight is rounded, and then kept in 32 bits (float32) as before. "
    "So the answers are those of a quantized model, but the app is no faster. Real programs pack "
    "the bits, and round more cleverly, which loses less than this plain method does."
)


def _saving(scene: Scene) -> str:
    rounding = chosen_rounding(scene.choices)
    before, after = (size_in_words(effects.memory_of(scene, each)) for each in (None, rounding))
    start = f"Rounded to {rounding.bits} bits, the model would"
    if after == before:
        return f"{start} still take about {after}."
    return f"{start} take {after} instead of {before}."


def _not_rounded(scene: Scene) -> str:
    parts = scene.numbers[at_point("megabytes", chosen_rounding(scene.choices))]
    return (
        f"The other {size_in_words(1e6 * float(parts.read()[-1]))} stays in 32 bits: the "
        "embeddings, which hold a vector for each token, the output, the norms and the biases. "
        "That is why the model shrinks less than its matrices do."
    )


def _first_choice(scene: Scene) -> str:
    before, after = effects.guesses(scene)
    if not (before.isfinite().all() and after.isfinite().all()):
        return "Its numbers overflow on this text, so it has no guess to compare."
    old, new = int(before.argmax()), int(after.argmax())
    name, start = scene.trace.output_name, f"Its first choice {scene.predicted_for}"
    if old == new:
        return (
            f"{start} is still {name(old)}: {percent(before[old])} before, and "
            f"{percent(after[old])} now."
        )
    return (
        f"{start} changes from {name(old)} ({percent(before[old])}) to {name(new)} "
        f"({percent(after[new])})."
    )


def _rounding_one(group: Group, matrix: RoundedMatrix) -> str:
    """The arithmetic for the weight of the group that moves furthest."""
    before, steps, levels, after = (
        group.values(matrix, function)
        for function in ("exact_weight", "in_steps", "level", "rounded_weight")
    )
    at = max(range(len(before)), key=lambda each: abs(after[each] - before[each]))
    return (
        f"The levels are {figure(group.scale(matrix))} apart, which is the scale. The weight in "
        f"column {group.columns[at]} is {figure(before[at])}, or {figure(steps[at])} times the "
        f"scale. The nearest whole number is {figure(levels[at])}, and only that is stored. "
        f"Multiplied by the scale again, it gives {figure(after[at])}."
    )


def rounding(scene: Scene, group: Group) -> Caption:
    chosen = chosen_rounding(scene.choices)
    if scene.config.predicts:
        effect = f" {_first_choice(scene)}"
    else:
        error = scene.numbers.value(effects.error_cells(scene)[-1])
        effect = f" The last vector of {scene.token_name} moves by {percent(error)} of its length."
    other = 2 if chosen.bits > 2 else 8
    return Caption(
        finding=_saving(scene) + effect,
        reading="Each ring is a weight (a learned number), and its dot is its rounded value. The "
        "app still keeps each in 32 bits, so this simulation is no faster.",
        to_try=f"Choose {other} bits, and watch the levels.",
        guide=[
            WHAT_IT_IS,
            f"With {chosen.bits} bits there are {2 * chosen.top_level + 1} levels, evenly spaced "
            "around 0. A group of neighbouring weights shares one scale, which is the distance "
            "between its levels, and which its largest weight sets. The matrices inside the layers "
            f"are rounded. {_not_rounded(scene)}",
            SIMULATED,
        ],
        example=_rounding_one(group, group.chosen),
    )


def error_by_layer(scene: Scene) -> Caption:
    cells, numbers = effects.error_cells(scene), scene.numbers
    errors, token = [*map(numbers.value, cells)], scene.token_name
    start = f"Rounding to {scene.choices.bits} bits moves the vector of {token} by"
    if not all(map(math.isfinite, errors)):
        finding = f"The vector of {token} overflows or is 0, so its error cannot be measured."
    elif len(errors) == 1:
        finding = f"{start} {percent(errors[0])} of its length in the model’s only layer."
    else:
        finding = (
            f"{start} {percent(errors[0])} of its length after the first layer, and by "
            f"{percent(errors[-1])} after the last."
        )
        if max(errors) > 1.2 * max(errors[0], errors[-1]):
            worst = errors.index(max(errors))
            finding += f" The error is largest after layer {worst}: {percent(errors[worst])}."
    stream, at = f"{scene.stack}.{scene.depth - 1}.resid_post", (scene.token,)
    moved = numbers.value(Cell(call("length", call("rounding_change", stream)), at))
    length = numbers.value(Cell(call("unrounded", call("length", stream)), at))
    return Caption(
        finding=finding,
        reading="A vector is the list of numbers that stands for a token. Each point compares it "
        "in the rounded model and the original.",
        to_try="Click another token above, or change the bits.",
        guide=[
            WHAT_IT_IS,
            "Every layer multiplies a token’s vector by rounded weights, and so adds a small error "
            "of its own to those that it was handed. The error is given as a share of the vector’s "
            "length, so it can also fall, where a layer makes the vector much longer.",
            SIMULATED,
        ],
        example=f"After the last layer, the vector of {token} has a length of {figure(length)} in "
        f"the original model. The rounded model’s lies {figure(moved)} away from it. The error is "
        f"{figure(moved)} divided by {figure(length)}, or {percent(errors[-1])}.",
    )


def memory_and_loss(scene: Scene, sample: Sample | None, known: Mapping[Point, float]) -> Caption:
    chosen, effect = chosen_rounding(scene.choices), ""
    if sample and {None, chosen} <= known.keys():
        before, after = f"{known[None]:,.2f}", f"{known[chosen]:,.2f}"
        change = f"stays at {before}" if before == after else f"goes from {before} to {after}"
        effect = f" Its loss on {sample.title} {change}."
        if not math.isfinite(known[None] + known[chosen]):
            effect = f" Its numbers overflow on {sample.title}, so its loss cannot be compared."
    elif sample:
        effect = " Its loss is being measured."
    parts = scene.numbers[at_point("megabytes", chosen)]
    weights, _, scales, *_ = parts.entry.settings
    sizes = [size_in_words(1e6 * size) for size in parts.read().tolist()]
    return Caption(
        finding=_saving(scene) + effect,
        reading=f"The loss measures how badly the model guesses {sample.task}. Each point is the "
        "whole model, rounded to so many bits."
        if sample
        else "Each row of the table is a part of the model, before and after rounding.",
        to_try="Change the group size, and compare.",
        guide=[
            WHAT_IT_IS,
            "One guess can get better by luck, so a rounded model is judged by its loss on a "
            "whole text. That is the mean of −ln p, where p is the probability that it gave to the "
            "right answer. A rise of 0.69 means that right answers are typically half as likely.",
            SIMULATED,
        ],
        example=f"The matrices hold {weights:,} weights. At {chosen.bits} bits each, and 8 bits to "
        f"a byte, they take {sizes[0]}. The {scales:,} scales take 32 bits each, which adds "
        f"{sizes[1]}. The rest of the model is not rounded, and still takes {sizes[2]}.",
    )


def outlier(scene: Scene, group: Group) -> Caption:
    numbers, bits = scene.numbers, scene.choices.bits
    largest = abs(numbers.value(group.outlier))
    times = largest / max(float(group.chosen.exact.abs().mean()), 1e-30)
    as_one, in_groups = (
        percent(numbers.value(matrix.cell("zeroed", 0)))
        for matrix in (group.as_one, group.in_groups)
    )
    size = f"{figure(times, 2)} times the average size"
    start = f"This matrix’s largest weight is {size}."
    if times < OUTLIER:
        start = f"No weight stands far out here: the largest is {size}."
    top = group.as_one.rounding.top_level
    return Caption(
        finding=f"{start} With one scale for the matrix, {as_one} of its weights round to 0 in "
        f"{bits} bits. In groups of {group.size}, {in_groups} do.",
        reading="Both charts show the same weights as rings, and where they are rounded to as "
        "dots. The scale is the gap between two lines.",
        to_try="Choose another matrix or layer.",
        guide=[
            WHAT_IT_IS,
            "The levels must reach as far as the largest weight that shares their scale. Trained "
            "matrices often have a few weights that are far larger than the rest, called outliers. "
            "If the whole matrix shares one scale, a single outlier spreads the levels so far "
            "apart that most weights are nearest to 0, and all that they had learned is lost.",
            "Small groups confine the harm, because an outlier then stretches only its own group’s "
            "levels. The price is one more number to store for every group.",
        ],
        example=f"The largest weight has a size of {figure(largest)}, and must land on level "
        f"{top}. So the matrix’s scale is {figure(largest)} divided by {top}, or "
        f"{figure(group.scale(group.as_one))}. Any weight within half of that from 0 becomes 0. "
        f"The group on show has a scale of its own of {figure(group.scale(group.in_groups))}.",
    )
