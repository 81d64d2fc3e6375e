"""The Backprop page."""

from collections.abc import Callable
from functools import cache, partial

from transformer.analysis import Numbers, call, grad_of
from transformer.analysis.descent import Descent, moments
from transformer.analysis.explain.vector_rules import linear_backward
from transformer.scene import loss
from transformer.scene.choices import LOSS_CHOICES
from transformer.scene.scene import Addresses, Scene
from transformer.trace import Objective
from transformer.trace.gradients import backpropagate
from transformer.trace.weight_gradients import contribution
from transformer.views.backprop import guess, image_words, pixels, weights, words
from transformer.views.backprop.choices import BackpropChoices
from transformer.views.backprop.image_update import ImageUpdate, in_other_picture
from transformer.views.backprop.update import Update, in_other_sentence
from transformer.views.common.captions import heading_or
from transformer.views.common.refusals import require_output
from transformer.views.common.selectors import head_controls, layer_controls
from transformer.views.common.source import formula_and_code
from transformer.views.components import (
    CannotShow,
    Caption,
    Description,
    Views,
    further,
    side_by_side,
)
from transformer.views.host import Host
from transformer.views.overview import open_layer
from transformer.views.page import ScenePage

TABS = {
    "loss": "1 Guess and loss",
    "backward": "2 Backward pass",
    "weights": "3 Weights",
    "update": "4 Update",
}
IMAGE_TABS = {"pixels": "Gradient over the pixels", **TABS}
HEIGHT = 454
TOO_LONG, TOO_MANY_PATCHES = "This text is too long", "This model makes too many patches"
PURPOSE = "This page follows one step of training, from the model’s guess to its changed weights."


def _tabs(scene: Scene) -> dict[str, str]:
    return IMAGE_TABS if scene.config.reads_images else TABS


def _heading(scene: Scene, caption: Callable[[], Caption], *selectors: Description) -> Views:
    """A tab's heading. If this pass has no gradients, a message replaces the rest of the tab."""
    yield heading_or(PURPOSE, caption, *selectors) | {"tabs": _tabs(scene)}
    require_output(scene)
    if why := loss.obstacle(scene):
        raise CannotShow(TOO_MANY_PATCHES if scene.config.reads_images else TOO_LONG, why)


def _pixels_tab(scene: Scene, choices: BackpropChoices, host: Host) -> Views:
    yield _heading(scene, partial(image_words.over_the_pixels, scene))
    yield guess.right_word(scene)
    yield guess.split_note(scene)
    yield pixels.over_the_picture(scene, HEIGHT + 40)
    yield formula_and_code(scene, host, [pixels.BY_COLOUR, pixels.BY_PIXEL], backpropagate)


def _loss_tab(scene: Scene, choices: BackpropChoices, host: Host) -> Views:
    caption = image_words.guess_and_loss if scene.config.reads_images else words.guess_and_loss
    yield _heading(scene, partial(caption, scene))
    yield guess.right_word(scene)
    yield guess.split_note(scene)
    view = guess.Guess(scene)
    yield view.facts()
    yield side_by_side([3, 2], view.table(HEIGHT), view.curve(HEIGHT))
    yield formula_and_code(scene, host, [view.loss], Objective.loss)


def _backward_tab(scene: Scene, choices: BackpropChoices, host: Host) -> Views:
    caption = image_words.backward_pass if scene.config.reads_images else words.backward_pass
    yield _heading(scene, partial(caption, scene), *head_controls(scene))
    yield open_layer.diagram(scene, choices.stage, is_backward=True)
    names = [grad_of(scene.name("attn", "q"))]
    yield formula_and_code(scene, host, names, backpropagate, linear_backward)


def _weights_tab(scene: Scene, choices: BackpropChoices, host: Host) -> Views:
    matrix = choices.matrix
    largest = cache(lambda: weights.largest_in(scene, weights.chosen(scene, matrix)))
    yield _heading(
        scene, lambda: words.weight_gradients(scene, matrix, largest()), *layer_controls(scene)
    )
    listing = weights.listing(scene, matrix, 570)
    chosen = weights.making(scene, matrix, largest(), 492)
    totals = weights.totals(scene)
    # Beside an explanation there is room for only one of them: the one that it is about.
    if not scene.choices.explain:
        yield side_by_side([3, 8], listing, chosen), further(totals)
    elif scene.choices.explain.startswith("grad_norm(weight("):
        yield listing, further(chosen, totals)
    else:
        yield chosen, further(listing, totals)
    weight = call("weight", weights.chosen(scene, matrix))
    yield formula_and_code(scene, host, [grad_of(weight)], contribution)


def _text_update(scene: Scene, choices: BackpropChoices) -> Views:
    update = cache(partial(Update, scene, choices))
    yield _heading(scene, lambda: words.update(update()), *layer_controls(scene))
    step = update()
    yield guess.right_word(scene, *step.controls())
    yield guess.split_note(scene)
    yield side_by_side(
        [10, 8, 8],
        step.curve(HEIGHT + 78),
        [
            step.forecast(),
            step.guesses("own-guesses", step.own, "Guesses for your sentence", 226),
            step.one_weight(),
        ],
        [
            step.other_field(),
            step.other_note(),
            step.guesses(
                "other-guesses", step.other, "Guesses for the second sentence", HEIGHT + 40
            ),
        ],
    )


def _image_update(scene: Scene, choices: BackpropChoices) -> Views:
    update = cache(partial(ImageUpdate, scene, choices))
    yield _heading(scene, lambda: image_words.update(update()), *layer_controls(scene))
    step = update()
    yield guess.right_word(scene, *step.controls())
    yield guess.split_note(scene)
    own, other = step.own, step.other
    assert other, "an image model can read any photograph"
    yield side_by_side(
        2,
        step.labels("own-guesses", own, "Guesses for your picture"),
        step.labels("other-guesses", other, "Guesses for the second picture"),
    )
    yield side_by_side(2, [step.forecast(), step.one_weight()], step.other_picture(190))


def _update_tab(scene: Scene, choices: BackpropChoices, host: Host) -> Views:
    yield (_image_update if scene.config.reads_images else _text_update)(scene, choices)
    weight = call("weight", next(iter(scene.numbers.backward.descent.weights)))
    code = (Descent.direction, moments, Descent.moved)
    yield formula_and_code(scene, host, [call("updated", weight)], *code)


DRAW_TAB = {
    "pixels": _pixels_tab,
    "loss": _loss_tab,
    "backward": _backward_tab,
    "weights": _weights_tab,
    "update": _update_tab,
}


def draw(scene: Scene, choices: BackpropChoices, host: Host) -> Views:
    yield DRAW_TAB[scene.tab(_tabs(scene))](scene, choices, host)


def _other(choices: BackpropChoices, scene: Scene) -> Numbers:
    return (in_other_picture if scene.config.reads_images else in_other_sentence)(choices, scene)


PAGE = ScenePage(
    path="backprop",
    choices=BackpropChoices,
    draw=draw,
    tabs=TABS,
    image_tabs=IMAGE_TABS,
    also_shows=LOSS_CHOICES,
    suggest=guess.suggest,
    in_use={
        "stage": lambda scene, choices: open_layer.stage_in_use(scene, choices.stage),
        "matrix": lambda scene, choices: weights.matrix_in_use(scene, choices.matrix),
    },
    shows_own_probabilities=lambda shared: True,
    addresses=lambda choices: Addresses({"other": partial(_other, choices)}),
)
