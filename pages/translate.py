import streamlit as st

from transformer.model.attention import visibility
from transformer.model.transformer import Transformer
from transformer.trace.inputs import shifted_right
from transformer.views.components import controls, picture, tables
from transformer.views.notices import does_not_apply
from transformer.ui.bridge import show
from transformer.ui.state.session import current_scene
from transformer.ui.bridge.source import formula_and_code
from transformer.views import attention, translate
from transformer.views.batch import Batch

scene = current_scene()
scene.part = scene.config.last_stack
TABS = {"steps": "Step by step", "training": "Training", "batch": "Batch"}
tab = scene.tab(TABS)
own_attention = "Masked self-attention" if scene.config.causal_mask else "Unmasked self-attention"
can_translate = scene.config.has_cross_attention and scene.config.predicts

if not can_translate:
    why = (
        "Translation as in the 2017 paper takes two stacks: an encoder to read the sentence and "
        "a decoder to write the new one. This model has only one."
    )
    show(does_not_apply(f"{scene.loaded.source.title} is not an encoder-decoder", why, "t5"))
elif tab == "steps":
    translation = translate.Translation(scene)
    look_for = (
        "The encoder runs once. Then the decoder writes token by token: its queries (Q) search "
        "the encoder's keys and values (K, V), which lines the two sentences up."
    )
    if len(scene.trace.ids) > translate.LONG_SENTENCE:
        look_for = (
            "This is the model's real output, but on a text this long it may skip or repeat "
            "itself. It does best, and the pictures are clearest, on one sentence."
        )
    show(scene.heading("Translate", look_for, TABS, *translate.scrubbers(scene)))
    buttons, progress = st.columns([1, 3], vertical_alignment="center")
    with buttons:
        show(translation.buttons())
    with progress:
        show(translation.progress())
    cross = translation.attention("cross", "Cross-attention")
    matrices, lines = st.columns([10, 3])
    with matrices:
        encoder = translation.attention("encoder", "Encoder self-attention")
        show(
            picture.row(encoder, translation.attention("decoder", own_attention), cross, height=466)
        )
    with lines:
        show(attention.lines(cross, 466, "Q: decoder", "K, V: encoder"))
elif tab == "training":
    translate.follow_clearest_head(scene)
    look_for = (
        "In training the decoder is given the right answer, shifted right, and predicts every "
        "position at once; the mask stops it peeking. Type your own target above."
    )
    show(scene.heading("Translate", look_for, TABS, *translate.scrubbers(scene)))
    left, right = st.columns([3, 2])
    with left:
        show(translate.training(scene))
    with right:
        show(
            picture.row(
                translate.attention(scene, "decoder", own_attention),
                height=572,
            )
        )
else:
    batch, stack = Batch(scene), scene.choices.side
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
    show(
        scene.heading(
            "Translate", look_for, TABS, controls.segments("Stack", "side", stack, sides), sentence
        )
    )
    for note in batch.notes:
        show(tables.note(note))
    show(batch.ids(stack))
    tensor, masks = st.columns([3, 1] if stack == "encoder" else [4, 3])
    with tensor:
        show(batch.tensor(stack))
    with masks:
        show(batch.masks(stack))
    sentences, proof = st.columns([3, 2], vertical_alignment="center")
    with sentences:
        show(
            controls.row(
                controls.text("More sentences, one per line", "batch", scene.choices.batch)
            )
        )
    with proof:
        change = tables.figure(batch.largest_change())
        words = "the most that padding changed any real token's final vector: rounding alone"
        show(tables.facts((change, words), height=56))

if can_translate:
    names = [*(scene.name("cross", step) for step in ("q", "k", "v", "pattern")), "loss(0)"]
    formula_and_code(scene, names, Transformer.forward, shifted_right, visibility)
