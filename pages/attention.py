import streamlit as st

from transformer.model.attention import Attention, attention_scores, masked_softmax
from transformer.ui import controls, picture, tables
from transformer.ui.screen import Screen
from transformer.ui.source import formula_and_code
from transformer.ui.views import attention, attention_steps
from transformer.ui.views.head_finder import Finder

screen = Screen.current()
TABS = {"heads": "All heads", "steps": "Step by step", "find": "Find the head"}
tab, view = screen.tab(TABS), attention.AttentionView(screen)


def heading(look_for: str) -> None:
    scrubbers = (*screen.stack_control(cross=True), screen.layer_control(), screen.head_control())
    screen.heading("Attention", look_for, TABS, *scrubbers)


if tab == "heads":
    heading(
        "Each row shows where one token reads from (not why the model answers as it does). Hover "
        "a token to light up the sentence; click a head to choose it."
    )
    pattern = view.pattern()
    left, middle, right = st.columns([9, 10, 7])
    with left:
        view.show_all_heads(height=488)
    with middle:
        picture.show(pattern, height=488)
    with right:
        attention.show_lines(pattern, height=488)
    controls.row(*view.options())
elif tab == "steps":
    heading(
        f"Head {screen.layer}.{screen.head} from start to finish: two steps make its pattern, "
        "and two more, below, use it. Follow the marked row, and click any cell."
    )
    view.pattern("one")  # settles which token is marked
    attention_steps.show(view)
else:
    finder = Finder(view)
    heading(
        "Browsing rarely finds the interesting head. Pick two tokens, and every head is ranked "
        "by the attention between them."
    )
    finder.show_pickers()
    controls.row(*finder.options())
    pattern = view.pattern("one")
    left, middle, right = st.columns([10, 9, 7])
    with left:
        finder.show_ranking(height=390)
    with middle:
        picture.show(pattern, height=390)
    with right:
        attention.show_lines(pattern, height=390)
    finder.show_meanings()

if screen.choices.aside and tab != "steps":
    tables.note(attention.SINK_NOTE)

steps = ("q", "k", "v", "q_rot", "scores", "pattern", "z", "out")
formula_and_code(
    screen, [*map(view.name, steps)], Attention.forward, attention_scores, masked_softmax
)
