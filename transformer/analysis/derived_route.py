"""The numbers of the route of information, by name, so that each can be explained: see route.py."""

from __future__ import annotations

from typing import TYPE_CHECKING

from torch import Tensor

from transformer.analysis import route as method
from transformer.analysis.address import by_name
from transformer.analysis.quantity import Quantity, RowByRow
from transformer.trace import Entry
from transformer.trace.entry import DIMENSION, HEAD, literal

if TYPE_CHECKING:
    from transformer.analysis.numbers import Numbers

PROXIMITY = r"\max(0,\ \|y\|_1 - \|y - z\|_1)"


def _attention(numbers: Numbers, output: str) -> Entry:
    entry = numbers.trace.entry(output)
    if not method.is_attention(entry):
        raise ValueError("not the output of an attention")
    return entry


def _addition(numbers: Numbers, name: str) -> Entry:
    entry = numbers.trace.entry(name)
    if entry.operation != "sum" or entry.layer is None:
        raise ValueError("not an addition to the stream")
    return entry


def offered(numbers: Numbers, name: str, output: str) -> Quantity:
    """offered(decoder.9.attn.out): what a head would add if it read one token and nothing else."""
    trace, attention = numbers.trace, _attention(numbers, output)
    values = trace.entry(method.beside(attention, "v"))
    entry = Entry(
        name,
        "What a token offers",
        (HEAD, values.axes[1], DIMENSION),
        "offered",
        (values.name,),
        r"f_{h,j} = v_{h,j}\,W_{O,h}^\top",
        "Dimension {2} of what head {0} would add if it gave all of its attention to {1}.",
        role="value",
        module=attention.module,
    )
    keys = len(trace.ids_of(values.axes[1].stack))
    shape = (trace.config.n_heads, keys, trace.config.d_model)
    return RowByRow(entry, shape, lambda head: method.offered(trace, attention, head))


def head_proximity(numbers: Numbers, name: str, output: str, query: str) -> Quantity:
    """head_proximity(decoder.9.attn.out,13): for one query, by head and key."""
    trace, attention = numbers.trace, _attention(numbers, output)
    pattern = trace.entry(method.beside(attention, "pattern"))
    position = range(len(trace.ids_of(attention.stack)))[int(query)]
    reader = literal(numbers.place(pattern.axes[1], position))
    entry = Entry(
        name,
        "Proximity",
        (HEAD, pattern.axes[2]),
        "head_proximity",
        (output,),
        PROXIMITY + r", \quad z = A_{h,i,j}\,f_{h,j}",
        f"How much of the new vector of {reader} is made up by what head {{0}} brings from {{1}}.",
        role="attention",
        range="positive",
        settings=(position,),
    )
    return Quantity(entry, lambda: method.head_proximities(trace, attention, [position])[0])


def proximity(numbers: Numbers, name: str, addition: str, part: str) -> Quantity:
    """proximity(decoder.9.resid_mid,decoder.9.resid_pre): for a part that is not taken apart."""
    trace, whole = numbers.trace, _addition(numbers, addition)
    if part not in whole.inputs:
        raise ValueError("not a part of that sum")
    entry = Entry(
        name,
        "Proximity",
        whole.axes[:1],
        "proximity",
        (addition, part),
        PROXIMITY,
        f"How much of the new vector of {{0}} is made up by {part_name(trace.entry(part), whole)}.",
        range="positive",
    )
    return Quantity(entry, lambda: method.proximity(trace[part], trace[addition]))


def part_name(part: Entry, addition: Entry) -> str:
    is_feed_forward = (part.layer, part.sublayer, part.step) == (addition.layer, "mlp", "out")
    return "the feed-forward step" if is_feed_forward else "the vector that it had before"


def total_proximity(numbers: Numbers, name: str, addition: str) -> Quantity:
    trace, whole = numbers.trace, _addition(numbers, addition)
    entry = Entry(
        name,
        "All the parts",
        whole.axes[:1],
        "total_proximity",
        (addition,),
        r"\textstyle\sum_z " + PROXIMITY,
        "The sum of the proximities of all the parts of the new vector of {0}.",
        range="positive",
    )
    shape = (len(trace.ids_of(whole.stack)),)
    return RowByRow(entry, shape, lambda token: method.total_proximity(trace, whole, [token])[0])


def _edge_shares(numbers: Numbers, name: str, attention: Entry) -> Quantity:
    trace = numbers.trace
    _, *axes = trace.entry(method.beside(attention, "pattern")).axes
    entry = Entry(
        name,
        "Share of the new vector",
        tuple(axes),
        "edge_share",
        (attention.name,),
        r"\textstyle\sum_h \text{proximity}_{h,j} \,/\, \sum_z \text{proximity}_z",
        f"The share of the new vector of {{0}} that layer {attention.layer} brings from {{1}}.",
        role="attention",
        range="probability",
    )

    def row(query: int) -> Tensor:
        return method.attention_shares(trace, attention, [query])[0].sum(dim=0)

    return RowByRow(entry, tuple(len(trace.ids_of(axis.stack)) for axis in axes), row)


def _feed_forward_shares(numbers: Numbers, name: str, output: Entry) -> Quantity:
    trace = numbers.trace
    entry = Entry(
        name,
        "Share of the new vector",
        output.axes[:1],
        "feed_forward_share",
        (output.name,),
        r"\textstyle\text{proximity} \,/\, \sum_z \text{proximity}_z",
        f"The share of the new vector of {{0}} that layer {output.layer}'s feed-forward step adds.",
        role="mlp",
        range="probability",
    )
    shape = (len(trace.ids_of(output.stack)),)
    return RowByRow(entry, shape, lambda at: method.feed_forward_shares(trace, output, [at])[0])


def route(numbers: Numbers, name: str, output: str) -> Quantity:
    """route(decoder.9.attn.out) is by query and key, and route(decoder.9.mlp.out) is by token."""
    entry = numbers.trace.entry(output)
    if (entry.sublayer, entry.step) == ("mlp", "out"):
        return _feed_forward_shares(numbers, name, entry)
    return _edge_shares(numbers, name, _attention(numbers, output))


RECIPES = by_name(offered, head_proximity, proximity, total_proximity, route)
