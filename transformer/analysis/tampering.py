"""Change an image a patch at a time, to see what a model's label depends on."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import torch

from transformer.model import Config
from transformer.model.patches import cut_into_patches, join_patches
from transformer.trace.inputs import Inputs, pixels_of

GREY = 128  # the red, the green and the blue of a covered patch


def shuffled_order(config: Config, shuffle: int) -> list[int]:
    """The patch that goes to each place. Shuffle 0 leaves them all where they are."""
    count = config.context - 1
    if not shuffle:
        return [*range(count)]
    return torch.randperm(count, generator=torch.Generator().manual_seed(shuffle - 1)).tolist()


def tampered(
    config: Config, inputs: Inputs, order: Sequence[int], covered: Collection[int] = ()
) -> Inputs:
    """The image with its patches in this order, and then those at some positions painted grey."""
    image = pixels_of(config, inputs)
    patches = cut_into_patches(image, config.patch_size)[list(order)]
    patches[[position - 1 for position in covered]] = GREY  # the class token is at position 0
    joined = join_patches(patches, config)
    image[:, : joined.shape[1], : joined.shape[2]] = joined
    return replace(inputs, pixels=image.permute(1, 2, 0).byte().numpy().tobytes())
