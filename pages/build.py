import streamlit as st

from transformer.analysis import breaking, sizing
from transformer.checkpoints.seeded import seeded_transformer
from transformer.model.block import Block
from transformer.ui.screen import Screen
from transformer.ui.source import formula_and_code
from transformer.ui.views import design
from transformer.ui.views.break_it import Comparison

screen = Screen.current()
TABS = {"design": "Design", "sizing": "Sizing", "break": "Break it"}
tab = screen.tab(TABS)
FLOPS = (
    r"\text{FLOPs per token} \approx 2 \cdot \text{weights in matrices}"
    r" + 4 \cdot \text{length} \cdot d \cdot \text{layers}"
)

if tab == "design":
    look_for = (
        "Choose the parts of a new model, and watch where its parameters go. It will be "
        "untrained: its numbers are real, but mean nothing yet."
    )
    screen.heading("Build", look_for, TABS)
    form, sizes = st.columns(2)
    with form:
        design.show_presets(screen)
        design.show_build_button(screen)
        design.show_form(screen)
    with sizes:
        design.show_draft_sizing(screen)
    formula_and_code(screen, [], seeded_transformer, sizing.parameters_by_part, formula=FLOPS)
elif tab == "sizing":
    chooser, config = design.sized_model(screen)
    look_for = (
        "All of this follows from the config, before a weight is loaded. Attention grows with "
        "the square of the length, and the KV cache in step with it."
    )
    screen.heading("Build", look_for, TABS, chooser)
    parts, growth = st.columns(2)
    with parts:
        design.show_parts(config)
        design.show_padding(config, config.vocab_size)
    with growth:
        design.show_growth(config, 300)
        design.show_flops(config, 220)
    formula_and_code(screen, [], sizing.parameters_by_part, sizing.flops_per_token, formula=FLOPS)
else:
    if screen.choices.look == "gradient":
        screen.part = screen.config.last_stack
    if screen.choices.look == "order":
        screen.part = next(iter(screen.config.stacks))
    comparison = Comparison(screen)
    look_for = (
        "Take one idea away and see what it was for. The switches stay on, on every page, until "
        "you restore them."
    )
    scrubbers = (
        [screen.layer_control(), screen.head_control()] if comparison.look == "attention" else []
    )
    stacks = screen.stack_control() if comparison.look in ("attention", "size") else []
    screen.heading("Build", look_for, TABS, *stacks, *scrubbers)
    comparison.show_switches()
    comparison.show_experiments()
    comparison.show_what_happened()
    for column, side in zip(st.columns(2), comparison.sides, strict=True):
        drawing, guesses = column.columns([2, 1])
        with drawing:
            comparison.show_picture(side)
        with guesses:
            comparison.show_prediction(side)
    names = [screen.name(step) for step in ("attn.scores", "resid_mid", "resid_post")]
    formula_and_code(screen, names, breaking.without, Block.forward, breaking.gradient_sizes)
