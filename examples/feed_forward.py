"""The feed-forward layer of the 2017 paper: up projection, activation, down projection.

    out = max(0, x W1 + b1) W2 + b2

Check it with: python examples/check.py feed_forward
"""

from torch import Tensor


def feed_forward(x: Tensor, w1: Tensor, b1: Tensor, w2: Tensor, b2: Tensor) -> Tensor:
    """x is [token, dimension], w1 is [dimension, neuron] and w2 is [neuron, dimension].

    Return [token, dimension].
    """
    # 1. Up projection: @ multiplies matrices. The result is [token, neuron].
    # 2. Activation: turn every negative number into 0. This is ReLU; see Tensor.clamp.
    # 3. Down projection. No token reads another here, so there is no need for a loop.
    raise NotImplementedError
