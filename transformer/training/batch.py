"""A few examples side by side, as one step reads them."""

from typing import NamedTuple

import torch
from torch import Tensor

UNSCORED = -100  # a label that the loss skips


class Batch(NamedTuple):
    ids: Tensor  # [example, position]
    labels: Tensor  # [example, position]: the token that each output should predict
    # Only translation has these. Its labels go with `target_ids`, and False marks padding.
    attention_mask: Tensor | None = None
    target_ids: Tensor | None = None
    target_mask: Tensor | None = None

    def to(self, device: torch.device) -> "Batch":
        return Batch._make(part if part is None else part.to(device) for part in self)


def next_token_batch(sequences: Tensor, unscored: int = 0) -> Batch:
    """Each position's label is the token after it."""
    labels = sequences[:, 1:].clone()
    labels[:, :unscored] = UNSCORED
    return Batch(sequences[:, :-1], labels)
