"""Softmax with cross-entropy, backwards: where every backward pass starts.

    p = softmax(logits)        loss = the mean over positions of -ln p[answer]

Work out d loss / d logits on paper first. Use no autograd.

Check it with: python examples/check.py loss_backward
"""

from torch import Tensor


def loss_backward(logits: Tensor, answers: Tensor) -> Tensor:
    """logits is [position, token], and answers holds each position's right token.

    Return the gradient at the logits: [position, token].
    """
    # 1. -ln p[answer] is ln(the sum of exp(logits)) - logits[answer]. Differentiate each part.
    # 2. Each row of the result adds up to 0: raising all logits alike changes nothing.
    # 3. The loss is a mean, so every position has only its share.
    raise NotImplementedError
