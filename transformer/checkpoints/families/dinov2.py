"""DINOv2: a Vision Transformer that was trained without labels (Oquab et al., 2023).

Two of its steps are the same for every image, so they are done once, as the weights are read. Its
position table is resized to the grid of patches, and each sublayer's layer scale, which multiplies
every dimension of its output by a learned number, is multiplied into that sublayer's last matrix.
"""

import math
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from transformer.checkpoints.families import vit
from transformer.checkpoints.families.family import Classifier, flag
from transformer.errors import InputError
from transformer.model import Config

MODULES = vit.MODULES | {
    "encoder.blocks.{}.attn_norm": "layers.{}.norm1",
    "encoder.blocks.{}.mlp_norm": "layers.{}.norm2",
}
GATED_MODULES = MODULES | {
    "encoder.blocks.{}.mlp.widen": "layers.{}.mlp.gate_proj",
    "encoder.blocks.{}.mlp.linear": "layers.{}.mlp.up_proj",
    "encoder.blocks.{}.mlp.narrow": "layers.{}.mlp.down_proj",
}
LAYER_SCALES = {
    "encoder.blocks.{}.attn.output": "layers.{}.layer_scale1.lambda1",
    "encoder.blocks.{}.mlp.narrow": "layers.{}.layer_scale2.lambda1",
}
DEFAULTS = {"patch_size": 14, "layer_norm_eps": 1e-6}


def config(settings: dict[str, Any]) -> Config:
    neurons = int(settings.get("hidden_size", 768) * settings.get("mlp_ratio", 4))
    settings = DEFAULTS | settings | {"intermediate_size": neurons}
    if not flag(settings, "use_swiglu_ffn", False):
        return vit.config(settings)
    # With three matrices in place of two, it has two thirds of the neurons, rounded up to eights.
    gated = {"intermediate_size": (int(neurons * 2 / 3) + 7) // 8 * 8, "hidden_act": "silu"}
    return replace(vit.config(settings | gated), gated=True)


def resized_positions(table: Tensor, grid: tuple[int, int]) -> Tensor:
    """Resize the patches' rows of the table as if they were an image, with d_model colours."""
    side = math.isqrt(len(table) - 1)
    if side * side != len(table) - 1:
        raise InputError("The position table cannot be resized: image_size must be a square.")
    as_image = table[1:].float().T.reshape(1, -1, side, side)
    resized = interpolate(as_image, size=grid, mode="bicubic", align_corners=False)
    return torch.cat([table[:1].float(), resized[0].flatten(1).T])


def split_key(key: str) -> list[str]:
    """The two up projections of a gated layer may be stored as one matrix."""
    return [key.replace("weights_in", part) for part in ("gate_proj", "up_proj")]


def convert(our_name: str, tensor: Tensor, config: Config, settings: dict[str, Any]) -> Tensor:
    tensor, module = vit.convert(our_name, tensor, config, settings), our_name.rpartition(".")[0]
    if our_name == vit.POSITIONS:
        fits = len(tensor) == config.context and config.image_height == config.image_width
        return tensor if fits else resized_positions(tensor, config.patch_grid)
    if config.gated and module.endswith(("widen", "linear")) and len(tensor) == 2 * config.d_mlp:
        return tensor.tensor_split(2)[module.endswith("linear")]
    return tensor


DINOV2 = replace(
    vit.VIT,
    config=config,
    modules=lambda config: GATED_MODULES if config.gated else MODULES,
    prefix="dinov2",
    split_key=split_key,
    convert=convert,
    output_scales=LAYER_SCALES,
    classifier=Classifier("classifier", "first", patch_mean=True),
    image_processor_class="Bit",
    resizes_positions=True,
)
