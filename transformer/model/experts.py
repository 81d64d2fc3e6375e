"""Mixture of experts (MoE): many small feed-forward networks, of which each token uses a few.

The router is Shazeer et al. (2017), "Outrageously Large Neural Networks", section 2.1, without its
noise. The balancing loss is Fedus et al. (2022), "Switch Transformers", section 2.2.

Experts side by side are one wide network, with each expert's neurons weighed by the router. Here
all are worked out, so that any can be looked at. A model in service skips those whose weight is 0.
"""

import torch
from torch import Tensor

from transformer.model.config import Config
from transformer.model.linear import Linear
from transformer.model.mlp import MLP
from transformer.model.tap import Tap


def route(scores: Tensor, count: int) -> Tensor:
    """Softmax among each token's `count` best experts. The others get 0."""
    best = scores.topk(count, dim=-1)
    return torch.zeros_like(scores).scatter(-1, best.indices, best.values.softmax(dim=-1))


class MixtureOfExperts(MLP):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.router = Linear(config.d_model, config.experts, bias=False)
        self.count = config.experts_per_token

    def neurons(self, x: Tensor, tap: Tap) -> Tensor:
        scores = tap("router", self.router(x))  # [position, expert]
        weights = tap("routing", route(scores, self.count))
        hidden = tap("experts", super().neurons(x, tap))  # [position, expert * neuron]
        by_expert = hidden.unflatten(-1, (weights.shape[-1], -1))
        return (by_expert * weights[..., None]).flatten(-2)


def balancing_loss(scores: Tensor, count: int) -> Tensor:
    """1 if all experts get as many tokens, and more if the router favours the busy ones."""
    load = (route(scores, count) > 0).float().mean(dim=0) / count  # [expert]
    return len(load) * (load * scores.softmax(dim=-1).mean(dim=0)).sum()
