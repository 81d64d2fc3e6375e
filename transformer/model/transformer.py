"""The whole model: token ids in, one vector per token out, and from a vector a score per token.

The paper's figure 1 is the encoder-decoder. A decoder-only or encoder-only model is one half of it.
Using the embedding table for the logits too (weight tying) is in section 3.4.
"""

import torch
from torch import Tensor, nn

from transformer import kernels
from transformer.model.attention import AttentionContext
from transformer.model.config import Config
from transformer.model.layout import Layout, make_layout
from transformer.model.linear import Embedding, Linear
from transformer.model.mlp import ACTIVATIONS
from transformer.model.norm import make_norm
from transformer.model.patches import PatchEmbedding, with_patch_mean
from transformer.model.pooler import Pooler
from transformer.model.pooling import sentence_vector
from transformer.model.stack import Stack
from transformer.model.tap import Tap, untapped, within


class Transformer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.token_table = Embedding(config.vocab_size, config.d_model)
        if config.reads_images:
            self.patch_embedding = PatchEmbedding(config)
        if config.target_table:
            self.target_table = Embedding(config.vocab_size, config.d_model)
        if config.encoder_layers:
            self.encoder = Stack(config, config.encoder_layers, is_decoder=False)
        if config.decoder_layers:
            self.decoder = Stack(config, config.decoder_layers, is_decoder=True)
        if config.output_transform:
            self.output_dense = Linear(config.d_model, config.d_model, bias=True)
            self.output_norm = make_norm(config, "output_norm")
        if config.pooler:
            self.pooler = Pooler(config.d_model, config.pooler)
        if not config.tied:
            self.output_table = Embedding(config.n_outputs, config.d_final)
        self.output_bias = (
            nn.Parameter(torch.zeros(config.n_outputs)) if config.output_bias else None
        )

    @property
    def device(self) -> torch.device:
        return self.token_table.weight.device

    def forward(
        self,
        ids: Tensor,
        tap: Tap = untapped,
        *,
        attention_mask: Tensor | None = None,  # [position]; False is padding
        segments: Tensor | None = None,
        target_ids: Tensor | None = None,
        target_mask: Tensor | None = None,
        pixels: Tensor | None = None,  # [channel, row, column]. The ids then just count positions
    ) -> Tensor:
        """The final vectors, for `unembed` or `pool`. Only an encoder-decoder takes a target."""
        layout = make_layout(ids, self.config, attention_mask)
        if not self.config.encoder_layers:
            return self.decode(ids, layout, tap)
        encoded = self.encode(ids, layout, tap, segments, pixels)
        if target_ids is None:
            return self.prepare_output(encoded, within(tap, "encoder"))
        target_layout = make_layout(target_ids, self.config, target_mask)
        return self.decode(target_ids, target_layout, tap, as_memory(encoded, attention_mask))

    def encode(
        self,
        ids: Tensor,
        layout: Layout,
        tap: Tap,
        segments: Tensor | None = None,
        pixels: Tensor | None = None,
    ) -> Tensor:
        tap = within(tap, "encoder")
        if pixels is None:
            tokens = self.token_table(ids)  # [position, d_model]
        else:
            tokens = self.patch_embedding(pixels, self.token_table.weight, tap)
        return self.encoder(tokens, layout, tap, segments)

    def decode(
        self, ids: Tensor, layout: Layout, tap: Tap, memory: AttentionContext | None = None
    ) -> Tensor:
        tap = within(tap, "decoder")
        tokens = self.target_table(ids) if self.config.target_table else self.token_table(ids)
        return self.prepare_output(self.decoder(tokens, layout, tap, memory=memory), tap)

    def prepare_output(self, x: Tensor, tap: Tap) -> Tensor:
        config = self.config
        if config.output_transform:
            pre = tap("output.pre", self.output_dense(x))
            post = tap("output.post", ACTIVATIONS[config.activation](pre))
            x = self.output_norm(post, tap)
        if config.pooler:
            x = self.pooler(x, tap)
        if config.patch_mean:
            x = with_patch_mean(x, tap)
        if config.output_scale != 1:
            x = tap("output.scaled", x * config.output_scale)
        return x

    def unembed(self, x: Tensor) -> Tensor:
        """A token's logit is the dot product of the final vector with that token's row."""
        table = self.token_table if self.config.tied else self.output_table
        # x @ table.weight.T + output_bias: [position, vocabulary]
        return kernels.product(x, table.weight, self.output_bias)

    def pool(self, x: Tensor, attention_mask: Tensor, tap: Tap = untapped) -> Tensor:
        """In place of logits, a sentence model makes one vector of the final vectors: [d_model]."""
        return sentence_vector(x, attention_mask, self.config, tap)


def as_memory(encoded: Tensor, attention_mask: Tensor | None = None) -> AttentionContext:
    """For cross-attention: the decoder may read every source token that is not padding."""
    if attention_mask is None:
        attention_mask = torch.ones(encoded.shape[:-1], dtype=torch.bool, device=encoded.device)
    return AttentionContext(attention_mask[..., None, None, :], source=encoded)
