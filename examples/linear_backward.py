"""A linear layer, backwards: from the gradient at its output to those of all that made it.

    y = x W + b

Use no autograd. There is only one way to multiply these matrices that gives each shape.

Check it with: python examples/check.py linear_backward
"""

from torch import Tensor


def linear_backward(x: Tensor, w: Tensor, upstream: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """x is [token, input], w is [input, output], and upstream, d loss / d y, is [token, output].

    Return the gradients at x, at w and at b, each in the shape of what it is the gradient of.
    """
    # 1. x[t, i] went into every y[t, o], times w[i, o]. Add up what comes back from each.
    # 2. w[i, o] went into y[t, o] for every token t, times x[t, i].
    # 3. b[o] went into y[t, o] for every token too, times 1.
    raise NotImplementedError
