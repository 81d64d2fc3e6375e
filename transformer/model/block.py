"""One layer: attention, then the feed-forward layer, each adding to the residual stream."""

from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor, nn

from transformer.model.attention import Attention, Sight
from transformer.model.config import Config
from transformer.model.mlp import MLP
from transformer.model.norm import make_norm
from transformer.model.tap import Tap, within


class Memory(NamedTuple):
    """The encoder's output, for a decoder to read."""

    vectors: Tensor  # [source position, d_model]
    sight: Sight


class Block(nn.Module):
    def __init__(self, config: Config, cross: bool) -> None:
        super().__init__()
        self.config = config
        self.attn_norm, self.attn = make_norm(config), Attention(config)
        if cross:
            self.cross_norm, self.cross = make_norm(config), Attention(config)
        if config.mlp:
            self.mlp_norm, self.mlp = make_norm(config), MLP(config)

    def forward(self, resid: Tensor, sight: Sight, memory: Memory | None, tap: Tap) -> Tensor:
        def add(name: str, norm: nn.Module, sublayer: Callable[[Tensor, Tap], Tensor]) -> Tensor:
            own_tap, norm_tap = within(tap, name), within(tap, f"{name}_norm")
            is_pre_norm = self.config.norm_place == "pre"
            written = sublayer(norm(resid, norm_tap) if is_pre_norm else resid, own_tap)
            total = resid + written if self.config.residual else written
            return total if is_pre_norm else norm(own_tap("sum", total), norm_tap)

        def attend(vectors: Tensor, tap: Tap) -> Tensor:
            return self.attn(vectors, vectors, sight, tap)

        resid = tap("resid_pre", resid)  # [position, d_model] all the way through
        resid = tap("resid_mid", add("attn", self.attn_norm, attend))
        if memory is not None:

            def read_memory(vectors: Tensor, tap: Tap) -> Tensor:
                return self.cross(vectors, memory.vectors, memory.sight, tap)

            resid = tap("resid_cross", add("cross", self.cross_norm, read_memory))
        return tap("resid_post", add("mlp", self.mlp_norm, self.mlp) if self.config.mlp else resid)
