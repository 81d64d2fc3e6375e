import streamlit as st

from transformer.model.positions import distance_buckets, rotate, sinusoidal, wave_angles
from transformer.ui import controls, picture, tables
from transformer.ui.model_choice import does_not_apply, require_part
from transformer.ui.screen import Screen
from transformer.ui.source import formula_and_code
from transformer.ui.views import positions

screen = Screen.current()
TABS = {
    "tables": "Encodings",
    "waves": "Waves",
    "similar": "Similarity",
    "schemes": "Four schemes",
    "rotary": "Rotation",
}
SCHEMES = {
    "learned": "A trained vector per position is added to the token. GPT-2 and BERT do this.",
    "sinusoidal": "Fixed waves are added to the token, as in the 2017 paper. Nothing is trained.",
    "rotary": "The token is left alone. Each query and key is turned by its position, as in Llama.",
    "relative": "The token is left alone. Each score gets a bonus for its distance, as in T5.",
}
tab = screen.tab(TABS)
sliders = positions.sinusoid_controls(screen)
stacks = [] if screen.config.positions in ("sinusoidal", "rotary") else screen.stack_control()
if tab in ("tables", "waves", "similar") and screen.config.positions == "none":
    screen.heading(
        "Positions", "This model has none, but the last two tabs still show the schemes.", TABS
    )
    require_part(screen.loaded, "positions")

if tab == "tables":
    look_for = (
        "Attention is blind to order, so each position gets its own pattern: fast stripes tell "
        "neighbours apart, slow ones tell far from near."
    )
    if screen.config.positions == "relative":
        look_for = (
            "Attention is blind to order, so each head of this model learns a bonus for every "
            "distance (left). The 2017 paper gave each position its own stripes (right)."
        )
    screen.heading("Positions", look_for, TABS, *stacks, *sliders)
    picture.show(positions.own(screen), positions.sinusoid(screen), height=525)
elif tab == "waves":
    look_for = (
        "Single columns of each table, drawn as curves. The sinusoidal ones come in sine and "
        "cosine pairs that get ever slower."
    )
    own, first = positions.own(screen), screen.choices.dimension
    most = max(own.columns.size, screen.choices.width) - 1
    dimension = controls.slider("Dimension", "dimension", min(first, most), most)
    screen.heading("Positions", look_for, TABS, *stacks, dimension, sliders[0], sliders[2])
    positions.show_waves("own-waves", own, first)
    positions.show_waves("sinusoid-waves", positions.sinusoid(screen), first)
elif tab == "similar":
    look_for = (
        "Bands along the diagonal mean that what counts is how far apart two positions are, not "
        "where they are."
    )
    screen.heading("Positions", look_for, TABS, *stacks, *sliders)
    waves = positions.similarity(screen.numbers, positions.sinusoid(screen))
    picture.show(positions.own_similarity(screen), waves, height=525)
elif tab == "schemes":
    look_for = (
        "Two schemes change the token's vector once, at the start. The other two act inside "
        "every attention layer."
    )
    screen.heading("Positions", look_for, TABS, *sliders)
    for column, (scheme, sentence) in zip(st.columns(4), SCHEMES.items(), strict=True):
        with column:
            positions.show_scheme(screen, scheme)
            tables.note(sentence)
elif screen.config.d_head % 2:
    screen.heading("Positions", "Rotary positions turn a head's numbers in pairs.", TABS)
    does_not_apply("Nothing to turn", "This model's heads have an odd size.", "smollm2")
else:
    look_for = (
        "Move a query and a key along together and both turn alike, so every diagonal has one "
        "value: q · k depends only on distance."
    )
    if screen.config.positions != "rotary":
        look_for += " (This model does not turn them itself.)"
    pair = controls.slider(
        "Pair", "dimension", positions.pair_of(screen), screen.config.d_head // 2 - 1
    )
    screen.heading("Positions", look_for, TABS, screen.layer_control(), screen.head_control(), pair)
    left, right = st.columns(2)
    with left:
        positions.show_dial(screen)
    with right:
        picture.show(positions.slid(screen), height=525)

names = [
    f"{screen.stack}.embed.position",
    f"{screen.stack}.position_bias",
    screen.name("attn.q_rot"),
]
formula_and_code(
    screen,
    [*names, positions.sinusoid_name(screen)],
    wave_angles,
    sinusoidal,
    rotate,
    distance_buckets,
)
