"""An encoder or a decoder: embed the tokens, then run the blocks one after another."""

import torch
from torch import Tensor, nn

from transformer.model.attention import Sight, visibility
from transformer.model.block import Block, Memory
from transformer.model.config import Config
from transformer.model.linear import Table
from transformer.model.norm import make_norm
from transformer.model.positions import distance_buckets, rotary_angles, sinusoidal
from transformer.model.tap import Tap, within


class Stack(nn.Module):
    def __init__(self, config: Config, depth: int, is_decoder: bool) -> None:
        super().__init__()
        self.config, self.is_decoder = config, is_decoder
        if config.positions == "learned":
            self.position_table = Table(config.context, config.d_model)
        if config.positions == "relative":
            self.distance_table = Table(config.relative_buckets, config.n_heads)
        if config.segments:
            self.segment_table = Table(config.segments, config.d_model)
        if config.embed_norm:
            self.embed_norm = make_norm(config)
        cross = is_decoder and config.has_cross_attention
        self.blocks = nn.ModuleList(Block(config, cross) for _ in range(depth))
        if config.norm_place == "pre":  # a post-norm block already ends on a norm
            self.final_norm = make_norm(config)

    def forward(
        self,
        token_vectors: Tensor,
        tap: Tap,
        *,
        start: int = 0,  # how many earlier tokens a KV cache already holds
        real: Tensor | None = None,  # [position]; False is padding
        segments: Tensor | None = None,
        memory: Memory | None = None,
    ) -> Tensor:
        keys = torch.arange(start + token_vectors.shape[-2], device=token_vectors.device)
        positions = keys[start:]
        resid = self.embed(token_vectors, positions, segments, tap)
        sight = self.sight(positions, keys, real, tap)
        for layer, block in enumerate(self.blocks):
            resid = block(resid, sight, memory, within(tap, layer))
        if self.config.norm_place == "pre":
            return self.final_norm(resid, within(tap, "final_norm"))
        return resid

    def embed(self, tokens: Tensor, positions: Tensor, segments: Tensor | None, tap: Tap) -> Tensor:
        config = self.config
        vectors = tap("embed.token", tokens)  # [position, d_model]
        if config.positions == "learned":
            vectors = vectors + tap("embed.position", self.position_table(positions))
        if config.positions == "sinusoidal":
            waves = sinusoidal(positions, config.d_model, config.position_base)
            vectors = vectors + tap("embed.position", waves)
        if config.segments:
            segments = torch.zeros_like(positions) if segments is None else segments
            vectors = vectors + tap("embed.segment", self.segment_table(segments))
        if config.embed_norm:
            return self.embed_norm(tap("embed.sum", vectors), within(tap, "embed_norm"))
        return vectors

    def sight(self, queries: Tensor, keys: Tensor, real: Tensor | None, tap: Tap) -> Sight:
        visible = visibility(queries, keys, self.is_decoder and self.config.causal_mask, real)
        if self.config.positions == "rotary":
            return Sight(visible, angles=rotary_angles(queries, self.config))
        if self.config.positions == "relative":
            buckets = distance_buckets(keys - queries[:, None], self.config, self.is_decoder)
            bias = self.distance_table(buckets).permute(2, 0, 1)  # [head, query, key]
            return Sight(visible, bias=tap("position_bias", bias))
        return Sight(visible)
