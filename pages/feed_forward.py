import streamlit as st

from transformer.model.mlp import MLP
from transformer.ui.model_choice import require_part
from transformer.ui.screen import Screen
from transformer.ui.source import formula_and_code
from transformer.ui.views import feed_forward

screen = Screen.current()
require_part(screen.loaded, "mlp")
TABS = {"token": "One token", "neurons": "Most active neurons"}
scrubbers = (*screen.stack_control(), screen.layer_control())

if screen.tab(TABS) == "token":
    gating = ", and gates a second widening" if screen.config.gated else ""
    look_for = (
        f"Each token, alone, is widened to {screen.config.d_mlp:,} neurons. The activation "
        f"flattens the negative ones{gating}. Then all are narrowed back. Pick a token above."
    )
    screen.heading("Feed-forward", look_for, TABS, *scrubbers)
    left, right = st.columns([2, 1])
    with left:
        feed_forward.show_steps(screen)
    with right:
        feed_forward.show_curve(screen)
else:
    look_for = (
        "Look for neurons that fire for one token and stay quiet for the rest: in a trained "
        "model, they have learned to detect something."
    )
    screen.heading("Feed-forward", look_for, TABS, *scrubbers)
    feed_forward.show_most_active(screen)

steps = ("pre", "gate", "linear", "post", "out")
formula_and_code(screen, [screen.name(f"mlp.{step}") for step in steps], MLP.forward)
