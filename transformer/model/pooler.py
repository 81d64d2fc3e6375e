"""A classifier's last step before it scores the labels (Devlin et al., 2019, section 4.1)."""

from torch import Tensor, nn

from transformer.model.config import Activation
from transformer.model.linear import Linear
from transformer.model.mlp import ACTIVATIONS
from transformer.model.tap import Tap


class Pooler(nn.Module):
    """Every position is worked out, though only one is read."""

    def __init__(self, d_model: int, activation: Activation) -> None:
        super().__init__()
        self.dense, self.activation = Linear(d_model, d_model, bias=True), ACTIVATIONS[activation]

    def forward(self, x: Tensor, tap: Tap) -> Tensor:
        return tap("output.post", self.activation(tap("output.pre", self.dense(x))))
