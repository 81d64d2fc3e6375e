"""The feed-forward layer: each token, alone, is widened, bent and narrowed again."""

import math
from collections.abc import Callable

from torch import Tensor, nn
from torch.nn import functional

from transformer.model.config import Activation, Config
from transformer.model.linear import Linear
from transformer.model.tap import Tap


def gelu_tanh(x: Tensor) -> Tensor:
    """A cheap stand-in for GELU. Written out, so that it rounds as Hugging Face's does."""
    # 0.5 x (1 + tanh(sqrt(2 / pi) (x + 0.044715 x^3))). A step that ends in _ reuses its memory.
    bent = x.pow(3).mul_(0.044715).add_(x).mul_(math.sqrt(2 / math.pi)).tanh_()
    return (1 + bent).mul_(x).mul_(0.5)


ACTIVATIONS: dict[Activation, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "gelu": functional.gelu,
    "gelu_tanh": gelu_tanh,
    "silu": functional.silu,
}


class MLP(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.activate = ACTIVATIONS[config.activation]
        self.widen = Linear(config.d_model, config.d_mlp, config.mlp_bias)
        self.linear = (
            Linear(config.d_model, config.d_mlp, config.mlp_bias) if config.gated else None
        )
        self.narrow = Linear(config.d_mlp, config.d_model, config.mlp_bias)

    def forward(self, vectors: Tensor, tap: Tap) -> Tensor:
        pre = tap("pre", self.widen(vectors))  # [position, d_mlp]
        post = self.activate(pre)
        if self.linear is not None:
            # Gated: the activation decides how much of a second, unbent widening gets through.
            post = tap("gate", post) * tap("linear", self.linear(vectors))
        return tap("out", self.narrow(tap("post", post)))  # [position, d_model]
