"""The Architecture page."""

from transformer.model import Transformer
from transformer.model.block import Block, ParallelBlock
from transformer.scene.choices import PageChoices
from transformer.scene.scene import Scene
from transformer.views.architecture import figure, words
from transformer.views.common.selectors import head_control, layer_control
from transformer.views.common.source import formula_and_code
from transformer.views.common.suggestions import hardest_step
from transformer.views.components import Views, heading
from transformer.views.host import Host
from transformer.views.page import ScenePage, last_stack


def draw(scene: Scene, choices: PageChoices, host: Host) -> Views:
    drawn = figure.diagram(scene)
    yield heading(words.figure(scene, drawn), layer_control(scene), head_control(scene))
    yield drawn

    names = scene.names(("", "attn", "cross", "mlp"), "pattern", "resid_mid", "post", "resid_post")
    block = ParallelBlock if scene.config.parallel else Block
    yield formula_and_code(scene, host, [*names, "logits"], Transformer.forward, block.forward)


PAGE = ScenePage(
    path="architecture", choices=PageChoices, draw=draw, part=last_stack, suggest=hardest_step
)
