"""Quantization done plainly, on Hugging Face's own weights, with none of the engine's code."""

import copy

import torch
from transformers.pytorch_utils import Conv1D


def round_matrix(matrix, bits, group):
    """`matrix` is [output, input]."""
    if group is None:
        pieces, sizes = [matrix], [matrix.abs().max()]
    else:
        pieces = matrix.split(group, dim=1)
        sizes = [piece.abs().max(dim=1, keepdim=True).values for piece in pieces]
    scales = [size / (2 ** (bits - 1) - 1) for size in sizes]
    return torch.cat([(p / s).round() * s for p, s in zip(pieces, scales, strict=True)], dim=1)


def matrices_in_blocks(model):
    """Views of the stored weights. GPT-2 keeps them transposed, and Q, K and V in one."""
    for name, module in model.named_modules():
        if not any(part.isdigit() for part in name.split(".")):
            continue
        if isinstance(module, Conv1D):
            yield from module.weight.data.T.chunk(3 if name.endswith("c_attn") else 1)
        elif isinstance(module, torch.nn.Linear):
            yield module.weight.data


def rounded_copy(model, bits, group):
    model = copy.deepcopy(model)
    for matrix in matrices_in_blocks(model):
        matrix.copy_(round_matrix(matrix, bits, group))
    return model
