"""How an image becomes a row of vectors: cut it into patches, and project each one.

This is section 3.1 of Dosovitskiy et al. (2020), "An Image is Worth 16x16 Words". From there on,
the model cannot tell that its vectors did not come from words.
"""

import torch
from torch import Tensor, nn

from transformer import kernels
from transformer.model.config import Config
from transformer.model.linear import Linear
from transformer.model.tap import Tap, within


def normalize_pixels(pixels: Tensor, config: Config) -> Tensor:
    """Bring brightnesses of 0 to 255 into the small range that the model was trained on."""
    mean, std = pixels.new_tensor(config.pixel_mean), pixels.new_tensor(config.pixel_std)
    return (kernels.rescale(pixels, config.pixel_scale) - mean[:, None, None]) / std[:, None, None]


def cut_into_patches(image: Tensor, size: int) -> Tensor:
    """[channel, row, column] -> [patch, channel * size * size]. Patches go in reading order.

    Pixels at the right or the bottom that do not fill a patch are left out.
    """
    squares = image.unfold(-2, size, size).unfold(-2, size, size)  # [channel, row, column, y, x]
    return squares.movedim(-5, -3).flatten(-3).flatten(-3, -2)


def join_patches(patches: Tensor, config: Config) -> Tensor:
    """[patch, channel * size * size] -> [channel, row, column]: it undoes `cut_into_patches`."""
    (rows, columns), size = config.patch_grid, config.patch_size
    squares = patches.reshape(rows, columns, -1, size, size)
    return squares.permute(2, 0, 3, 1, 4).reshape(-1, rows * size, columns * size)


def with_patch_mean(x: Tensor, tap: Tap) -> Tensor:
    """Put the mean of the patches' vectors behind each position's own: [position, 2 * d_model].

    Some classifiers read this in place of the class token alone (Oquab et al., 2023).
    """
    mean = tap("output.mean", x[..., 1:, :].mean(dim=-2))  # [d_model]
    return tap("output.joined", torch.cat([x, mean[..., None, :].expand_as(x)], dim=-1))


class PatchEmbedding(nn.Module):
    """It takes the place of looking tokens up in a table."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.projection = Linear(config.d_patch, config.d_model, bias=True)

    def forward(self, pixels: Tensor, class_token: Tensor, tap: Tap) -> Tensor:
        tap = within(tap, "image")
        pixels = tap("pixels", pixels)  # [channel, row, column]
        normalized = tap("normalized", normalize_pixels(pixels, self.config))
        patches = tap("patches", cut_into_patches(normalized, self.config.patch_size))
        projected = tap("projected", self.project(patches))  # [patch, d_model]
        # The class token has no pixels. It is a learned vector, from which the label is read.
        first = class_token.expand(*projected.shape[:-2], 1, -1)
        return torch.cat([first, projected], dim=-2)  # [1 + patch, d_model]

    def project(self, patches: Tensor) -> Tensor:
        # patches @ weight.T + bias: the same matrix for every patch.
        layer, (_, columns) = self.projection, self.config.patch_grid
        return kernels.patch_product(patches, layer.weight, layer.bias, columns)
