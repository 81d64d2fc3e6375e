"""LoRA: tune a frozen matrix W by learning a change of low rank, W + s B A.

Hu et al. (2021), "LoRA: Low-Rank Adaptation of Large Language Models", section 4.1.
"""

from typing import NamedTuple

from torch import Tensor, nn

from transformer.model.config import Config

SCALE = 2.0  # the paper's alpha / r


class LoRALinear(nn.Module):
    """While training. Only A and B get gradients."""

    def __init__(self, frozen: nn.Module, a: Tensor, b: Tensor) -> None:
        super().__init__()
        self.frozen, self.a, self.b = frozen, nn.Parameter(a), nn.Parameter(b)

    def forward(self, x: Tensor) -> Tensor:
        return self.frozen(x) + SCALE * (x @ self.a.T) @ self.b.T


class LoRAParts(NamedTuple):
    """Afterwards they are added up into one ordinary matrix, which runs as fast as before."""

    frozen: Tensor  # [output, input]
    a: Tensor  # [rank, input]
    b: Tensor  # [output, rank]

    @property
    def change(self) -> Tensor:
        return SCALE * self.b @ self.a


def adapter_shapes(config: Config, rank: int) -> dict[str, tuple[int, int]]:
    """A and B for every layer's query and value matrices, as in the paper."""
    shapes = {}
    for layer in range(config.decoder_layers):
        for matrix, heads in (("query", config.n_heads), ("value", config.n_kv_heads)):
            module = f"decoder.blocks.{layer}.attn.{matrix}"
            shapes[f"{module}.a"] = rank, config.d_model
            shapes[f"{module}.b"] = heads * config.d_head, rank
    return shapes
