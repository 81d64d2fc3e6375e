import streamlit as st

from transformer.analysis.derived_output import PROBABILITIES
from transformer.generation.cache import KVCache
from transformer.generation.decoding import Decoder, write
from transformer.views.notices import does_not_apply
from transformer.ui.bridge import show
from transformer.ui.state.session import current_scene
from transformer.ui.bridge.source import formula_and_code
from transformer.views.generate import Generation

scene = current_scene()
scene.part = scene.config.last_stack

if not (scene.config.decoder_layers and scene.config.predicts):
    why = (
        "Writing needs a decoder that predicts the next token. This model reads a whole text at "
        "once and has no next token to give."
    )
    show(does_not_apply(f"{scene.loaded.source.title} cannot generate", why, "gpt2"))
else:
    generation = Generation(scene)
    look_for = (
        "The model writes one token, reads it, and goes again. Click a written token to see what "
        "else it might have been, and take another branch."
    )
    show(scene.heading("Generate", look_for, None, *generation.scrubbers()))
    show(generation.buttons())
    text, costs = st.columns([14, 8])
    with text:
        show(generation.text())
    with costs:
        show(generation.cost())
    left, middle, right = st.columns([8, 6, 8])
    with left:
        show(generation.alternatives())
    with middle:
        show(generation.attention())
    with right:
        show(generation.cache())
    if not generation.playing:
        show(generation.cost_curves())
    formula_and_code(scene, [PROBABILITIES], write, Decoder.logits_after, KVCache.__call__)
