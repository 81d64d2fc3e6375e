import streamlit as st

from transformer.analysis.derived_output import PROBABILITIES
from transformer.generation.sampling import Sampling
from transformer.model.transformer import Transformer
from transformer.ui.model_choice import does_not_apply
from transformer.ui.screen import Screen
from transformer.ui.source import formula_and_code
from transformer.ui.views import next_token

screen = Screen.current()
screen.part = screen.config.last_stack

if not screen.config.predicts:
    why = "This checkpoint ends at its vectors. It has no output layer to turn them into tokens."
    does_not_apply("This model predicts no tokens", why, "gpt2")
else:
    expected = next_token.forecast_of(screen)
    screen.heading(
        "Next token" if screen.config.decoder_layers else "Fill the gap",
        "The final vector scores every token, and softmax makes the scores probabilities. "
        "Temperature flattens or sharpens them; top-k and top-p cut off the tail."
        if screen.config.decoder_layers
        else (
            "An encoder does not predict what comes next: it guesses what stands in each place. "
            "Type [MASK] to hide a word from it."
        ),
        None,
        *next_token.sampling_controls(screen.choices),
    )
    left, right = st.columns([2, 3])
    with left:
        next_token.show_vectors(screen)
        next_token.show_what_is_left(screen, expected)
    with right:
        next_token.show_candidates(screen, expected)
    next_token.show_surprise(screen)

    names = ["logits", PROBABILITIES, f"entropy({PROBABILITIES})", "surprise()"]
    formula_and_code(
        screen, names, Transformer.unembed, Sampling.heated, Sampling.kept, Sampling.probabilities
    )
