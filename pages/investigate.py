import streamlit as st

from transformer.analysis.ablation import head_means, switched_off
from transformer.analysis.attribution import BY_LAYER, READOUT, Attribution
from transformer.analysis.derived_output import PROBABILITIES
from transformer.analysis.lens import lens_logits, read_out
from transformer.analysis.pairs import line_up
from transformer.analysis.sweep import Sweep, patch_from
from transformer.trace.swaps import swapping
from transformer.views.components import controls
from transformer.ui.bridge import show
from transformer.ui.state.session import current_scene
from transformer.ui.bridge.source import formula_and_code
from transformer.views.investigate import attribution, compare, questions, sweeping, target
from transformer.views.investigate.ablation import Switchboard
from transformer.views.investigate.lens import Lens
from transformer.views.investigate.patching import Patching, require_equal_lengths

scene = current_scene()
tab, tool = scene.tab(questions.TABS), scene.choices.compare
questions.keep_track(scene, tool if tab == "compare" else tab)
sweeping.notice_typing(scene.session)
HEIGHT = 532


def heading(look_for: str) -> None:
    tools = [controls.segments("Compare", "compare", tool, compare.TOOLS)] * (tab == "compare")
    show(scene.heading("Investigate", look_for, questions.TABS, *tools))


if tab == "start":
    heading(
        "Why did the model say that? Pick a question: each opens on an example, or on your text."
    )
    show(questions.show(scene))
elif tab == "lens":
    heading(
        "Each row is what the model would say if it stopped after that layer. Read down a column "
        "to see the answer appear; the last row is the real output."
    )
    target.look_at_the_output(scene)
    goal = target.ask_for_goal(scene, tab, target.likeliest(scene.numbers, scene.token))
    lens = Lens(scene, goal)
    grid, curves = st.columns([7, 3])
    with grid:
        show(lens.grid(HEIGHT))
    with curves:
        show(lens.rise((HEIGHT - 6) // 2))
    formula_and_code(scene, ["logits", f"rank({goal.answer})"], read_out, lens_logits)
elif tab == "attribution":
    heading(
        "The logit is a sum. Orange parts push the answer up and teal ones push it down. A second "
        "word to weigh it against cancels what lifts every token alike."
    )
    target.look_at_the_output(scene)
    attribution.require_split(scene)
    goal = target.ask_for_goal(scene, tab, target.likeliest(scene.numbers, scene.token))
    split = Attribution(scene.numbers, goal)
    show(attribution.total(scene, split))
    left, right = st.columns([3, 2])
    with left:
        show(attribution.by_layer(scene, HEIGHT - 70))
    with right, st.container(key="parts"):
        show(attribution.largest_parts(scene, split, HEIGHT - 70))
    names = [f"written({scene.stack}.0.attn)", READOUT, BY_LAYER]
    formula_and_code(scene, names, Attribution.written, Attribution.add_readout, Attribution.credit)
elif tab == "ablation":
    heading(
        "Click a head off, and watch the prediction. On the map, a teal head helps: the score "
        "falls without it. Heads stay off on every page until you restore them."
    )
    target.look_at_the_output(scene)
    board = Switchboard(scene)
    goal = board.ask_for_goal()
    left, middle, right = st.columns([9, 9, 10])
    with left:
        show(board.switches(HEIGHT))
    with middle, st.container(key="effect"):
        show(board.effect(goal, HEIGHT))
    with right:
        show(board.sweep(goal, HEIGHT))
    formula_and_code(scene, [goal.score.name, "change()"], switched_off, swapping, head_means)
elif tool == "attention":
    heading("One head on both sentences. In the difference, orange is where the first looks more.")
    most = scene.session.take("most_different")
    second_row = st.container()
    try:
        pair = compare.read_pair(scene)
        if most:
            compare.go_to_most_different_head(scene, pair)
    finally:  # the sliders come first on the screen, but may have just been moved
        with second_row:
            show(
                compare.second_sentence(
                    scene,
                    *scene.stack_control(cross=True),
                    scene.layer_control(),
                    scene.head_control(),
                    controls.button("Most different head", controls.act("most_different")),
                )
            )
    show(compare.lined_up(scene, pair))
    show(compare.attention(scene, pair, HEIGHT - 66))
    formula_and_code(scene, [pair.difference(scene.name("attn", "pattern"))], line_up)
elif tool == "predictions":
    heading("What the model expects in each sentence. Click a token to see its two forecasts.")
    target.look_at_the_output(scene)
    show(compare.second_sentence(scene))
    pair = compare.read_pair(scene)
    compare.prefer_a_shared_token(scene, pair)
    show(compare.lined_up(scene, pair))
    left, right = st.columns(2)
    with left:
        show(compare.best_guesses(scene, pair, HEIGHT - 66))
    with right:
        show(compare.predictions(scene, pair, HEIGHT - 66))
    formula_and_code(scene, [PROBABILITIES], line_up)
elif tool == "vector":
    heading(
        "A word starts as the same vector in both sentences, and attention then mixes its context "
        "in. Click a token to follow it through the layers."
    )
    show(compare.second_sentence(scene, *scene.stack_control(), scene.layer_control()))
    pair = compare.read_pair(scene)
    compare.prefer_a_shared_token(scene, pair)
    show(compare.lined_up(scene, pair))
    left, right = st.columns(2)
    with left:
        show(compare.likeness(scene, pair, HEIGHT - 66))
    with right:
        show(compare.vectors(scene, pair, HEIGHT - 66))
    formula_and_code(scene, [pair.likeness(scene.name("resid_post"))], line_up)
else:
    heading(
        "Each cell copies one value from the second sentence into the first. At 0 nothing changes; "
        "at 1 that value alone brings the second sentence's answer."
    )
    target.look_at_the_output(scene)
    show(compare.second_sentence(scene))
    pair = compare.read_pair(scene)
    show(compare.lined_up(scene, pair))
    require_equal_lengths(pair)
    patching = Patching(scene, pair)
    goal = patching.ask_for_goal()
    show(patching.show(goal, HEIGHT - 146))
    formula_and_code(scene, [goal.score.name, "patches(by_head)"], patch_from, Sweep.run)
