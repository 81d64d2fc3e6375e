"""What the Layer norm page says about its pictures."""

from transformer.scene.scene import Scene
from transformer.text.labels import quoted
from transformer.trace import Entry
from transformer.views.common.phrases import figure
from transformer.views.components import Caption


def one_norm(scene: Scene, norm: Entry) -> Caption:
    numbers, token = scene.numbers, scene.token
    before = numbers[norm.inputs[0]].read(token)
    standardized = numbers[f"standardized({norm.name})"].read(token)
    after = numbers[norm.name].read(token)
    size = figure(numbers[norm.inputs[-1]].read(token))
    largest = int(before.abs().argmax())
    gain = figure(numbers[f"weight({norm.module}.gain)"].read()[largest])
    if scene.config.norm == "layer":
        mean = figure(numbers[norm.inputs[1]].read(token))
        bias = figure(numbers[f"weight({norm.module}.bias)"].read()[largest])
        recipe = (
            "It subtracts the mean of the vector's numbers, and divides by their standard "
            "deviation, which is how far they typically lie from that mean."
        )
        scaling = f"Take away the mean, {mean}, and divide by the standard deviation, {size}."
        learned = f"Multiply by this dimension's gain, {gain}, and add its bias, {bias}."
    else:
        recipe = (
            "It divides the vector's numbers by their root mean square (RMS), which is their "
            "typical size."
        )
        scaling = f"Divide it by the root mean square, {size}."
        learned = f"Multiply by this dimension's gain, {gain}."
    return Caption(
        finding=f"The numbers in the vector of {quoted(scene.labels[token])} arrive with a typical "
        f"size of {size}. The norm divides them by that, so that every token goes on at a size "
        "of about 1.",
        reading="Read the charts from top to bottom. Each bar is one number of the vector.",
        to_try="Click the first token above, and compare its size.",
        guide=[
            "A token is held as a vector: a list of numbers, each of which is called a dimension. "
            "Every layer adds to that vector, so its size drifts, but the next step works best on "
            "numbers of a steady size.",
            f"A norm puts that right, for each token by itself. {recipe} Then it multiplies each "
            "dimension by a gain, a weight that was learned in training, which can turn that "
            "dimension up or down again.",
        ],
        example=f"The largest number in the top chart is that of dimension {largest}: "
        f"{figure(before[largest])}. {scaling} That gives {figure(standardized[largest])}. "
        f"{learned} The result is {figure(after[largest])}, which is its bar in the last chart.",
    )
