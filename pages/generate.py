import streamlit as st

from transformer.analysis.derived_output import PROBABILITIES
from transformer.generation.cache import KVCache
from transformer.generation.decoding import Decoder, write
from transformer.ui.model_choice import does_not_apply
from transformer.ui.screen import Screen
from transformer.ui.source import formula_and_code
from transformer.ui.views.generate import Generation

screen = Screen.current()
screen.part = screen.config.last_stack

if not (screen.config.decoder_layers and screen.config.predicts):
    why = (
        "Writing needs a decoder that predicts the next token. This model reads a whole text at "
        "once and has no next token to give."
    )
    does_not_apply(f"{screen.loaded.source.title} cannot generate", why, "gpt2")
else:
    generation = Generation(screen)
    look_for = (
        "The model writes one token, reads it, and goes again. Click a written token to see what "
        "else it might have been, and take another branch."
    )
    screen.heading("Generate", look_for, None, *generation.scrubbers())
    generation.show_controls()
    text, costs = st.columns([14, 8])
    with text:
        generation.show_text()
    with costs:
        generation.show_cost()
    left, middle, right = st.columns([8, 6, 8])
    with left:
        generation.show_alternatives()
    with middle:
        generation.show_attention()
    with right:
        generation.show_cache()
    if not generation.playing:
        generation.show_cost_curves()
    formula_and_code(screen, [PROBABILITIES], write, Decoder.logits_after, KVCache.__call__)
