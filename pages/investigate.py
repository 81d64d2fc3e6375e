import streamlit as st

from transformer.analysis.ablation import head_means, switched_off
from transformer.analysis.attribution import BY_LAYER, READOUT, Attribution
from transformer.analysis.derived_output import PROBABILITIES
from transformer.analysis.lens import lens_logits, read_out
from transformer.analysis.pairs import line_up
from transformer.analysis.sweep import Sweep, patch_from
from transformer.trace.swaps import swapping
from transformer.ui import controls
from transformer.ui.screen import Screen
from transformer.ui.source import formula_and_code
from transformer.ui.views.investigate import attribution, compare, questions, sweeping, target
from transformer.ui.views.investigate.ablation import Switchboard
from transformer.ui.views.investigate.lens import Lens
from transformer.ui.views.investigate.patching import Patching, require_equal_lengths

screen = Screen.current()
tab, tool = screen.tab(questions.TABS), screen.choices.compare
questions.keep_track(screen, tool if tab == "compare" else tab)
sweeping.notice_typing(screen.session)
HEIGHT = 532


def heading(look_for: str) -> None:
    tools = [controls.segments("Compare", "compare", tool, compare.TOOLS)] * (tab == "compare")
    screen.heading("Investigate", look_for, questions.TABS, *tools)


if tab == "start":
    heading(
        "Why did the model say that? Pick a question: each opens on an example, or on your text."
    )
    questions.show(screen)
elif tab == "lens":
    heading(
        "Each row is what the model would say if it stopped after that layer. Read down a column "
        "to see the answer appear; the last row is the real output."
    )
    target.look_at_the_output(screen)
    goal = target.ask_for_goal(screen, tab, target.likeliest(screen.numbers, screen.token))
    lens = Lens(screen, goal)
    grid, curves = st.columns([7, 3])
    with grid:
        lens.show_grid(HEIGHT)
    with curves:
        lens.show_curves((HEIGHT - 6) // 2)
    formula_and_code(screen, ["logits", f"rank({goal.answer})"], read_out, lens_logits)
elif tab == "attribution":
    heading(
        "The logit is a sum. Orange parts push the answer up and teal ones push it down. A second "
        "word to weigh it against cancels what lifts every token alike."
    )
    target.look_at_the_output(screen)
    attribution.require_split(screen)
    goal = target.ask_for_goal(screen, tab, target.likeliest(screen.numbers, screen.token))
    split = Attribution(screen.numbers, goal)
    attribution.show_sum(screen, split)
    left, right = st.columns([3, 2])
    with left:
        attribution.show_map(screen, HEIGHT - 70)
    with right, st.container(key="parts"):
        attribution.show_largest(screen, split, HEIGHT - 70)
    names = [f"written({screen.stack}.0.attn)", READOUT, BY_LAYER]
    formula_and_code(
        screen, names, Attribution.written, Attribution.add_readout, Attribution.credit
    )
elif tab == "ablation":
    heading(
        "Click a head off, and watch the prediction. On the map, a teal head helps: the score "
        "falls without it. Heads stay off on every page until you restore them."
    )
    target.look_at_the_output(screen)
    board = Switchboard(screen)
    goal = board.ask_for_goal()
    left, middle, right = st.columns([9, 9, 10])
    with left:
        board.show_switches(HEIGHT)
    with middle, st.container(key="effect"):
        board.show_effect(goal, HEIGHT)
    with right:
        board.show_sweep(goal, HEIGHT)
    formula_and_code(screen, [goal.score.name, "change()"], switched_off, swapping, head_means)
elif tool == "attention":
    heading("One head on both sentences. In the difference, orange is where the first looks more.")
    most = screen.session.take("most_different")
    second_row = st.container()
    try:
        pair = compare.read_pair(screen)
        if most:
            compare.go_to_most_different_head(screen, pair)
    finally:  # the sliders come first on the screen, but may have just been moved
        with second_row:
            compare.show_second_sentence(
                screen,
                *screen.stack_control(cross=True),
                screen.layer_control(),
                screen.head_control(),
                controls.button("Most different head", controls.act("most_different")),
            )
    compare.show_tokens(screen, pair)
    compare.show_attention(screen, pair, HEIGHT - 66)
    formula_and_code(screen, [pair.difference(screen.name("attn.pattern"))], line_up)
elif tool == "predictions":
    heading("What the model expects in each sentence. Click a token to see its two forecasts.")
    target.look_at_the_output(screen)
    compare.show_second_sentence(screen)
    pair = compare.read_pair(screen)
    compare.prefer_a_shared_token(screen, pair)
    compare.show_tokens(screen, pair)
    left, right = st.columns(2)
    with left:
        compare.show_guesses(screen, pair, HEIGHT - 66)
    with right:
        compare.show_predictions(screen, pair, HEIGHT - 66)
    formula_and_code(screen, [PROBABILITIES], line_up)
elif tool == "vector":
    heading(
        "A word starts as the same vector in both sentences, and attention then mixes its context "
        "in. Click a token to follow it through the layers."
    )
    compare.show_second_sentence(screen, *screen.stack_control(), screen.layer_control())
    pair = compare.read_pair(screen)
    compare.prefer_a_shared_token(screen, pair)
    compare.show_tokens(screen, pair)
    left, right = st.columns(2)
    with left:
        compare.show_likeness(screen, pair, HEIGHT - 66)
    with right:
        compare.show_vectors(screen, pair, HEIGHT - 66)
    formula_and_code(screen, [pair.likeness(screen.name("resid_post"))], line_up)
else:
    heading(
        "Each cell copies one value from the second sentence into the first. At 0 nothing changes; "
        "at 1 that value alone brings the second sentence's answer."
    )
    target.look_at_the_output(screen)
    compare.show_second_sentence(screen)
    pair = compare.read_pair(screen)
    compare.show_tokens(screen, pair)
    require_equal_lengths(pair)
    patching = Patching(screen, pair)
    goal = patching.ask_for_goal()
    patching.show(goal, HEIGHT - 146)
    formula_and_code(screen, [goal.score.name, "patches(by_head)"], patch_from, Sweep.run)
