"""The causal mask: a token may read itself and earlier tokens, and nothing later.

    pattern = softmax(scores, with every later key hidden), row by row

Check it with: python examples/check.py causal_mask
"""

from torch import Tensor


def causal_pattern(scores: Tensor) -> Tensor:
    """scores is [query, key], already scaled. Return the pattern, in the same shape."""
    # 1. Make a table of True and False: is this key later than this query? Compare two
    #    torch.arange, or see torch.triu.
    # 2. Softmax takes e to the power of each score. Which score gives exactly 0?
    # 3. Put that score in the hidden cells (see Tensor.masked_fill), and then take the softmax.
    raise NotImplementedError
