"""Sequence packing: several texts end to end as one pass, with a mask that keeps them apart.

On a short text, the time goes into reading the weights and starting each step, so ten texts cost
little more than one. Unlike a padded batch, no row is wasted.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.model.stack import Stack
from transformer.model.tap import Tap, within
from transformer.model.transformer import Transformer
from transformer.text.tokenizer import Tokenizer
from transformer.trace.catalogue import catalogue, kv_steps
from transformer.trace.inputs import Inputs
from transformer.trace.intervention import Intervened
from transformer.trace.recording import LONG_TEXT, Recorder, record
from transformer.trace.reuse import carrying_on, record_from
from transformer.trace.rows import Rows
from transformer.trace.trace import Trace


class Pass(NamedTuple):
    """One that is yet to be run. Its first `shared` tokens are taken from an earlier trace."""

    tokenizer: Tokenizer
    inputs: Inputs
    earlier: Trace | None = None
    shared: int = 0

    @property
    def new_ids(self) -> tuple[int, ...]:
        return self.inputs.ids[self.shared :]

    def record(self, network: Transformer) -> Trace:
        if self.earlier:
            return record_from(self.earlier, self.shared, network, self.inputs)
        return record(network, self.tokenizer, self.inputs, {})

    def can_be_packed(self, network: Transformer) -> bool:
        config, inputs = network.config, self.inputs
        reads_by_place = isinstance(network, Intervened) or config.pooler
        is_plain = not (config.has_cross_attention or config.positions == "relative")
        is_short = not inputs.padding and len(inputs.ids) <= LONG_TEXT
        return is_plain and is_short and not reads_by_place


class _Unpacker:
    """A tap that gives each text its part of every tensor, and the pass its texts' old keys."""

    def __init__(self, network: Transformer, passes: Sequence[Pass]) -> None:
        config, self.passes = network.config, passes
        self.entries, self.left_out = catalogue(config), Recorder((), config, 0).left_out
        self.cached = self.entries.names(sublayer="attn", step=kv_steps(config))
        self.homes = [(each.earlier.network if each.earlier else network).device for each in passes]
        self.counts = [len(each.new_ids) for each in passes]
        self.ends = [0, *accumulate(len(each.inputs.ids) for each in passes)]
        self.parts: dict[str, list[Rows]] = {}
        self._made: dict[int, tuple[Tensor, list[Rows]]] = {}

    def _split(self, name: str, packed: Tensor) -> list[Rows]:
        axes = enumerate(self.entries[name].axes)
        axis, *key_axis = (at for at, each in axes if each.counts == "tokens")
        # These are copies, or each text would keep them all alive.
        if key_axis:
            blocks = zip(packed.split(self.counts, axis), pairwise(self.ends), strict=True)
            parts = [rows[..., start:end].clone() for rows, (start, end) in blocks]
        else:  # PyTorch's stubs say that this returns None
            parts = [*torch.split_with_sizes_copy(packed, self.counts, axis)]  # type: ignore[misc,func-returns-value]
        if any(home != packed.device for home in self.homes):
            parts = [part.to(home) for part, home in zip(parts, self.homes, strict=True)]
        return [
            each.earlier.rows(name).then(each.shared, part) if each.earlier else Rows(axis, part)
            for each, part in zip(self.passes, parts, strict=True)
        ]

    def __call__(self, name: str, packed: Tensor) -> Tensor:
        if name in self.left_out:
            return packed
        if id(packed) not in self._made:  # one layer's output is the next one's input
            self._made[id(packed)] = packed, self._split(name, packed)
        parts = self.parts[name] = self._made[id(packed)][1]
        if name in self.cached and self.ends[-1] > sum(self.counts):
            return torch.cat([part.whole().to(packed.device) for part in parts], dim=-2)
        return packed

    def trace(self, at: int, network: Transformer) -> Trace:
        tokenizer, inputs, earlier, shared = self.passes[at]
        if earlier:
            rows = {name: parts[at] for name, parts in self.parts.items()}
            return carrying_on(earlier, shared, network, inputs, rows)
        tensors = {name: parts[at].whole() for name, parts in self.parts.items()}
        return Trace(network, tokenizer, inputs, tensors)


def _forward(network: Transformer, passes: Sequence[Pass], tap: Tap) -> Tensor:
    """As `Stack.forward`, but each text counts its own positions and sees only its own keys."""
    config, device = network.config, network.device
    stack: Stack = getattr(network, config.last_stack)
    places = [
        (text, position, position >= each.shared)
        for text, each in enumerate(passes)
        for position in range(len(each.inputs.ids))
    ]
    key_texts, keys, _ = torch.tensor(places, device=device).T
    texts, positions, _ = torch.tensor([place for place in places if place[2]], device=device).T
    ids = torch.tensor([token for each in passes for token in each.new_ids], device=device)
    segments = None
    if config.segments > 1:
        numbers = [n for each in passes for n in each.tokenizer.segments(each.inputs.ids)]
        segments = torch.tensor(numbers, device=device)
    tap = within(tap, config.last_stack)
    x = stack.embed(network.token_table(ids), positions, segments, tap)
    context = stack.attention_context(positions, keys, None, tap)
    context = context._replace(mask=context.mask & (texts[:, None] == key_texts))
    for layer, block in enumerate(stack.blocks):
        x = block(x, context, None, within(tap, layer))
    x = stack.final_norm(x, tap) if config.norm_place == "pre" else x
    return network.prepare_output(x, tap)


@torch.no_grad()
def record_packed(network: Transformer, passes: Sequence[Pass]) -> list[Trace]:
    if len(passes) > 1:
        tap = _Unpacker(network, passes)
        # A weight of 0 times infinity is NaN, so one text's overflow would spread to the others.
        if _forward(network, passes, tap).isfinite().all():
            return [tap.trace(at, network) for at in range(len(passes))]
    return [each.record(network) for each in passes]
