"""The Investigate page."""

from collections.abc import Callable
from functools import cache

from transformer.analysis import PROBABILITIES, call
from transformer.analysis.ablation import head_means, switched_off
from transformer.analysis.attribution import BY_LAYER, READOUT, Attribution
from transformer.analysis.lens import lens_logits, read_out
from transformer.analysis.occlusion import Occlusion
from transformer.analysis.pairs import Pair, line_up
from transformer.analysis.sweep import Sweep, patch_from
from transformer.scene.scene import Scene
from transformer.scene.selection import Suggestion
from transformer.trace.intervention import intervening
from transformer.views.common.captions import heading_or
from transformer.views.common.refusals import require_output
from transformer.views.common.selectors import head_controls, layer_controls
from transformer.views.common.source import formula_and_code
from transformer.views.components import (
    Caption,
    Description,
    Shown,
    Views,
    act,
    button,
    choose,
    controls,
    place,
    side_by_side,
)
from transformer.views.host import Host
from transformer.views.investigate import (
    ablation,
    attribution,
    captions,
    compare,
    comparison_captions,
    models,
    own_sentence,
    patching,
    questions,
    second_text,
    sweeps,
    target,
    words,
)
from transformer.views.investigate.addresses import addresses
from transformer.views.investigate.choices import InvestigateChoices
from transformer.views.investigate.images import tabs as image_tabs
from transformer.views.investigate.images import words as image_words
from transformer.views.investigate.lens import Lens
from transformer.views.investigate.sweep_map import so_far
from transformer.views.page import ScenePage

HEIGHT = 532
COMPARISON_HEIGHT = 496  # the height that is left under a comparison's controls
BELOW_BOTH = COMPARISON_HEIGHT - 88  # the height that is left under the two sentences
NO_OUTPUT = "On the last tab, you can still compare how it reads two sentences."
PURPOSE = "Each card is an experiment that shows something of how the model reads a text."


def _heading(scene: Scene, choices: InvestigateChoices, caption: Callable[[], Caption]) -> Shown:
    """Without a caption, a tab opens with the words of its card."""
    if scene.config.reads_images:
        return image_tabs.heading(scene, caption), image_tabs.original_notice(choices)
    tab = scene.tab(questions.TABS)
    has_two_models = tab == "compare" and models.other(scene, choices)
    card = questions.QUESTIONS.get(
        "patching" if (tab, choices.compare) == ("compare", "patching") else tab
    )

    def checked() -> Caption:
        if questions.asks_about_output(scene.choices, choices) and not has_two_models:
            require_output(scene)
        return caption()

    return heading_or(card.about if card else PURPOSE, checked)


def _start_tab(scene: Scene, choices: InvestigateChoices, host: Host) -> Views:
    yield _heading(scene, choices, lambda: captions.start(scene))
    yield questions.cards(scene, own_sentence.own_sentences(scene, choices, host))


def _words_tab(scene: Scene, choices: InvestigateChoices, host: Host) -> Views:
    inquiry = cache(lambda: sweeps.inquire(choices, host, "words", words.survey(scene, choices)))
    yield _heading(scene, choices, lambda: captions.which_words(scene, choices, inquiry()))
    require_output(scene, NO_OUTPUT)
    yield words.goal_row(scene, choices)
    bars = so_far(scene.numbers, inquiry(), HEIGHT - 46)
    yield side_by_side([3, 2], bars, words.saliency_table(scene, HEIGHT - 46))
    yield formula_and_code(scene, host, ["mattered()"], Occlusion.without, Occlusion.run)


def _lens_tab(scene: Scene, choices: InvestigateChoices, host: Host) -> Views:
    lens = cache(lambda: Lens(scene, target.goal_of(scene, choices, "lens")))
    reads_images = scene.config.reads_images
    caption = image_words.when_it_knew if reads_images else captions.when_it_knew
    yield _heading(scene, choices, lambda: caption(lens()))
    require_output(scene, NO_OUTPUT)
    yield target.goal_row(scene, choices, "lens")
    rise = lens().rise((HEIGHT - 6) // 2)
    if reads_images:
        yield side_by_side([3, 2], image_tabs.by_layer(lens(), HEIGHT), rise)
    else:
        yield side_by_side([7, 3], lens().grid(HEIGHT), rise)
    names = ["logits", f"rank({lens().goal.answer})"]
    yield formula_and_code(scene, host, names, read_out, lens_logits)


def _attribution_tab(scene: Scene, choices: InvestigateChoices, host: Host) -> Views:
    @cache
    def split() -> Attribution:
        attribution.require_split(scene)
        return Attribution(scene.numbers, target.goal_of(scene, choices, "attribution"))

    caption = image_words.which_parts if scene.config.reads_images else captions.which_parts
    yield _heading(scene, choices, lambda: caption(scene, split()))
    require_output(scene, NO_OUTPUT)
    attribution.require_split(scene)
    alone = controls.toggle("Without a rival", "alone", choices.alone and not choices.rival)
    yield target.goal_row(scene, choices, "attribution", alone | {"also": choose(rival="")})
    yield attribution.total(scene, split())
    largest = place("parts", attribution.largest_parts(scene, split(), HEIGHT - 70))
    yield side_by_side([3, 2], attribution.by_layer(scene, HEIGHT - 70), largest)
    names = [f"written({scene.stack}.0.attn)", READOUT, BY_LAYER]
    code = (Attribution.written, Attribution.add_readout, Attribution.credit)
    yield formula_and_code(scene, host, names, *code)


def _ablation_tab(scene: Scene, choices: InvestigateChoices, host: Host) -> Views:
    goal = cache(lambda: target.goal_of(scene, choices, "ablation"))
    inquiry = cache(
        lambda: sweeps.inquire(choices, host, "ablation", ablation.survey(scene, choices, goal()))
    )
    part = ablation.edited_part(scene, choices)
    caption = image_words.which_heads if scene.config.reads_images else captions.which_heads
    yield _heading(scene, choices, lambda: caption(scene, goal(), part, inquiry()))
    require_output(scene, NO_OUTPUT)
    yield ablation.goal_row(scene, choices)
    yield side_by_side(
        [9, 9, 10],
        ablation.switches(scene, choices, HEIGHT),
        [
            place("effect", ablation.effect(scene, goal(), HEIGHT - 66)),
            ablation.why_tabs_differ(scene),
        ],
        so_far(scene.numbers, inquiry(), HEIGHT - 46),
    )
    names = [goal().score.name, "change()"]
    yield formula_and_code(scene, host, names, switched_off, intervening, head_means)


def _both_sentences(
    scene: Scene,
    choices: InvestigateChoices,
    caption: Callable[[Scene, Pair], Caption],
    *selectors: Description,
) -> Views:
    """What every comparison of two sentences begins with."""
    yield _heading(scene, choices, lambda: caption(scene, compare.pair_of(scene, choices)))
    tools = controls.segments("Compare", "compare", choices.compare, compare.TOOLS)
    yield controls.row(tools, models.picker(scene, choices))
    if questions.asks_about_output(scene.choices, choices):
        require_output(scene, NO_OUTPUT)
    yield compare.second_sentence(scene, choices, *selectors)
    yield second_text.way_back(scene, choices)
    yield compare.cut_notes(scene, choices)
    yield compare.lined_up(scene, choices, compare.pair_of(scene, choices))


def _compare_models(scene: Scene, choices: InvestigateChoices, host: Host) -> Views:
    def caption() -> Caption:
        second = models.second_scene(scene, choices)
        return comparison_captions.two_models(scene, second, models.tool_of(scene, choices))

    yield _heading(scene, choices, caption)
    yield models.pickers(scene, choices)
    yield models.reading_notes(scene, choices)
    yield side_by_side(2, *models.pictures(scene, choices, COMPARISON_HEIGHT))
    yield models.formula(scene, choices, host)


def _compare_attention(scene: Scene, choices: InvestigateChoices, host: Host) -> Views:
    most_different = button(
        "Most different head", act("most_different"), disabled=choices.most_different
    )
    selectors = (*head_controls(scene, cross=True), most_different)
    yield _both_sentences(scene, choices, comparison_captions.attention, *selectors)
    yield compare.attention(scene, Pair(scene.numbers), BELOW_BOTH)
    names = [call("difference", scene.name("attn", "pattern"))]
    yield formula_and_code(scene, host, names, line_up)


def _compare_predictions(scene: Scene, choices: InvestigateChoices, host: Host) -> Views:
    yield _both_sentences(scene, choices, comparison_captions.predictions)
    pair = Pair(scene.numbers)
    if scene.config.labelled == "each":
        guesses = compare.best_guesses(scene, pair, BELOW_BOTH)
        yield side_by_side(2, guesses, compare.predictions(scene, pair, BELOW_BOTH))
    else:
        yield compare.predictions(scene, pair, BELOW_BOTH)
    yield formula_and_code(scene, host, [PROBABILITIES], line_up)


def _compare_vectors(scene: Scene, choices: InvestigateChoices, host: Host) -> Views:
    yield _both_sentences(scene, choices, comparison_captions.one_word, *layer_controls(scene))
    pair = Pair(scene.numbers)
    likeness = compare.likeness(scene, pair, BELOW_BOTH)
    yield side_by_side(2, likeness, compare.vectors(scene, pair, BELOW_BOTH))
    names = [call("likeness", scene.name("", "resid_post"))]
    yield formula_and_code(scene, host, names, line_up)


def _compare_by_patching(scene: Scene, choices: InvestigateChoices, host: Host) -> Views:
    goal = cache(lambda: target.goal_of(scene, choices, "patching"))
    inquiry = cache(
        lambda: sweeps.inquire(choices, host, "patching", patching.survey(scene, choices, goal()))
    )

    def caption(scene: Scene, _: Pair) -> Caption:
        patching.require_equal_lengths(scene)
        return comparison_captions.patching(scene, goal(), inquiry())

    yield _both_sentences(scene, choices, caption)
    patching.require_equal_lengths(scene)
    yield patching.goal_row(scene, choices)
    yield so_far(scene.numbers, inquiry(), COMPARISON_HEIGHT - 162)
    names = [goal().score.name, "patches(by_head)"]
    yield formula_and_code(scene, host, names, patch_from, Sweep.run)


DRAW_COMPARISON = {
    "attention": _compare_attention,
    "predictions": _compare_predictions,
    "vector": _compare_vectors,
    "patching": _compare_by_patching,
}


def _compare_tab(scene: Scene, choices: InvestigateChoices, host: Host) -> Views:
    if models.other(scene, choices):
        yield _compare_models(scene, choices, host)
    else:
        yield DRAW_COMPARISON[choices.compare](scene, choices, host)


DRAW_TAB = {
    "start": _start_tab,
    "words": _words_tab,
    "lens": _lens_tab,
    "attribution": _attribution_tab,
    "ablation": _ablation_tab,
    "compare": _compare_tab,
    "cover": image_tabs.cover_tab,
}


def draw(scene: Scene, choices: InvestigateChoices, host: Host) -> Views:
    if scene.config.reads_images:
        tab = scene.tab(image_tabs.TABS)
    else:
        tab = scene.tab(questions.TABS)
        own_sentence.keep_track(scene, choices, host, choices.compare if tab == "compare" else tab)
    sweeps.notice_typing(choices, host)
    yield DRAW_TAB[tab](scene, choices, host)


def suggest(scene: Scene, choices: InvestigateChoices) -> Suggestion:
    return Suggestion() if scene.config.reads_images else compare.suggest(scene, choices)


PAGE = ScenePage(
    path="investigate",
    choices=InvestigateChoices,
    draw=draw,
    tabs=questions.TABS,
    image_tabs=image_tabs.TABS,
    also_shows=("ablation",),
    picks_for_itself=("most_different",),
    part=questions.part,
    suggest=suggest,
    actions=compare.ACTIONS,
    addresses=addresses,
    shows_own_probabilities=lambda shared: True,
    other_texts=lambda choices: choices.second,
)
