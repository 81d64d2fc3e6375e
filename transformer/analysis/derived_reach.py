"""How far attention reaches: across an image, and through all the layers.

The distance is that of Dosovitskiy et al. (2020), "An Image is Worth 16x16 Words", figure 7.
Rollout is from Abnar and Zuidema (2020), "Quantifying Attention Flow in Transformers".
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch
from torch import Tensor

from transformer.analysis.address import EVERY_LAYER, by_name, call
from transformer.analysis.quantity import Quantity
from transformer.model import Config
from transformer.trace import Entry
from transformer.trace.entry import HEAD, PATCH

if TYPE_CHECKING:
    from transformer.analysis.numbers import Numbers


def patch_distances(config: Config) -> Tensor:
    """[patch, patch]: from centre to centre, in pixels."""
    places = torch.cartesian_prod(*map(torch.arange, config.patch_grid)) * config.patch_size
    return (places[:, None] - places).float().norm(dim=-1)


def _pattern_entry(numbers: Numbers, name: str) -> Entry:
    entry = numbers.trace.entry(name)
    if (entry.sublayer, entry.step) != ("attn", "pattern"):
        raise ValueError("not the attention weights of a layer")
    return entry


def reach(numbers: Numbers, name: str, pattern: str) -> Quantity:
    """reach(encoder.4.attn.pattern): how far away each patch reads, in each head.

    The class token is nowhere in the image, so its share is left out.
    """
    config = numbers.trace.config
    if not (_pattern_entry(numbers, pattern) and config.reads_images):
        raise ValueError("only patches have distances")
    entry = Entry(
        name,
        "Attention distance",
        (HEAD, PATCH),
        "reach",
        (pattern,),
        r"\textstyle\sum_j A_{i,j}\,d_{i,j} \,/ \sum_j A_{i,j}",
        "How many pixels away, on average, the patch at {1} reads in head {0}.",
        role="attention",
        range="positive",
    )

    def compute() -> Tensor:
        weights = numbers.make(pattern).values[:, 1:, 1:]
        total = weights.sum(dim=-1).clamp(min=torch.finfo().tiny)
        return (weights * patch_distances(config)).sum(dim=-1) / total

    return Quantity(entry, lambda: numbers.trace.remember(name, compute))


def mean_reach(numbers: Numbers, name: str, pattern: str) -> Quantity:
    """mean_reach(encoder.4.attn.pattern): each head's mean attention distance."""
    by_patch = numbers[call("reach", pattern)]
    entry = Entry(
        name,
        "Mean attention distance",
        (HEAD,),
        "mean_reach",
        (by_patch.entry.name,),
        r"\operatorname{mean}_i \text{distance}_i",
        "How many pixels away head {0} reads, on average over all the patches.",
        role="attention",
        range="positive",
    )
    return Quantity(entry, lambda: by_patch.values.mean(dim=-1))


def layer_mean(stack: str, layer: int) -> str:
    """The name of a layer's attention weights, averaged over its heads."""
    return call("pooled", "mean", layer, "all", f"{stack}.{EVERY_LAYER}.attn.pattern")


def rollout(numbers: Numbers, name: str, pattern: str) -> Quantity:
    """rollout(encoder.11.attn.pattern): attention multiplied through the layers up to that one."""
    source, trace = _pattern_entry(numbers, pattern), numbers.trace
    stack, layer = source.stack, source.layer or 0
    # The method supposes that the residual connection carries as much as attention does.
    kept = 0.5 if trace.config.residual else 0.0
    earlier = [call("rollout", f"{stack}.{layer - 1}.attn.pattern")] if layer else []
    entry = Entry(
        name,
        "Attention rollout",
        source.axes[1:],
        "rollout",
        (layer_mean(stack, layer), *earlier),
        rf"R_l = ({kept:g}\,I + {1 - kept:g}\,\bar{{A}}_l)\,R_{{l-1}}",
        f"The share of {{0}} after layer {layer} that rollout traces back to {{1}} in the input.",
        role="attention",
        range="probability",
        settings=(kept,),
    )

    def compute() -> Tensor:
        mixing = torch.eye(len(trace.ids_of(stack)))
        for each in range(layer + 1):
            attention = numbers.make(layer_mean(stack, each)).values
            mixing = kept * mixing + (1 - kept) * attention @ mixing
        return mixing

    return Quantity(entry, lambda: trace.remember(name, compute))


RECIPES = by_name(reach, mean_reach, rollout)
