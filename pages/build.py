import streamlit as st

from transformer.analysis import breaking, sizing
from transformer.checkpoints.seeded import seeded_transformer
from transformer.model.block import Block
from transformer.ui.bridge import show
from transformer.ui.state.session import current_scene
from transformer.ui.bridge.source import formula_and_code
from transformer.views import design
from transformer.views.break_it import Comparison

scene = current_scene()
TABS = {"design": "Design", "sizing": "Sizing", "break": "Break it"}
tab = scene.tab(TABS)
FLOPS = (
    r"\text{FLOPs per token} \approx 2 \cdot \text{weights in matrices}"
    r" + 4 \cdot \text{length} \cdot d \cdot \text{layers}"
)

if tab == "design":
    look_for = (
        "Choose the parts of a new model, and watch where its parameters go. It will be "
        "untrained: its numbers are real, but mean nothing yet."
    )
    show(scene.heading("Build", look_for, TABS))
    form, sizes = st.columns(2)
    with form:
        show(design.presets(scene))
        show(design.build_button(scene))
        show(design.form(scene))
    with sizes:
        show(design.draft_sizing(scene))
    formula_and_code(scene, [], seeded_transformer, sizing.parameters_by_part, formula=FLOPS)
elif tab == "sizing":
    chooser, config = design.sized_model(scene)
    look_for = (
        "All of this follows from the config, before a weight is loaded. Attention grows with "
        "the square of the length, and the KV cache in step with it."
    )
    show(scene.heading("Build", look_for, TABS, chooser))
    parts, growth = st.columns(2)
    with parts:
        show(design.parts(config))
        show(design.padding(config, config.vocab_size))
    with growth:
        show(design.growth(config, 300))
        show(design.flops(config, 220))
    formula_and_code(scene, [], sizing.parameters_by_part, sizing.flops_per_token, formula=FLOPS)
else:
    if scene.choices.look == "gradient":
        scene.part = scene.config.last_stack
    if scene.choices.look == "order":
        scene.part = next(iter(scene.config.stacks))
    comparison = Comparison(scene)
    look_for = (
        "Take one idea away and see what it was for. The switches stay on, on every page, until "
        "you restore them."
    )
    scrubbers = (
        [scene.layer_control(), scene.head_control()] if comparison.look == "attention" else []
    )
    stacks = scene.stack_control() if comparison.look in ("attention", "size") else []
    show(scene.heading("Build", look_for, TABS, *stacks, *scrubbers))
    show(comparison.switches())
    show(comparison.experiments())
    show(comparison.what_happened())
    for column, side in zip(st.columns(2), comparison.sides, strict=True):
        drawing, guesses = column.columns([2, 1])
        with drawing:
            show(comparison.drawing(side))
        with guesses:
            show(comparison.prediction(side))
    names = [scene.name(step) for step in ("attn.scores", "resid_mid", "resid_post")]
    formula_and_code(scene, names, breaking.without, Block.forward, breaking.gradient_sizes)
