import streamlit as st

from transformer.model.attention import visibility
from transformer.model.transformer import Transformer
from transformer.trace.inputs import shifted_right
from transformer.ui import controls, picture, tables
from transformer.ui.model_choice import does_not_apply
from transformer.ui.screen import Screen
from transformer.ui.source import formula_and_code
from transformer.ui.views import attention, translate
from transformer.ui.views.batch import Batch

screen = Screen.current()
screen.part = screen.config.last_stack
TABS = {"steps": "Step by step", "training": "Training", "batch": "Batch"}
tab = screen.tab(TABS)
own_attention = "Masked self-attention" if screen.config.causal_mask else "Unmasked self-attention"
can_translate = screen.config.has_cross_attention and screen.config.predicts

if not can_translate:
    why = (
        "Translation as in the 2017 paper takes two stacks: an encoder to read the sentence and "
        "a decoder to write the new one. This model has only one."
    )
    does_not_apply(f"{screen.loaded.source.title} is not an encoder-decoder", why, "t5")
elif tab == "steps":
    translation = translate.Translation(screen)
    look_for = (
        "The encoder runs once. Then the decoder writes token by token: its queries (Q) search "
        "the encoder's keys and values (K, V), which lines the two sentences up."
    )
    if len(screen.trace.ids) > translate.LONG_SENTENCE:
        look_for = (
            "This is the model's real output, but on a text this long it may skip or repeat "
            "itself. It does best, and the pictures are clearest, on one sentence."
        )
    screen.heading("Translate", look_for, TABS, *translate.scrubbers(screen))
    buttons, progress = st.columns([1, 3], vertical_alignment="center")
    with buttons:
        translation.show_controls()
    with progress:
        translation.show_progress()
    cross = translation.attention("cross", "Cross-attention")
    matrices, lines = st.columns([10, 3])
    with matrices:
        encoder = translation.attention("encoder", "Encoder self-attention")
        picture.show(encoder, translation.attention("decoder", own_attention), cross, height=466)
    with lines:
        attention.show_lines(cross, 466, "Q: decoder", "K, V: encoder")
elif tab == "training":
    translate.follow_clearest_head(screen)
    look_for = (
        "In training the decoder is given the right answer, shifted right, and predicts every "
        "position at once; the mask stops it peeking. Type your own target above."
    )
    screen.heading("Translate", look_for, TABS, *translate.scrubbers(screen))
    left, right = st.columns([3, 2])
    with left:
        translate.show_training(screen)
    with right:
        picture.show(
            translate.attention(screen, "decoder", own_attention),
            height=572,
        )
else:
    batch, stack = Batch(screen), screen.choices.side
    sides = {"encoder": "Encoder", "decoder": "Decoder"}
    look_for = (
        "Sentences of different lengths share one tensor. The short ones are padded, and a mask "
        "hides the padding, so no real token reads it."
        if stack == "encoder"
        else "The decoder's sentences are padded too. Its causal mask also hides what it has not "
        "written yet."
    )
    sentence = controls.slider(
        "Masks of sentence", "sentence", batch.sentence, len(batch.alone) - 1
    )
    screen.heading(
        "Translate", look_for, TABS, controls.segments("Stack", "side", stack, sides), sentence
    )
    for note in batch.notes:
        tables.note(note)
    batch.show_ids(stack)
    tensor, masks = st.columns([3, 1] if stack == "encoder" else [4, 3])
    with tensor:
        batch.show_tensor(stack)
    with masks:
        batch.show_masks(stack)
    sentences, proof = st.columns([3, 2], vertical_alignment="center")
    with sentences:
        controls.row(controls.lines("More sentences, one per line", "batch", screen.choices.batch))
    with proof:
        change = tables.figure(batch.largest_change())
        words = "the most that padding changed any real token's final vector: rounding alone"
        tables.facts((change, words), height=56)

if can_translate:
    names = [*(screen.name(f"cross.{step}") for step in ("q", "k", "v", "pattern")), "loss(0)"]
    formula_and_code(screen, names, Transformer.forward, shifted_right, visibility)
