"""The Feed-forward page."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from transformer.analysis.derived_meaning import promotes
from transformer.model.experts import MixtureOfExperts, route
from transformer.model.mlp import MLP
from transformer.scene.opening import with_suggestion
from transformer.scene.scene import Addresses, Scene
from transformer.scene.selection import Suggestion
from transformer.views.common.refusals import require_part
from transformer.views.common.selectors import layer_controls
from transformer.views.common.shown_patch import suggest_patch
from transformer.views.common.source import formula_and_code
from transformer.views.common.suggestions import hardest_step
from transformer.views.components import Description, Views, heading, picture, side_by_side, tables
from transformer.views.feed_forward import experts, image, neuron, passages, pictures, scans, words
from transformer.views.feed_forward.choices import NeuronChoices
from transformer.views.host import Host
from transformer.views.page import ScenePage

TABS = {"token": "One token", "neurons": "Most active neurons", "neuron": "What a neuron does"}


def _tabs(scene: Scene) -> dict[str, str]:
    return {"experts": "Experts", **TABS} if scene.config.experts else TABS


def _formula(scene: Scene, host: Host, card: neuron.Card | None = None) -> Description | None:
    names = scene.names("mlp", "router", "routing", "pre", "gate", "linear", "post", "out")
    code: list[Callable[..., Any]] = [MLP.forward, MLP.neurons]
    if scene.config.experts:
        code = [MixtureOfExperts.neurons, route, *code]
    if card:
        code.append(promotes)
        if neuron.reaches_logits(scene):
            names.append(card.promotes)
    return formula_and_code(scene, host, names, *code)


def _experts_tab(scene: Scene, choices: NeuronChoices, host: Host) -> Views:
    yield heading(words.experts(scene), *layer_controls(scene), tabs=_tabs(scene))
    yield experts.routing(scene, 400)
    yield experts.load(scene, 164)
    yield _formula(scene, host)


def _token_tab(scene: Scene, choices: NeuronChoices, host: Host) -> Views:
    yield heading(words.one_token(scene), *layer_controls(scene), tabs=_tabs(scene))
    beside = [pictures.top_neurons(scene), pictures.activation_curve(scene)]
    yield side_by_side([2, 1], pictures.steps(scene), beside)
    yield _formula(scene, host)


def _most_active_tab(scene: Scene, choices: NeuronChoices, host: Host) -> Views:
    drawn = pictures.busiest_neurons(scene)
    drawn.outline = words.quoted_column(drawn)
    yield heading(words.most_active(scene, drawn), *layer_controls(scene), tabs=_tabs(scene))
    yield picture.row(drawn, height=525)
    yield _formula(scene, host)


def _neuron_tab(scene: Scene, choices: NeuronChoices, host: Host) -> Views:
    card = neuron.Card(scene, choices)
    yield heading(words.one_neuron(card), *card.pickers(), tabs=_tabs(scene))
    scan, notes = scans.carry_on(scene, choices, host)
    # The note takes its room from the table, so that it is in sight beside the field.
    note = tables.note(" ".join(notes)) if notes else None
    scanned = [card.passages(scan, 400 if notes else 486), note, card.own_passages()]
    yield side_by_side(
        [14, 13, 15, 14], card.candidates(525), card.tokens(519), scanned, card.dial(525)
    )
    yield _formula(scene, host, card)


DRAW_TAB = {
    "experts": _experts_tab,
    "token": _token_tab,
    "neurons": _most_active_tab,
    "neuron": _neuron_tab,
}


def draw(scene: Scene, choices: NeuronChoices, host: Host) -> Views:
    require_part(scene, "mlp")
    if scene.config.reads_images:
        yield image.draw(scene, choices)
        yield _formula(scene, host)
        return
    yield DRAW_TAB[scene.tab(_tabs(scene))](scene, choices, host)


def suggest(scene: Scene, choices: NeuronChoices) -> Suggestion:
    """The neuron is picked for the token, so a translation's step is settled first."""
    # With no label to help, the class token's neurons are of less interest than a patch's.
    is_unlabelled = scene.config.reads_images and not scene.config.predicts
    step = suggest_patch(scene) if is_unlabelled else hardest_step(scene, choices)
    return replace(step, head=neuron.suggest(with_suggestion(scene, step), choices).head)


def addresses(choices: NeuronChoices) -> Addresses:
    return Addresses({"passage": partial(passages.in_passage, choices), "dialled": neuron.dialled})


PAGE = ScenePage(
    path="feed-forward",
    choices=NeuronChoices,
    draw=draw,
    tabs=TABS,
    suggest=suggest,
    addresses=addresses,
)
