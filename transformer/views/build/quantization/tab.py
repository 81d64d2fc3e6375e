"""The tab's controls, and its four ways of looking at one rounding."""

from transformer.analysis import quantization
from transformer.errors import InputError
from transformer.scene.choices import GROUP_SIZES, WHOLE_MATRIX
from transformer.scene.rounding import chosen_rounding
from transformer.scene.scene import Scene
from transformer.views.build.choices import BuildChoices
from transformer.views.build.quantization import effects, losses, words
from transformer.views.build.quantization.sample import PARAGRAPH, paragraph_ids, sample_of
from transformer.views.build.quantization.weights import Group
from transformer.views.common.phrases import figure
from transformer.views.common.selectors import layer_controls, stack_control
from transformer.views.common.source import formula_and_code
from transformer.views.components import (
    Caption,
    Description,
    Views,
    button,
    choose,
    controls,
    heading,
    message,
    side_by_side,
    tables,
)
from transformer.views.host import Host

ASPECTS = {
    "weights": "Rounding",
    "error": "Error by layer",
    "loss": "Memory and loss",
    "outlier": "Outliers",
}
LOSS_TEXTS = {"paragraph": "A paragraph", "prompt": "Your text"}
HEIGHT, FACTS_HEIGHT, MEMORY_HEIGHT = 440, 72, 212
FORMULA = (
    r"s = \frac{\max_i |w_i|}{2^{\text{bits} - 1} - 1} \qquad"
    r" \hat w_i = \text{round}(w_i / s) \times s"
)


def _opening(
    scene: Scene, choices: BuildChoices, caption: Caption | str, *own: Description
) -> Views:
    """The heading, the controls that every aspect has, and then its own."""
    shared = scene.choices
    sizes = {size: size for size in sorted(GROUP_SIZES, key=int)} | {WHOLE_MATRIX: "Whole matrix"}
    yield heading(caption, controls.segments("Look at", "aspect", choices.aspect, ASPECTS))
    yield controls.row(
        controls.remark("Bits for each weight"),
        controls.segments("Bits", "bits", str(shared.bits), {str(n): str(n) for n in effects.BITS}),
        controls.remark("Weights in a group with the same levels"),
        controls.segments("Group size", "group", shared.group, sizes),
        controls.toggle("Use the rounded model on every page", "rounded", shared.rounded),
    )
    if own:
        yield controls.row(*own)


def _effect_on_text(scene: Scene, height: int = HEIGHT) -> Description:
    if scene.config.predicts:
        return effects.guess_table(scene, height)
    return effects.error_chart(scene, height)


def _rounding(scene: Scene, choices: BuildChoices, host: Host) -> Views:
    group = Group(scene, choices)
    caption = words.rounding(scene, group)
    yield _opening(scene, choices, caption, *layer_controls(scene), *group.controls())
    scale = figure(group.scale(group.chosen))
    title = f"A group’s weights snap to levels whose spacing, or scale, is {scale}"
    snapping = group.chart(group.chosen, "rounded-group", title, HEIGHT)
    effect = _effect_on_text(scene, HEIGHT - MEMORY_HEIGHT)
    yield side_by_side([3, 2], snapping, [effects.memory_table(scene), effect])


def _error_by_layer(scene: Scene, choices: BuildChoices, host: Host) -> Views:
    yield _opening(scene, choices, words.error_by_layer(scene), *stack_control(scene))
    if scene.config.predicts:
        yield side_by_side([3, 2], effects.error_chart(scene, HEIGHT), _effect_on_text(scene))
    else:
        yield effects.error_chart(scene, HEIGHT)


def _memory_and_loss(scene: Scene, choices: BuildChoices, host: Host) -> Views:
    try:
        sample = sample_of(scene, choices.loss_text)
    except InputError as error:
        caption = words.memory_and_loss(scene, None, {})
        chart = message("There is no loss to measure", str(error))
    else:
        points = effects.loss_points(chosen_rounding(scene.choices))
        known, delay = losses.so_far(scene, host, sample, points)
        progress = f"Measured so far: {len(known)} of {len(points)} points. {delay}".strip()
        remark = progress if len(known) < len(points) else ""
        caption = words.memory_and_loss(scene, sample, known)
        chart = effects.loss_chart(scene, sample, known, remark, HEIGHT)
    texts = controls.segments("Loss on", "loss_text", choices.loss_text, LOSS_TEXTS)
    can_choose = bool(paragraph_ids(scene))
    own = [controls.remark("Measure the loss on"), texts] if can_choose else []
    yield _opening(scene, choices, caption, *own)
    is_on_paragraph = can_choose and choices.loss_text == "paragraph"
    quotation = tables.note(f"The paragraph is this: “{PARAGRAPH}”") if is_on_paragraph else None
    yield side_by_side([3, 2], chart, [effects.memory_table(scene), quotation])


def _outliers(scene: Scene, choices: BuildChoices, host: Host) -> Views:
    group, numbers, height = Group(scene, choices), scene.numbers, HEIGHT - FACTS_HEIGHT
    find = button("Go to the largest weight", choose(group_number=group.number_of(group.outlier)))
    own = [*layer_controls(scene), *group.controls(), find]
    yield _opening(scene, choices, words.outlier(scene, group), *own)
    wide, narrow = group.scale(group.as_one), group.scale(group.in_groups)
    zoom = f", zoomed in {figure(wide / narrow, 2)} times" if 0 < 1.05 * narrow < wide else ""
    sides = []
    for matrix, id, title in (
        (group.as_one, "one-scale", "With one scale for the whole matrix"),
        (group.in_groups, "own-scale", f"With a scale for every {group.size} weights{zoom}"),
    ):
        scale, zeroed = group.scale_cell(matrix), matrix.cell("zeroed", 0)
        facts = tables.facts(
            (tables.traced(numbers, scale.name, *scale.at), "the scale of these weights"),
            (tables.traced(numbers, zeroed.name, 0), "the share of the matrix that becomes 0"),
        )
        sides.append([group.chart(matrix, id, title, height, matrix is group.as_one), facts])
    yield side_by_side(2, *sides)


def draw(scene: Scene, choices: BuildChoices, host: Host) -> Views:
    aspects = {
        "weights": _rounding,
        "error": _error_by_layer,
        "loss": _memory_and_loss,
        "outlier": _outliers,
    }
    yield aspects[choices.aspect](scene, choices, host)
    steps = (quantization.rounded, quantization.scales_of, quantization.in_steps)
    yield formula_and_code(scene, host, [], *steps, formula=FORMULA)
