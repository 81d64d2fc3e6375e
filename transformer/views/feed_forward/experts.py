"""A mixture of experts: the router's scores, where each token went, and each expert's load."""

from transformer.analysis import call
from transformer.scene.scene import Scene
from transformer.views.common.selected import token_rows
from transformer.views.components import Description, picture

MAX_TOKENS = 48


def routing(scene: Scene, height: int) -> Description:
    scores, weights = (
        token_rows(scene, scene.name("mlp", step), max_rows=MAX_TOKENS, id=step)
        for step in ("router", "routing")
    )
    scores.scale = picture.ordered_scale(scores.values)
    weights.title = f"Each token’s best {scene.config.experts_per_token}, as shares of 100%"
    weights.hidden, weights.hidden_as = weights.values == 0, "not sent there"
    return picture.row(scores, "→", weights, height=height)


def load(scene: Scene, height: int) -> Description:
    config, name = scene.config, call("load", scene.name("mlp", "routing"))
    even = config.experts_per_token / config.experts
    title = f"Load in layer {scene.layer}: each expert’s share of the tokens ({even:.0%} if even)"
    return picture.row(picture.vector(scene.numbers, name, title=title, id="load"), height=height)
