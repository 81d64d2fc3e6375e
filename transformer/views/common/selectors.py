"""The controls that move the shared selection."""

from transformer.scene.scene import Scene
from transformer.views.components import Description, controls


def stack_control(scene: Scene, cross: bool = False) -> list[Description]:
    """The switch between encoder and decoder, in a list that is empty for a single stack."""
    if not scene.config.has_cross_attention:
        return []
    parts = {"encoder": "Encoder", "decoder": "Decoder"} | ({"cross": "Cross"} if cross else {})
    part = scene.selection.part if cross else scene.stack
    hint = "The encoder reads the input, and the decoder writes the output."
    if cross:
        hint += " In cross-attention, the decoder reads the encoder."
    return [controls.hinted(controls.segments("Part", "part", part, parts), hint)]


def layer_control(scene: Scene) -> Description:
    slider = controls.slider("Layer", "layer", scene.layer, scene.depth - 1)
    return controls.hinted(slider, "The tokens go through the layers in turn, from layer 0 on.")


def head_control(scene: Scene) -> Description:
    slider = controls.slider("Head", "head", scene.head, scene.config.n_heads - 1)
    return controls.hinted(slider, "Each head of a layer is one way for tokens to read each other.")


def layer_controls(scene: Scene) -> list[Description]:
    return [*stack_control(scene), layer_control(scene)]


def head_controls(scene: Scene, cross: bool = False) -> list[Description]:
    return [*stack_control(scene, cross), layer_control(scene), head_control(scene)]
