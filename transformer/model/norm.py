"""Bring every token's vector to a standard size, so that a deep stack stays in range."""

import torch
from torch import Tensor, nn

from transformer.model.config import Config
from transformer.model.tap import Tap


class Norm(nn.Module):
    """Layer norm, or RMSNorm: the same thing without the mean and the bias."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.eps = config.norm_eps
        self.centred = config.norm == "layer"
        self.gain = nn.Parameter(torch.ones(config.d_model))
        self.bias = nn.Parameter(torch.zeros(config.d_model)) if self.centred else None

    def forward(self, vectors: Tensor, tap: Tap) -> Tensor:
        if self.centred:
            mean = tap("mean", vectors.mean(dim=-1))  # [position]
            vectors = vectors - mean[..., None]
        variance = vectors.square().mean(dim=-1)
        # Two reciprocals for a square root and a division: that rounds as Hugging Face does, and
        # some models' vectors grow so large that the last digit shows.
        std = tap("std", 1 / (variance + self.eps).rsqrt())  # [position]
        scaled = vectors * (1 / std[..., None]) * self.gain  # [position, d_model]
        return tap("out", scaled if self.bias is None else scaled + self.bias)


class NoNorm(nn.Module):
    def forward(self, vectors: Tensor, tap: Tap) -> Tensor:
        return vectors


def make_norm(config: Config) -> Norm | NoNorm:
    return NoNorm() if config.norm == "none" else Norm(config)
