"""Four sizes of one model on the same text: the loss against the arithmetic spent."""

import math

from transformer.analysis.sizing import GPT3_TRAINING_FLOPS, TRAINING_PASSES
from transformer.text import counted
from transformer.training.plan import Plan
from transformer.training.race_records import Size
from transformer.views.build.design import count_in_words
from transformer.views.common.phrases import SUPERSCRIPTS, figure
from transformer.views.components import Caption, Description, charts, tables
from transformer.views.train.set_up_words import HOW_IT_LEARNS

COLOURS = (charts.NEGATIVE, charts.KEY, charts.POSITIVE, charts.ACCENT)
LEVEL = 0.03  # Two losses that differ by less may do so by chance.
LOSS_TICKS = (0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 2.5, 3, 4, 5, 7, 10, 15, 20)
WHAT_COMPUTE_IS = (
    "Compute is the arithmetic that training takes, counted in single multiplications and "
    "additions (FLOPs). A model’s width is how many numbers stand for each token. Twice the width "
    "means nearly four times the weights, and so each step costs more."
)
SCALING_LAWS = (
    "For each budget, the lowest curve shows the best size. In large studies those best losses "
    "fall along a nearly straight line on log axes, which is called a scaling law. Builders use "
    "it to predict how good a larger model will be, before they pay for it."
)


def _curve(size: Size, colour: str, step: int) -> charts.Series:
    steps = [each for each in size.losses if each]  # Step 0 costs nothing, which no log axis has.
    dots = [13 if each == step else 4 for each in steps]
    return charts.series(
        size.name,
        [each * size.flops_per_step for each in steps],
        [size.losses[each] for each in steps],
        colour,
        mode="lines+markers",
        marker={"size": dots, "opacity": 1, "line": {"width": 0}},
        hovertemplate="%{x:.3~e} operations: %{y:.4f}<extra>%{fullData.name}</extra>",
    )


def chart(sizes: list[Size], plan: Plan, step: int, height: int) -> Description:
    data = [_curve(*each, step) for each in zip(sizes, COLOURS[-len(sizes) :], strict=True)]
    low = math.log10(sizes[0].flops_per_step)
    high = math.log10(sizes[-1].flops_per_step * plan.steps)
    powers = range(math.floor(low), math.ceil(high) + 1)
    x = charts.log_axis(
        "Compute: operations spent on training",
        range=[low - 0.1, high + 0.15],
        showgrid=True,
        tickvals=[10**power for power in powers],
        ticktext=[
            count_in_words(10**power) if power < 15 else f"10{str(power).translate(SUPERSCRIPTS)}"
            for power in powers
        ],
    )
    y = charts.log_axis("Loss on unseen text", tickvals=LOSS_TICKS)
    title = "What the arithmetic buys, for each size of model"
    return charts.chart("scaling", title, data, x, y, height, showlegend=True)


def table(sizes: list[Size], step: int) -> Description:
    rows = [
        tables.row(
            size.name,
            f"{size.weights:,}",
            tables.amount(flops := step * size.flops_per_step, count_in_words(flops)),
            tables.figure(size.losses[step]) if step in size.losses else "diverged",
            chosen=size is sizes[-1],
        )
        for size in sizes
    ]
    headers = ["model", "weights", "operations", "loss"]
    return tables.table("sizes", f"At step {step:,} (the large dots)", headers, rows)


def limits(sizes: list[Size], plan: Plan) -> Description:
    smallest, largest = sizes[0], sizes[-1]
    times = GPT3_TRAINING_FLOPS / (largest.flops_per_step * plan.steps)
    return tables.note(
        f"So small a range proves little. The largest model here has only "
        f"{figure(largest.weights / smallest.weights, 2)} times the weights of the smallest, and "
        f"GPT-3 took {count_in_words(round(times))} times its compute. A line through these "
        "curves would not predict a model like that."
    )


def finding(sizes: list[Size], step: int) -> str:
    if not step:
        return (
            "Before any training, all the models guess blindly, with a loss of about "
            f"{figure(sizes[-1].losses[0], 2)}. The curves begin after the first steps."
        )
    smallest, *others = sizes
    others = [size for size in others if step in size.losses]
    if step not in smallest.losses or not others:
        return "Training has broken down for some of the models. The table says which."
    best, loss = min(others, key=lambda size: size.losses[step]), smallest.losses[step]
    after, lowest = f"After {counted(step, 'step')}", best.losses[step]
    if lowest > loss - LEVEL:
        return (
            f"{after}, no larger model is clearly ahead of the smallest, whose loss is "
            f"{figure(loss)}. The best of them has {figure(lowest)}."
        )
    times = figure(best.flops_per_step / smallest.flops_per_step, 2)
    found = (
        f"{after}, {best.name} has the lowest loss, {figure(lowest)} against the smallest’s "
        f"{figure(loss)}, but took {times} times the compute."
    )
    on_a_budget = best.loss_after(step * smallest.flops_per_step)
    if on_a_budget is None or on_a_budget < loss + LEVEL:
        return found
    return f"{found} On the smallest’s budget it was behind, at {figure(on_a_budget, 2)}."


def caption(sizes: list[Size], plan: Plan, finding: str, to_try: str) -> Caption:
    largest, tokens = sizes[-1], plan.batch * plan.context
    forward = largest.flops_per_step // (TRAINING_PASSES * tokens)
    return Caption(
        finding=finding,
        reading="Each curve is one model as it learns, and a wider one is larger. The loss says "
        "how wrong it is, and compute is the arithmetic spent.",
        to_try=to_try,
        guide=[HOW_IT_LEARNS, WHAT_COMPUTE_IS, SCALING_LAWS],
        example=f"The model of {largest.name} takes {forward:,} operations to predict one token, "
        "and twice as many again to work out how to change its weights. A step has "
        f"{tokens:,} tokens, so it costs {TRAINING_PASSES} × {forward:,} × {tokens:,} = "
        f"{largest.flops_per_step:,} operations.",
    )


DEFINITIONS = (
    "All the models have as many layers, and get the same examples and the same learning rate, "
    "which is tuned for none of them. There is one run of each. The middle of a curve understates "
    "its model, because a run planned to end there would have lowered its learning rate sooner. "
    "The operations are those of the matrix products, and leave out the checks."
)
