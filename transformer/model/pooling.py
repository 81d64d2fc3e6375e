"""A sentence model's last steps: from one vector per token to one vector for the whole text.

See Reimers and Gurevych (2019), arXiv 1908.10084, section 3. Neither step has any weights.
"""

import torch
from torch import Tensor

from transformer.model.config import Config, Pooling
from transformer.model.tap import Tap

SHORTEST_LENGTH = 1e-12  # so that a vector of zeros is not divided by 0


def pool(x: Tensor, is_text: Tensor, how: Pooling) -> Tensor:
    """[position, d_model] -> [d_model]. `is_text` is False at the padding, which comes last."""
    is_text = is_text[..., None]
    if how == "mean":
        return (x * is_text).sum(dim=-2) / is_text.sum(dim=-2)
    if how == "max":
        return x.masked_fill(~is_text, -torch.inf).amax(dim=-2)
    if how == "first":
        return x[..., 0, :]
    last = is_text.sum(dim=-2, keepdim=True) - 1
    return x.take_along_dim(last, dim=-2)[..., 0, :]


def sentence_vector(x: Tensor, is_text: Tensor, config: Config, tap: Tap) -> Tensor:
    vector = tap("sentence.pooled", pool(x, is_text, config.pooling))
    if config.unit_length:
        length = vector.norm(dim=-1, keepdim=True).clamp(min=SHORTEST_LENGTH)
        vector = tap("sentence.unit", vector / length)
    return vector
