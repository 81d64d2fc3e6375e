"""One layer: attention, then the feed-forward layer, each adding to the residual stream."""

from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor, nn

from transformer.model.attention import Attention, Sight
from transformer.model.config import Config
from transformer.model.mlp import MLP
from transformer.model.norm import Norm
from transformer.model.tap import Tap, within


class Memory(NamedTuple):
    """The encoder's output, for a decoder to read."""

    vectors: Tensor  # [source position, d_model]
    sight: Sight


class Block(nn.Module):
    def __init__(self, config: Config, cross: bool) -> None:
        super().__init__()
        self.norm_first = config.norm_place == "pre"
        self.attn_norm, self.attn = Norm(config), Attention(config)
        if cross:
            self.cross_norm, self.cross = Norm(config), Attention(config)
        self.mlp_norm, self.mlp = Norm(config), MLP(config)

    def forward(self, resid: Tensor, sight: Sight, memory: Memory | None, tap: Tap) -> Tensor:
        def add(name: str, norm: Norm, sublayer: Callable[[Tensor, Tap], Tensor]) -> Tensor:
            own_tap, norm_tap = within(tap, name), within(tap, f"{name}_norm")
            if self.norm_first:
                return resid + sublayer(norm(resid, norm_tap), own_tap)
            return norm(own_tap("sum", resid + sublayer(resid, own_tap)), norm_tap)

        def attend(vectors: Tensor, tap: Tap) -> Tensor:
            return self.attn(vectors, vectors, sight, tap)

        resid = tap("resid_pre", resid)  # [position, d_model] all the way through
        resid = tap("resid_mid", add("attn", self.attn_norm, attend))
        if memory is not None:

            def read_memory(vectors: Tensor, tap: Tap) -> Tensor:
                return self.cross(vectors, memory.vectors, memory.sight, tap)

            resid = tap("resid_cross", add("cross", self.cross_norm, read_memory))
        return tap("resid_post", add("mlp", self.mlp_norm, self.mlp))
