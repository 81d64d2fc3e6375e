"""Kernels: fast ways to work out the few formulas on which a pass spends its time.

The steps in model/ call these functions. There is no new maths here: each docstring gives the
formula, and the body is either faster than that formula or rounds as Hugging Face does. Rounding
matters, because a pretrained model's large vectors magnify a difference in the last digit.
"""

import math
from collections.abc import Callable
from contextvars import ContextVar

import torch
from torch import Tensor
from torch.nn import functional

# A product is cut into slices if the matrix has this many numbers and the vectors are few.
MIN_SLICED_WEIGHTS = 2**17
# Slices were measured to be faster for these numbers of vectors. MKL, the library that does the
# multiplying, is tuned for Intel's processors, so it needs less help there.
CAPABILITIES: dict[str, str] = getattr(torch.cpu, "get_capabilities", lambda: {})()
SLICED_VECTORS = range(2, 33) if "Intel" in CAPABILITIES.get("cpu_name", "") else range(1, 257)

# On Apple's GPU, torch 2.8's `linear` is silently wrong unless its tensors are contiguous:
# https://github.com/pytorch/pytorch/pull/162779
NEEDS_CONTIGUOUS = ("mps",)

# Called before every matrix product. The app sets it to pause a long pass: see work/pausing.py.
BEFORE_PRODUCT = ContextVar[Callable[[], None]]("before_product", default=lambda: None)


def product(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """x @ weight.T + bias"""
    BEFORE_PRODUCT.get()()
    x, weight = laid_out_for(x, weight.device), laid_out_for(weight, weight.device)
    count = 2 * torch.get_num_threads()
    is_large = weight.numel() >= MIN_SLICED_WEIGHTS and len(weight) >= count
    are_few = x.shape[:-1].numel() in SLICED_VECTORS
    if is_large and are_few and weight.is_cpu and torch.backends.mkl.is_available():
        return _in_slices(count, x, weight, bias)
    return functional.linear(x, weight, bias)


def _in_slices(count: int, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """With few vectors, MKL keeps the cores busier if each gets some rows of the matrix."""
    rows, width = weight.shape
    bias = weight.new_zeros(rows) if bias is None else bias
    if spare := rows % count:
        rest = functional.linear(x, weight[-spare:], bias[-spare:])
        return torch.cat([_in_slices(count, x, weight[:-spare], bias[:-spare]), rest], dim=-1)
    slices = torch.baddbmm(  # [slice, vector, rows of the slice]
        bias.view(count, 1, -1),
        (x if x.ndim == 2 else x.reshape(-1, width)).expand(count, -1, -1),
        weight.view(count, -1, width).mT,
    )
    return slices.transpose(0, 1).reshape(*x.shape[:-1], rows)


def patch_product(patches: Tensor, weight: Tensor, bias: Tensor | None, columns: int) -> Tensor:
    """patches @ weight.T + bias, for RGB patches from an image that is `columns` patches wide.

    On the CPU it is a convolution over that image, which adds in the order that Hugging Face does.
    A GPU's convolutions keep fewer digits than its matrix products.
    """
    if not weight.is_cpu:
        return product(patches, weight, bias)
    BEFORE_PRODUCT.get()()
    size, rows = math.isqrt(weight.shape[1] // 3), patches.shape[-2] // columns
    squares = patches.reshape(-1, rows, columns, 3, size, size).permute(0, 3, 1, 4, 2, 5)
    images = squares.reshape(-1, 3, rows * size, columns * size)
    projected = functional.conv2d(images, weight.reshape(-1, 3, size, size), bias, stride=size)
    return projected.flatten(2).mT.reshape(*patches.shape[:-1], -1)


def laid_out_for(tensor: Tensor, device: torch.device) -> Tensor:
    """The same numbers, in an order in memory that the device multiplies correctly.

    On other devices a transposed weight stays as it was stored, and so rounds as in Hugging Face.
    """
    return tensor.contiguous() if device.type in NEEDS_CONTIGUOUS else tensor


def square_root(x: Tensor) -> Tensor:
    """x.sqrt(), by way of the reciprocal square root that Hugging Face's norms use."""
    return 1 / x.rsqrt()


def divide(x: Tensor, divisor: Tensor) -> Tensor:
    """x / divisor, as a multiplication, which is how Hugging Face's norms do it."""
    return x * (1 / divisor)


def rescale(pixels: Tensor, scale: float) -> Tensor:
    """pixels * scale, as a division. Unlike 1/255, 255 is exact in float32."""
    return pixels / pixels.new_tensor([1 / scale])


def layer_norm(x: Tensor, gain: Tensor, bias: Tensor, eps: float) -> Tensor:
    """(x - mean) / std * gain + bias, in one step."""
    return functional.layer_norm(x, gain.shape, gain, bias, eps)


def gelu_tanh(x: Tensor) -> Tensor:
    """0.5 x (1 + tanh(√(2/π) (x + 0.044715 x³))), an approximation of GELU.

    A method whose name ends in _ reuses its tensor's memory instead of making a new tensor.
    """
    inner = x.pow(3).mul_(0.044715).add_(x).mul_(math.sqrt(2 / math.pi)).tanh_()
    return (1 + inner).mul_(x).mul_(0.5)
