from transformer.model.mlp import MLP
from transformer.ui.bridge import show, side_by_side
from transformer.ui.bridge.source import formula_and_code
from transformer.ui.state.session import current_scene
from transformer.views import feed_forward
from transformer.views.notices import require_part

scene = current_scene()
require_part(scene, "mlp")
TABS = {"token": "One token", "neurons": "Most active neurons"}
scrubbers = (*scene.stack_control(), scene.layer_control())

if scene.tab(TABS) == "token":
    gating = ", and gates a second projection" if scene.config.gated else ""
    look_for = (
        f"Each token, alone, is projected up to {scene.config.d_mlp:,} neurons. The activation "
        f"flattens the negative ones{gating}. Then all are projected back down. Pick a token above."
    )
    show(scene.heading("Feed-forward", look_for, TABS, *scrubbers))
    side_by_side([2, 1], feed_forward.steps(scene), feed_forward.activation_curve(scene))
else:
    look_for = (
        "Look for neurons that fire for one token and stay quiet for the rest: in a trained "
        "model, they have learned to detect something."
    )
    show(scene.heading("Feed-forward", look_for, TABS, *scrubbers))
    show(feed_forward.busiest_neurons(scene))

formula_and_code(scene, scene.names("mlp", "pre", "gate", "linear", "post", "out"), MLP.forward)
