"""The Layer norm page."""

from transformer.model.norm import LayerNorm, RMSNorm, root_mean_square
from transformer.scene.scene import Scene
from transformer.views.common.refusals import require_part
from transformer.views.common.selectors import layer_control, stack_control
from transformer.views.common.source import formula_and_code
from transformer.views.components import Views, heading, side_by_side
from transformer.views.host import Host
from transformer.views.layernorm import norms, words
from transformer.views.layernorm.choices import NormChoices
from transformer.views.page import ScenePage


def draw(scene: Scene, choices: NormChoices, host: Host) -> Views:
    require_part(scene, "norm")
    norm = norms.available(scene)[norms.chosen(scene, choices)]
    title = "Layer norm" if scene.config.norm == "layer" else "RMSNorm"
    which_norm = [*stack_control(scene), norms.control(scene, choices)]
    if scene.tab(norms.TABS) == "one":
        caption = words.one_norm(scene, norm)
        yield heading(caption, *which_norm, layer_control(scene), title=title)
        yield side_by_side([2, 1], norms.values(scene, norm), norms.statistics(scene, norm))
    else:
        yield heading(words.through_the_layers(scene), *which_norm, title=title)
        lengths, *statistics = norms.through_the_stack(scene, choices)
        yield side_by_side([3, 2], lengths, statistics)

    steps = scene.trace.select(stack=norm.stack, layer=norm.layer, sublayer=norm.sublayer)
    module = LayerNorm if scene.config.norm == "layer" else RMSNorm
    names = [entry.name for entry in steps]
    yield formula_and_code(scene, host, names, module.forward, root_mean_square)


PAGE = ScenePage(path="layernorm", choices=NormChoices, draw=draw, tabs=norms.TABS)
