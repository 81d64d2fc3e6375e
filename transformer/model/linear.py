"""The two kinds of learned matrix: one to multiply by, and one to look rows up in.

Both start empty. Their numbers come from a checkpoint or from a seed.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from transformer.model.product import product


class Linear(nn.Module):
    def __init__(self, d_in: int, d_out: int, bias: bool) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(d_out, d_in))
        self.bias = nn.Parameter(torch.empty(d_out)) if bias else None

    def forward(self, vectors: Tensor) -> Tensor:
        return product(vectors, self.weight, self.bias)  # vectors @ weight.T + bias


class Table(nn.Module):
    def __init__(self, rows: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(rows, width))

    def forward(self, row_numbers: Tensor) -> Tensor:
        return functional.embedding(row_numbers, self.weight)  # weight[row_numbers]
