"""The KV cache: earlier tokens' keys and values never change, so they are kept, not redone."""

import torch
from torch import Tensor

from transformer.model.config import Config


class KVCache:
    """A tap that puts the stored keys and values in front of the new ones."""

    def __init__(self, config: Config) -> None:
        keys = "k_rot" if config.positions == "rotary" else "k"
        self.growing = (f".attn.{keys}", ".attn.v")
        self.fixed = (".cross.k", ".cross.v")  # made from the encoder's output, so made once
        self.tensors: dict[str, Tensor] = {}  # each [kv head, position, d_head]

    def __call__(self, name: str, tensor: Tensor) -> Tensor:
        if not name.endswith(self.growing + self.fixed):
            return tensor
        if name in self.tensors:
            tensor = torch.cat([self.tensors[name], tensor], dim=-2)
        self.tensors[name] = tensor
        return tensor

    @property
    def length(self) -> int:
        lengths = (
            kept.shape[-2] for name, kept in self.tensors.items() if name.endswith(self.growing)
        )
        return next(lengths, 0)

    @property
    def nbytes(self) -> int:
        return sum(tensor.nbytes for tensor in self.tensors.values())

    def truncate(self, length: int) -> None:
        for name, tensor in self.tensors.items():
            if name.endswith(self.growing):
                self.tensors[name] = tensor[..., :length, :]
