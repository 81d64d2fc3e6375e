import streamlit as st

from transformer.model.attention import Attention, attention_scores, masked_softmax
from transformer.views.components import controls, picture, tables
from transformer.ui.bridge import show
from transformer.ui.state.session import current_scene
from transformer.ui.bridge.source import formula_and_code
from transformer.views import attention, attention_steps
from transformer.views.head_finder import Finder

scene = current_scene()
TABS = {"heads": "All heads", "steps": "Step by step", "find": "Find the head"}
tab, view = scene.tab(TABS), attention.AttentionView(scene)


def heading(look_for: str) -> None:
    scrubbers = (*scene.stack_control(cross=True), scene.layer_control(), scene.head_control())
    show(scene.heading("Attention", look_for, TABS, *scrubbers))


if tab == "heads":
    heading(
        "Each row shows where one token reads from (not why the model answers as it does). Hover "
        "a token to light up the sentence; click a head to choose it."
    )
    pattern = view.pattern()
    left, middle, right = st.columns([9, 10, 7])
    with left:
        show(view.heads_grid(height=488))
    with middle:
        show(picture.row(pattern, height=488))
    with right:
        show(attention.lines(pattern, height=488))
    show(controls.row(*view.options()))
elif tab == "steps":
    heading(
        f"Head {scene.layer}.{scene.head} from start to finish: two steps make its pattern, "
        "and two more, below, use it. Follow the marked row, and click any cell."
    )
    view.pattern("one")  # settles which token is marked
    show(attention_steps.show(view))
else:
    finder = Finder(view)
    heading(
        "Browsing rarely finds the interesting head. Pick two tokens, and every head is ranked "
        "by the attention between them."
    )
    show(finder.pickers())
    show(controls.row(*finder.options()))
    pattern = view.pattern("one")
    left, middle, right = st.columns([10, 9, 7])
    with left:
        show(finder.table(height=390))
    with middle:
        show(picture.row(pattern, height=390))
    with right:
        show(attention.lines(pattern, height=390))
    show(finder.meanings())

if scene.choices.aside and tab != "steps":
    show(tables.note(attention.SINK_NOTE))

steps = ("q", "k", "v", "q_rot", "scores", "pattern", "z", "out")
formula_and_code(
    scene, [*map(view.name, steps)], Attention.forward, attention_scores, masked_softmax
)
