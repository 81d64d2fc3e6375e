"""Layer norm: bring each token's vector to mean 0 and deviation 1, then apply gain and bias.

    out = (x - mean) / sqrt(variance + epsilon) * gain + bias

Check it with: python examples/check.py layer_norm
"""

from torch import Tensor


def layer_norm(x: Tensor, gain: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    """x is [token, dimension]. gain and bias are [dimension]. Return [token, dimension]."""
    # 1. Each token has its own mean. keepdim=True keeps it in a shape that can be subtracted.
    # 2. The variance is the mean of the squared distances from that mean.
    # 3. With a gain of 1 and a bias of 0, [1, 0, 0, 0] gives [1.732, -0.577, -0.577, -0.577].
    raise NotImplementedError
