import streamlit as st

from transformer.model.norm import Norm
from transformer.views.notices import require_part
from transformer.ui.bridge import show
from transformer.ui.state.session import current_scene
from transformer.ui.bridge.source import formula_and_code
from transformer.views import norms

scene = current_scene()
require_part(scene.loaded, "norm")
TABS = {"one": "One norm", "layers": "Through the layers"}
centred, kind = scene.config.norm == "layer", norms.chosen(scene)
title, norm = "Layer norm" if centred else "RMSNorm", norms.available(scene)[kind]

if scene.tab(TABS) == "one":
    look_for = (
        "However large a token's vector has grown, the norm brings it to a standard size; then "
        "learned gains choose which dimensions matter. Pick a token above."
    )
    show(
        scene.heading(
            title,
            look_for,
            TABS,
            *scene.stack_control(),
            norms.control(scene),
            scene.layer_control(),
        )
    )
    left, right = st.columns([2, 1])
    with left:
        show(norms.values(scene, norm))
    with right:
        show(norms.statistics(scene, norm))
else:
    look_for = (
        "Every layer adds to the residual stream, so it tends to grow: the reason for the norms. "
        "Each line is a token, and the first often towers over the rest."
    )
    if scene.config.norm_place == "post":
        look_for = (
            "This model norms the residual stream itself after every addition, so only the "
            "norms' gains and biases set its size. Each line is a token."
        )
    show(scene.heading(title, look_for, TABS, *scene.stack_control(), norms.control(scene)))
    each = f"{scene.stack}.{{}}.{kind if kind in ('attn', 'cross', 'mlp') else 'attn'}_norm"
    curves = [
        ("Residual length", "after each layer", f"length({scene.stack}.{{}}.resid_post)", True),
        ("Deviation" if centred else "RMS", "going into the norm", f"{each}.std", True),
        *([("Mean", "going into the norm", f"{each}.mean", False)] if centred else []),
    ]
    for column, curve in zip(st.columns(len(curves)), curves, strict=True):
        with column:
            show(norms.through_layers(scene, *curve))

formula_and_code(scene, [f"{norm}.{step}" for step in ("mean", "std", "out")], Norm.forward)
