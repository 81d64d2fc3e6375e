"""The whole model: token ids in, one vector per token out, and from a vector a score per token."""

import torch
from torch import Tensor, nn

from transformer.model.attention import Sight
from transformer.model.block import Memory
from transformer.model.config import Config
from transformer.model.linear import Linear, Table
from transformer.model.mlp import ACTIVATIONS
from transformer.model.norm import make_norm
from transformer.model.product import product
from transformer.model.stack import Stack
from transformer.model.tap import Tap, untapped, within


class Transformer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.token_table = Table(config.vocab_size, config.d_model)
        if config.encoder_layers:
            self.encoder = Stack(config, config.encoder_layers, is_decoder=False)
        if config.decoder_layers:
            self.decoder = Stack(config, config.decoder_layers, is_decoder=True)
        if config.output_transform:
            self.output_dense = Linear(config.d_model, config.d_model, bias=True)
            self.output_norm = make_norm(config)
        if not config.tied:
            self.output_table = Table(config.vocab_size, config.d_model)
        self.output_bias = (
            nn.Parameter(torch.zeros(config.vocab_size)) if config.output_bias else None
        )

    @property
    def device(self) -> torch.device:
        return self.token_table.weight.device

    def forward(
        self,
        ids: Tensor,
        tap: Tap = untapped,
        *,
        real: Tensor | None = None,
        segments: Tensor | None = None,
        target_ids: Tensor | None = None,
        target_real: Tensor | None = None,
    ) -> Tensor:
        """The final vectors, ready for `unembed`. Only an encoder-decoder takes a target."""
        if not self.config.encoder_layers:
            return self.decode(ids, tap, real=real)
        encoded = self.encode(ids, tap, real, segments)
        if target_ids is None:
            return self.prepare_output(encoded, within(tap, "encoder"))
        return self.decode(target_ids, tap, real=target_real, memory=as_memory(encoded, real))

    def encode(
        self, ids: Tensor, tap: Tap, real: Tensor | None = None, segments: Tensor | None = None
    ) -> Tensor:
        tokens = self.token_table(ids)  # [position, d_model]
        return self.encoder(tokens, within(tap, "encoder"), real=real, segments=segments)

    def decode(
        self,
        ids: Tensor,
        tap: Tap,
        start: int = 0,
        real: Tensor | None = None,
        memory: Memory | None = None,
    ) -> Tensor:
        tap = within(tap, "decoder")
        vectors = self.decoder(self.token_table(ids), tap, start=start, real=real, memory=memory)
        return self.prepare_output(vectors, tap)

    def prepare_output(self, vectors: Tensor, tap: Tap) -> Tensor:
        config = self.config
        if config.output_transform:
            pre = tap("output.pre", self.output_dense(vectors))
            post = tap("output.post", ACTIVATIONS[config.activation](pre))
            vectors = self.output_norm(post, within(tap, "output_norm"))
        if config.output_scale != 1:
            vectors = tap("output.scaled", vectors * config.output_scale)
        return vectors

    def unembed(self, vectors: Tensor) -> Tensor:
        """A token's logit is the dot product of the final vector with that token's row."""
        table = self.token_table if self.config.tied else self.output_table
        return product(vectors, table.weight, self.output_bias)  # [position, vocabulary]


def as_memory(encoded: Tensor, real: Tensor | None = None) -> Memory:
    """Every decoder position may read every source token that is not padding."""
    if real is None:
        real = torch.ones(encoded.shape[:-1], dtype=torch.bool, device=encoded.device)
    return Memory(encoded, Sight(real[..., None, None, :]))
