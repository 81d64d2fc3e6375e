"""Multiplying by a large matrix sooner on a CPU. There is no new maths here: skip it freely."""

import torch
from torch import Tensor
from torch.nn import functional

LARGE = 2**17  # numbers in a matrix
# The numbers of vectors for which slices were measured to be faster. MKL is tuned for Intel.
IS_INTEL = "Intel" in getattr(torch.cpu, "get_capabilities", dict)().get("cpu_name", "")
FEW = range(2, 33) if IS_INTEL else range(1, 257)


def product(vectors: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """vectors @ weight.T + bias"""
    count = 2 * torch.get_num_threads()
    is_large = weight.numel() >= LARGE and len(weight) >= count
    are_few = vectors.shape[:-1].numel() in FEW
    if is_large and are_few and weight.is_cpu and torch.backends.mkl.is_available():
        return _in_slices(count, vectors, weight, bias)
    return functional.linear(vectors, weight, bias)


def _in_slices(count: int, vectors: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """With few vectors, MKL keeps the cores busier if each gets some rows of the matrix."""
    rows = len(weight)
    even = rows - rows % count
    flat = vectors.reshape(-1, weight.shape[1])
    bias = weight.new_zeros(rows) if bias is None else bias
    slices = torch.baddbmm(  # [slice, vector, rows of the slice]
        bias[:even].view(count, 1, -1),
        flat.expand(count, -1, -1),
        weight[:even].unflatten(0, (count, -1)).mT,
    )
    rest = [functional.linear(flat, weight[even:], bias[even:])] if even < rows else []
    return torch.cat([*slices, *rest], dim=-1).view(*vectors.shape[:-1], rows)
