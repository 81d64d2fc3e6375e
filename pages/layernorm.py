import streamlit as st

from transformer.model.norm import Norm
from transformer.ui.model_choice import require_part
from transformer.ui.screen import Screen
from transformer.ui.source import formula_and_code
from transformer.ui.views import norms

screen = Screen.current()
require_part(screen.loaded, "norm")
TABS = {"one": "One norm", "layers": "Through the layers"}
centred, kind = screen.config.norm == "layer", norms.chosen(screen)
title, norm = "Layer norm" if centred else "RMSNorm", norms.available(screen)[kind]

if screen.tab(TABS) == "one":
    look_for = (
        "However large a token's vector has grown, the norm brings it to a standard size; then "
        "learned gains choose which dimensions matter. Pick a token above."
    )
    screen.heading(
        title,
        look_for,
        TABS,
        *screen.stack_control(),
        norms.control(screen),
        screen.layer_control(),
    )
    left, right = st.columns([2, 1])
    with left:
        norms.show_values(screen, norm)
    with right:
        norms.show_statistics(screen, norm)
else:
    look_for = (
        "Every layer adds to the residual stream, so it tends to grow: the reason for the norms. "
        "Each line is a token, and the first often towers over the rest."
    )
    if screen.config.norm_place == "post":
        look_for = (
            "This model norms the residual stream itself after every addition, so only the "
            "norms' gains and biases set its size. Each line is a token."
        )
    screen.heading(title, look_for, TABS, *screen.stack_control(), norms.control(screen))
    each = f"{screen.stack}.{{}}.{kind if kind in ('attn', 'cross', 'mlp') else 'attn'}_norm"
    curves = [
        ("Residual length", "after each layer", f"length({screen.stack}.{{}}.resid_post)", True),
        ("Deviation" if centred else "RMS", "going into the norm", f"{each}.std", True),
        *([("Mean", "going into the norm", f"{each}.mean", False)] if centred else []),
    ]
    for column, curve in zip(st.columns(len(curves)), curves, strict=True):
        with column:
            norms.show_through_layers(screen, *curve)

formula_and_code(screen, [f"{norm}.{step}" for step in ("mean", "std", "out")], Norm.forward)
