"""Attention, for one head and with no mask: compare, share out, gather.

    scores  = Q Kᵀ / sqrt(d_head)
    pattern = softmax(scores), row by row
    z       = pattern V

Check it with: python examples/check.py attention
"""

from torch import Tensor


def attention(q: Tensor, k: Tensor, v: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """q is [query, d_head]. k and v are [key, d_head]. Return scores, pattern, z."""
    # 1. scores is [query, key]: each query's dot product with each key. @ multiplies matrices,
    #    and k.T swaps the rows and columns of k.
    # 2. pattern is [query, key]: each query shares out a total of 1. See Tensor.softmax(dim=...).
    # 3. z is [query, d_head]: for each query, a blend of the rows of v.
    raise NotImplementedError
