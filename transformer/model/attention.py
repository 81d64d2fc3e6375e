"""Attention: the only step in which one token reads from another."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from transformer.model.config import Config
from transformer.model.linear import Linear
from transformer.model.positions import rotate
from transformer.model.tap import Tap


class Sight(NamedTuple):
    """Who may see whom, and what attention is told about distance."""

    visible: Tensor  # [1, query, key]; False is masked
    angles: Tensor | None = None  # rotary positions: [position, pair]
    bias: Tensor | None = None  # relative positions: [head, query, key]


def visibility(queries: Tensor, keys: Tensor, causal: bool, real: Tensor | None) -> Tensor:
    """The mask for these positions. `real` is False at keys that are only padding."""
    visible = (keys <= queries[:, None]) | (not causal)  # [query, key]
    return visible[None] if real is None else visible & real[..., None, None, :]


def split_heads(vectors: Tensor, d_head: int) -> Tensor:
    return vectors.unflatten(-1, (-1, d_head)).transpose(-3, -2)  # [head, position, d_head]


def join_heads(heads: Tensor) -> Tensor:
    return heads.transpose(-3, -2).flatten(-2)  # [position, head * d_head]


def one_per_head(shared: Tensor, n_heads: int) -> Tensor:
    """Repeat shared keys or values, so that every query head has its own."""
    sharers = n_heads // shared.shape[-3]
    return shared if sharers == 1 else shared.repeat_interleave(sharers, dim=-3)


def attention_scores(q: Tensor, k: Tensor, divisor: float, bias: Tensor | None) -> Tensor:
    scores = q @ one_per_head(k, q.shape[-3]).mT / divisor  # [head, query, key]
    return scores if bias is None else scores + bias


def masked_softmax(scores: Tensor, visible: Tensor) -> Tensor:
    # Minus infinity, not a large number: real scores can fall below -100,000.
    pattern = torch.where(visible, scores, -torch.inf).softmax(dim=-1)
    return torch.where(visible, pattern, 0.0)  # a row that sees nothing would be NaN


class Attention(nn.Module):
    """Self-attention if `source` is `vectors`; cross-attention if it is the encoder's output."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        d_queries, d_keys = config.n_heads * config.d_head, config.n_kv_heads * config.d_head
        self.query = Linear(config.d_model, d_queries, config.attn_bias)
        self.key = Linear(config.d_model, d_keys, config.attn_bias)
        self.value = Linear(config.d_model, d_keys, config.attn_bias)
        self.output = Linear(d_queries, config.d_model, config.attn_bias)

    def forward(self, vectors: Tensor, source: Tensor, sight: Sight, tap: Tap) -> Tensor:
        config = self.config
        q = tap("q", split_heads(self.query(vectors), config.d_head))  # [head, query, d_head]
        k = tap("k", split_heads(self.key(source), config.d_head))  # [kv head, key, d_head]
        v = tap("v", split_heads(self.value(source), config.d_head))  # [kv head, key, d_head]
        if sight.angles is not None:
            q = tap("q_rot", rotate(q, sight.angles))
            k = tap("k_rot", rotate(k, sight.angles))
        scores = tap("scores", attention_scores(q, k, config.score_divisor, sight.bias))
        pattern = tap("pattern", masked_softmax(scores, sight.visible))  # [head, query, key]
        z = tap("z", pattern @ one_per_head(v, config.n_heads))  # [head, query, d_head]
        return tap("out", self.output(join_heads(z)))  # [query, d_model]
