"""Bring every token's vector to a standard size, so that a deep stack stays in range."""

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm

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
        mean = vectors.mean(dim=-1)  # [position]
        used_mean = tap("mean", mean) if self.centred else torch.zeros_like(mean)
        centred = vectors - used_mean[..., None]
        std = 1 / (centred.square().mean(dim=-1) + self.eps).rsqrt()  # the square root
        used_std = tap("std", std)
        if self.centred and used_mean is mean and used_std is std:
            # Nothing was edited, so torch's own kernel gives the last two lines. It, and the
            # reciprocals here, round as Hugging Face does: in large vectors the last digit shows.
            return tap("out", layer_norm(vectors, self.gain.shape, self.gain, self.bias, self.eps))
        scaled = centred * (1 / used_std[..., None]) * self.gain  # [position, d_model]
        return tap("out", scaled if self.bias is None else scaled + self.bias)


class NoNorm(nn.Module):
    def forward(self, vectors: Tensor, tap: Tap) -> Tensor:
        return vectors


def make_norm(config: Config) -> Norm | NoNorm:
    return NoNorm() if config.norm == "none" else Norm(config)
