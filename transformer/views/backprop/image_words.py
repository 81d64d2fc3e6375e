"""What the Backprop page says about an image. Where a finding is a text's too, it is reused."""

import math
from dataclasses import replace

from transformer.analysis import PROBABILITIES
from transformer.scene.scene import Scene
from transformer.views.backprop import pixels, words
from transformer.views.backprop.image_update import ImageUpdate
from transformer.views.common.patches import WHAT_A_PATCH_IS, position_name
from transformer.views.common.phrases import OVERFLOWED, figure, percent
from transformer.views.components import Caption

STANDS_OUT = 1.5  # how many times the median a patch's gradient must be


def over_the_pixels(scene: Scene) -> Caption:
    numbers = scene.numbers
    label = scene.trace.output_name(numbers.backward.target[1])
    sizes, by_pixel = numbers[pixels.BY_PATCH].read(), numbers[pixels.BY_PIXEL].read()
    place = position_name(scene, 1 + int(sizes.nan_to_num().argmax()))
    if not sizes.isfinite().all():
        finding = f"The pixels have no gradient. {OVERFLOWED}"
    elif not sizes.any():
        finding = f"The gradient is 0 at every pixel, so no small change would affect {label}."
    elif sizes.max() < STANDS_OUT * sizes.median():
        finding = f"No patch stands out. The probability of {label} is about as sensitive to all."
    else:
        finding = (
            f"The probability of {label} is most sensitive to the pixels of {place}. The gradient "
            f"there has a size of {figure(sizes.max())}, against {figure(sizes.median())} for a "
            "typical patch."
        )
    row, column = divmod(int(by_pixel.nan_to_num().argmax()), by_pixel.shape[1])
    red, green, blue = map(figure, numbers[pixels.BY_COLOUR].read(slice(None), row, column))
    return Caption(
        finding=finding,
        reading="A pixel’s gradient says how fast the model’s mistake (its loss) would change if "
        "that pixel changed a little. Redder is faster. Such maps are speckled, and need not "
        "follow the object.",
        to_try="Click a pixel to see its arithmetic, or type another label into “The right label”.",
        guide=[
            WHAT_A_PATCH_IS,
            "The loss says how far the model is from being sure of the right label. "
            "Backpropagation works out how each number in the model affects it, from the last "
            "layer back to the first. One more step reaches the pixels, as the model reads them "
            "after they are normalized. Training does not need that step, since it changes only "
            "weights, but the result is a map of sensitivity, called a saliency map.",
            "A gradient describes only tiny changes. The squares show because each patch is "
            "turned into a vector by itself. To see what the label really needs, cover patches on "
            "the Investigate page.",
        ],
        example=f"The pixel in row {row}, column {column} has gradients of {red} for red, {green} "
        f"for green and {blue} for blue. Square them, add them up and take the square root: its "
        f"size is {figure(by_pixel[row, column])}. A patch’s size is found in the same way, from "
        "all of its pixels.",
    )


def guess_and_loss(scene: Scene) -> Caption:
    caption = words.guess_and_loss(scene)
    opening = (
        "A model learns by guessing, and being told the right answer. For pictures, people supply "
        "the answers as labels. Here the model’s best guess stands in until you type one."
    )
    return replace(caption, guide=[opening, *caption.guide[1:]])


def backward_pass(scene: Scene) -> Caption:
    caption = words.backward_pass(scene)
    reading = (
        "Each row is one token: a patch of the picture, or [CLS], which stands for all of it. Only "
        "those near the chosen one are drawn. Each name, such as Q, is a step that it goes through."
    )
    example = (
        "A token has a gradient for each of its numbers, and the column “in” shows a few of them. "
        "Gradients of 0.3 and −0.4 have an overall size of √(0.3² + 0.4²) = 0.5."
    )
    return replace(caption, reading=reading, example=example)


def _side_effect(step: ImageUpdate) -> str:
    if step.refusal or not step.other or not math.isfinite(after := step.chance_after(step.other)):
        return ""
    _, position, answer = step.other
    now = percent(step.numbers.other("other")[PROBABILITIES].read(position, answer))
    change = f"stay at {now}" if now == percent(after) else f"go from {now} to {percent(after)}"
    return f" In a second picture, {step.scene.trace.output_name(answer)} would {change}."


def update(step: ImageUpdate) -> Caption:
    return Caption(
        finding=words.forecast(step) + _side_effect(step),
        reading="A step changes the model’s weights (its learned numbers), and the learning rate "
        "is its size. The second picture checks for harm. SGD is the plain rule for a step, and "
        "AdamW a refined one.",
        to_try=words.step_to_try(step),
        guide=[
            words.GRADIENT_DESCENT,
            "All pictures share the same weights, so a large step that helps this one can harm "
            "others. Type a wrong label into “The right label” and raise the learning rate, and "
            "the model may give that label to the second picture too.",
        ],
        example=words.one_weights_step(step),
    )
