"""Quantities that can be laid over an image: principal components, and a size for each pixel.

Colouring patches by their components is from Oquab et al. (2023), "DINOv2", figure 1.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from transformer.analysis.address import by_name
from transformer.analysis.quantity import Quantity
from transformer.model import Config
from transformer.trace import Axis, Entry
from transformer.trace.entry import CHANNEL, DIMENSION, PATCH
from transformer.trace.image import POSITIONS

if TYPE_CHECKING:
    from transformer.analysis.numbers import Numbers

COMPONENTS = 3  # one each for red, green and blue


class Components(NamedTuple):
    mean: Tensor  # [d_model]
    directions: Tensor  # [component, d_model]
    shares: Tensor  # [component]: of all the variance


def is_at_edge(config: Config) -> Tensor:
    """[patch]: whether it touches the edge of the image."""
    edge = torch.ones(config.patch_grid, dtype=torch.bool)
    edge[1:-1, 1:-1] = False
    return edge.flatten()


def principal_components(patches: Tensor, at_edge: Tensor) -> Components:
    """The directions along which the patches' vectors differ most."""
    mean = patches.mean(dim=0)
    centred = (patches - mean).nan_to_num(0, 0, 0).double()
    _, spread, directions = torch.linalg.svd(centred, full_matrices=False)
    missing = max(COMPONENTS - len(spread), 0)  # a toy model may have fewer than three
    directions = pad(directions[:COMPONENTS], (0, 0, 0, missing))
    # SVD may return either sign. With the edge on the negative side, a background is mostly dark.
    signs = torch.where(directions @ centred[at_edge].mean(dim=0) > 0, -1.0, 1.0)
    variance = pad(spread.square(), (0, missing))
    shares = variance[:COMPONENTS] / variance.sum().clamp(min=1e-30)
    return Components(mean, (directions * signs[:, None]).to(patches), shares)


def components_of(numbers: Numbers, source: str) -> Components:
    trace = numbers.trace
    return trace.remember(
        ("components", source),
        lambda: principal_components(trace[source][1:], is_at_edge(trace.config)),
    )


def components(numbers: Numbers, name: str, source: str) -> Quantity:
    """components(encoder.4.resid_post): [component, patch]. The class token is left out."""
    trace = numbers.trace
    if not trace.config.reads_images or trace.entry(source).axes != (POSITIONS, DIMENSION):
        raise ValueError("not the vectors of an image")
    entry = Entry(
        name,
        "Principal components",
        (Axis("component"), PATCH),
        "component",
        (source,),
        r"c_{m,i} = (x_i - \bar{x}) \cdot u_m",
        "How far the vector of the patch at {1} lies along principal component {0}.",
    )
    mean, directions, _ = components_of(numbers, source)
    return Quantity(entry, lambda: directions @ (trace[source][1:] - mean).T)


def pixel_size(numbers: Numbers, name: str, source: str) -> Quantity:
    """pixel_size(grad(encoder.image.normalized)): a pixel's three numbers as one."""
    by_colour = numbers[source]
    channel, *place = by_colour.entry.axes
    if channel != CHANNEL:
        raise ValueError("not a number for each colour of each pixel")
    entry = Entry(
        name,
        f"{by_colour.entry.title} (all three colours together)",
        tuple(place),
        "pixel_size",
        (source,),
        r"\sqrt{\text{red}^2 + \text{green}^2 + \text{blue}^2}",
        "The overall size of the three numbers for the pixel in row {0}, column {1}.",
        role=by_colour.entry.role,
        range="positive",
    )
    return Quantity(entry, lambda: by_colour.values.double().square().sum(dim=0).sqrt().float())


RECIPES = by_name(components, pixel_size)
