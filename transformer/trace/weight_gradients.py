"""A weight's gradient is a short sum: for each token, upstream gradient times activation."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.model import Config, Transformer
from transformer.model.attention import concatenate_heads
from transformer.model.positions import distance_buckets, position_ids
from transformer.trace.entry import Entry
from transformer.trace.labelled import LabelledInputs
from transformer.trace.trace import Trace

TABLE_READERS = ("lookup", "distance_bias")


class WeightGradient(NamedTuple):
    by_row: Tensor  # [use, row]
    by_column: Tensor | None  # [use, column]. A bias or a gain has no columns

    @classmethod
    def joined(cls, parts: Sequence["WeightGradient"]) -> "WeightGradient":
        """A weight that is used in several steps gets the sum."""
        columns = [part.by_column for part in parts if part.by_column is not None]
        return cls(
            torch.cat([part.by_row for part in parts]), torch.cat(columns) if columns else None
        )

    def read(self, rows: slice | Tensor = slice(None)) -> Tensor:
        by_row = self.by_row[:, rows]
        return by_row.sum(dim=0) if self.by_column is None else by_row.T @ self.by_column

    def squares(self) -> Tensor:
        """[row]: the sum of each row's squares, in float64."""
        if self.by_column is None or len(self.by_column) > self.by_column.shape[1]:
            return self.read().double().square().reshape(self.by_row.shape[1], -1).sum(dim=1)
        by_row, by_column = self.by_row.double(), self.by_column.double()
        return ((by_column @ by_column.T @ by_row) * by_row).sum(dim=0).clamp(min=0)


def weights_of(network: Transformer, entry: Entry) -> dict[str, str]:
    """The names of the weights that a step uses, by their part in it: weight, gain or bias."""
    if not entry.module:
        return {}
    own = network.get_submodule(entry.module).named_parameters(recurse=False)
    found = {part: f"{entry.module}.{part}" for part, _ in own}
    has_bias = entry.operation == "unembed" and network.config.output_bias
    return found | ({"bias": "output_bias"} if has_bias else {})


def weight_uses(trace: Trace) -> dict[str, list[tuple[Entry, str]]]:
    """For each weight, the steps that use it and its part in them. A tied weight has several."""

    def find() -> dict[str, list[tuple[Entry, str]]]:
        by_tensor, uses = defaultdict[int, list[tuple[Entry, str]]](list), {}
        stored = dict(trace.network.named_parameters(remove_duplicate=False))
        for entry in trace.select():
            for part, name in weights_of(trace.network, entry).items():
                uses[name] = by_tensor[id(stored[name])]
                uses[name].append((entry, part))
        return uses

    return trace.remember("weight uses", find)


def rows_read(config: Config, labelled: LabelledInputs, entry: Entry) -> Tensor:
    """The row of its table that a step copies out: [position], or [query, key] for a distance."""
    inputs = labelled.inputs
    ids = inputs.target_ids if entry.stack == "decoder" and inputs.target_ids else inputs.ids
    positions = torch.arange(len(ids))
    if entry.operation == "distance_bias":
        return distance_buckets(positions - positions[:, None], config, entry.stack == "decoder")
    if entry.step == "segment":
        reads_segments = entry.stack == "encoder" and config.segments > 1
        return torch.tensor(labelled.segment_ids) if reads_segments else torch.zeros_like(positions)
    if entry.step == "position":
        return position_ids(torch.tensor(ids), config)
    return torch.tensor(ids)


def standardized(x: Tensor, *statistics: Tensor) -> Tensor:
    """What a norm's gain multiplies, from that step's inputs."""
    *mean, std = (each[..., None] for each in statistics)
    return (x - mean[0] if mean else x) / std


def contribution(
    trace: Trace, entry: Entry, part: str, upstream: Tensor, rows: list[int] | None = None
) -> WeightGradient:
    """What one step adds to a weight's gradient. `rows` are the positions that `upstream` has."""
    if entry.operation in TABLE_READERS:
        read = rows_read(trace.config, trace.labelled, entry).view(-1, 1)
        size = len(trace.network.get_parameter(f"{entry.module}.weight"))
        one_hot = (read == torch.arange(size)).to(upstream)
        return WeightGradient(one_hot, upstream if upstream.ndim == 2 else upstream.flatten(1).T)
    if entry.operation == "prepend":  # the class token is its table's only row, and stands first
        return WeightGradient(upstream.new_ones(1, 1), upstream[:1])
    x, *statistics = (trace[name] for name in entry.inputs)
    if entry.operation == "norm":  # in a head's own norm, all heads share the weights
        factor = standardized(x, *statistics) if part == "gain" else 1
        return WeightGradient((upstream * factor).flatten(0, -2), None)
    upstream = concatenate_heads(upstream) if upstream.ndim == 3 else upstream
    if part == "bias":
        return WeightGradient(upstream, None)
    x = concatenate_heads(x) if x.ndim == 3 else x
    return WeightGradient(upstream, x if rows is None else x[rows])
