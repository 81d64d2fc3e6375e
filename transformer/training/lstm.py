"""The model that Transformers replaced (Hochreiter and Schmidhuber, 1997), as a baseline.

It reads one token at a time, and all that it knows of the earlier ones is its running state.
"""

import torch
from torch import Tensor, nn

from transformer.training.batch import Batch


class LSTM(nn.Module):
    def __init__(self, vocab_size: int, width: int, layers: int) -> None:
        super().__init__()
        self.token_table = nn.Embedding(vocab_size, width)
        self.cells = nn.LSTM(width, width, layers, batch_first=True)
        self.output = nn.Linear(width, vocab_size)

    def forward(self, batch: Batch) -> Tensor:
        """The logits: [example, position, vocabulary]."""
        ids = batch.ids
        if batch.target_ids is not None:  # the source first, reversed (Sutskever et al., 2014)
            ids = torch.cat([ids.flip(-1), batch.target_ids], dim=-1)
        states, _ = self.cells(self.token_table(ids))
        return self.output(states[:, -batch.labels.shape[1] :])


def lstm_of_size(weights: int, vocab_size: int, layers: int, seed: int) -> LSTM:
    def count(width: int) -> int:
        return layers * 8 * width * (width + 1) + vocab_size * (2 * width + 1)

    width = min(range(1, 8192), key=lambda each: abs(count(each) - weights))
    with torch.device("meta"):  # PyTorch's own initialization would use up global random numbers.
        lstm = LSTM(vocab_size, width, layers)
    chance = torch.Generator().manual_seed(seed)
    for name, weight in lstm.to_empty(device="cpu").named_parameters():
        reach = 3**0.5 if name == "token_table.weight" else width**-0.5
        weight.data.uniform_(-reach, reach, generator=chance)
    return lstm
