"""Normalization: bring each token's vector to a standard size, so that a deep stack stays in range.

LayerNorm is Ba et al. (2016), "Layer Normalization", section 3. RMSNorm, the same without the mean
and the bias, is Zhang and Sennrich (2019), "Root Mean Square Layer Normalization", section 4.
"""

import torch
from torch import Tensor, nn

from transformer.model.config import Config
from transformer.model.tap import Tap, within


class Norm(nn.Module):
    def __init__(self, config: Config, name: str, size: int | None = None) -> None:
        super().__init__()
        size = size or config.d_model
        self.name, self.eps, self.is_layer_norm = name, config.norm_eps, config.norm == "layer"
        self.gain = nn.Parameter(torch.ones(size))
        self.bias = nn.Parameter(torch.zeros(size)) if self.is_layer_norm else None

    def forward(self, x: Tensor, tap: Tap) -> Tensor:
        tap = within(tap, self.name)
        if self.is_layer_norm:  # RMSNorm leaves the mean in
            mean = tap("mean", x.mean(dim=-1))  # [position]
            x = x - mean[..., None]
        std = tap("std", (x.square().mean(dim=-1) + self.eps).sqrt())  # standard deviation, or RMS
        y = x / std[..., None] * self.gain  # [position, d_model]
        return tap("out", y if self.bias is None else y + self.bias)


class NoNorm(nn.Module):
    def forward(self, x: Tensor, tap: Tap) -> Tensor:
        return x


def make_norm(config: Config, name: str, size: int | None = None) -> Norm | NoNorm:
    return NoNorm() if config.norm == "none" else Norm(config, name, size)
