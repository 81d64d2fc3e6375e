"""Sequence packing: several texts end to end as one pass, with a mask that keeps them apart.

On a short text, the time goes into reading the weights and starting each step, so ten texts cost
little more than one. Unlike a padded batch, no row is wasted.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from transformer.model import Tap, Transformer, within
from transformer.model.layout import Layout, make_layout
from transformer.trace.intervention import Intervened
from transformer.trace.recording import LONG_TEXT
from transformer.trace.reuse import NewRows, Pass
from transformer.trace.trace import Trace


def can_be_packed(network: Transformer, one_pass: Pass) -> bool:
    config, inputs = network.config, one_pass.inputs
    # An intervention or a pooler picks a row by its index, which packing would shift.
    reads_by_index = isinstance(network, Intervened) or config.pooler
    is_plain = not (config.has_cross_attention or config.positions == "relative" or inputs.pixels)
    is_short = not inputs.padding and len(inputs.ids) <= LONG_TEXT
    return is_plain and is_short and not reads_by_index


def _packed_layout(network: Transformer, passes: Sequence[Pass]) -> Layout:
    """Each text counts its own positions, and sees only its own keys."""
    layouts = [
        make_layout(torch.tensor(each.new_ids), network.config, cached=each.shared)
        for each in passes
    ]
    own_keys = [torch.ones(len(each.queries), len(each.keys), dtype=torch.bool) for each in layouts]
    return Layout(
        queries=torch.cat([each.queries for each in layouts]).to(network.device),
        keys=torch.cat([each.keys for each in layouts]).to(network.device),
        position_ids=torch.cat([each.position_ids for each in layouts]).to(network.device),
        same_text=torch.block_diag(*own_keys).to(network.device),
    )


def _run_packed(network: Transformer, passes: Sequence[Pass], tap: Tap) -> Tensor:
    layout, device = _packed_layout(network, passes), network.device
    ids = torch.tensor([token for each in passes for token in each.new_ids], device=device)
    if network.config.decoder_layers:
        return network.decode(ids, layout, tap)
    segments = None
    if network.config.segments > 1:
        numbers = [n for each in passes for n in each.labelled.segment_ids]
        segments = torch.tensor(numbers, device=device)
    encoded = network.encode(ids, layout, tap, segments)
    return network.prepare_output(encoded, within(tap, "encoder"))


@torch.no_grad()
def record_packed(network: Transformer, passes: Sequence[Pass]) -> list[Trace]:
    if len(passes) > 1:
        tap = NewRows(network, passes)
        # A weight of 0 times infinity is NaN, so one text's overflow would spread to the others.
        if _run_packed(network, passes, tap).isfinite().all():
            return [tap.trace(at) for at in range(len(passes))]
    return [each.record(network) for each in passes]
