"""Rules for the route of information: how much of a sum each of its parts makes up."""

from collections.abc import Callable

import torch
from torch import Tensor

from transformer.analysis import route
from transformer.analysis.address import Cell, by_name, call
from transformer.analysis.derived_route import part_name
from transformer.analysis.explain.working import (
    Line,
    Operand,
    Question,
    Terms,
    Vector,
    Working,
    summed,
    through_output_matrix,
)
from transformer.trace import Entry

NEARER = (
    "The token's new vector (y) is a sum of parts. Start from all zeros and add this part alone. "
    "Each term says how much nearer to y that brings one dimension. A part that leads away from y "
    "counts as nothing."
)


def _input(ask: Question) -> Entry:
    return ask.numbers.trace.entry(ask.entry.inputs[0])


def offered(ask: Question) -> Working:
    (values,), (head, key, dimension) = ask.entry.inputs, ask.at
    value = Vector("v", values, (ask.config.kv_head_of(head), key))
    return through_output_matrix(ask, value, head, dimension)


def _nearer(
    ask: Question, addition: str, token: int, part: Tensor, written: Callable[[int], Line]
) -> Working:
    whole = ask.vector(addition, token)

    def line(at: int) -> Line:
        y = ask.operand("y", addition, token, at)
        return ["abs(", y, ") − abs(", y, "−", *written(at), ")"]

    terms = ask.terms("dimension", whole.abs() - (whole - part).abs(), line)
    gain = Operand("Σ nearer", terms.total)
    return Working(["max(0,", gain, ")"], max(terms.total, 0.0), terms, note=NEARER)


def proximity(ask: Question) -> Working:
    (addition, part), (token,) = ask.entry.inputs, ask.at
    vector = ask.vector(part, token)
    return _nearer(ask, addition, token, vector, lambda at: [ask.operand("z", part, token, at)])


def head_proximity(ask: Question) -> Working:
    trace, attention = ask.numbers.trace, _input(ask)
    (head, key), query = ask.at, int(ask.entry.settings[0])
    if route.is_replaced(trace, attention, head):
        note = "This head's output has been replaced, so it passes on nothing that it has read."
        return Working(["0"], 0.0, note=note)
    weight = ask.operand("attention", route.beside(attention, "pattern"), head, query, key)
    offer = call("offered", attention.name)

    def written(at: int) -> Line:
        return [weight, "×", ask.operand("offered", offer, head, key, at)]

    part = weight.value * ask.vector(offer, head, key)
    return _nearer(ask, route.sum_after(trace, attention).name, query, part, written)


def total_proximity(ask: Question) -> Working:
    trace, addition, (token,) = ask.numbers.trace, _input(ask), ask.at
    wholes = route.whole_parts(trace, addition)
    labels = [part_name(trace.entry(part), addition) for part in wholes]
    cells = [Cell(call("proximity", addition.name, part), (token,)) for part in wholes]
    values = [ask.vector(name, token).reshape(1) for name, _ in cells]
    if attention := route.split_attention(trace, addition):
        name = call("head_proximity", attention.name, token)
        values.append(ask.vector(name).flatten())
        heads, keys = ask.numbers[name].shape
        sources = [*map(ask.labels(name), range(keys))]
        labels += [f"head {head}, from {source}" for head in range(heads) for source in sources]
        cells += [Cell(name, (head, key)) for head in range(heads) for key in range(keys)]

    def line(at: int) -> Line:
        name, place = cells[at]
        return [ask.operand("proximity", name, *place)]

    return summed("Σ parts", ask.terms("part", torch.cat(values), line, labels.__getitem__))


def _share(ask: Question, own: Operand, terms: Terms | None = None) -> Working:
    addition = route.sum_after(ask.numbers.trace, _input(ask))
    total = ask.operand("all the parts", call("total_proximity", addition.name), ask.at[0])
    if total.value == 0:
        return Working(["0"], 0.0, note="No part comes any nearer to the sum than zero does.")
    note = (
        "The new vector is a sum of parts, and a part's proximity is how much of that sum it makes "
        "up. This measures what was added here, not what the model would do without it."
    )
    return Working([own, "/", total], own.value / total.value, terms, note=note)


def edge_share(ask: Question) -> Working:
    attention, (query, key) = _input(ask), ask.at
    name = call("head_proximity", attention.name, query)
    terms = ask.terms(
        "head",
        ask.vector(name, slice(None), key),
        lambda head: [ask.operand("proximity", name, head, key)],
        lambda head: f"{attention.layer}.{head}",
    )
    return _share(ask, Operand("Σ heads", terms.total), terms)


def feed_forward_share(ask: Question) -> Working:
    output = _input(ask)
    name = call("proximity", route.sum_after(ask.numbers.trace, output).name, output.name)
    return _share(ask, ask.operand("proximity", name, *ask.at))


RULES = by_name(offered, proximity, head_proximity, total_proximity, edge_share, feed_forward_share)
