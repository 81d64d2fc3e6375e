"""Any gradient, by the chain rule: a term for each place where the number was used.

The steps that used it are found by reading the catalogue's inputs the other way.
"""

import bisect
import itertools
import math
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.analysis.derived_gradients import grad_of, parameter_in
from transformer.analysis.explain import (
    attention_rules,
    expert_rules,
    image_rules,
    norm_rules,
    output_rules,
    vector_rules,
)
from transformer.analysis.explain.working import (
    Line,
    Local,
    Operand,
    Question,
    Use,
    Working,
    joined_by,
)
from transformer.analysis.numbers import Numbers
from transformer.analysis.quantity import Quantity
from transformer.trace import Entry
from transformer.trace.weight_gradients import weight_uses

BACKWARD = (
    vector_rules.BACKWARD
    | norm_rules.BACKWARD
    | attention_rules.BACKWARD
    | output_rules.BACKWARD
    | expert_rules.BACKWARD
    | image_rules.BACKWARD
)
MAX_SUBTOTALS, MAX_WRITTEN_OUT = 4, 1024
NOTE = (
    "This is the chain rule. Wherever this number was used, a gradient came back (upstream). It is "
    "multiplied by how fast that step's result changes with this number (the local derivative)."
)


def users_of(numbers: Numbers, name: str) -> list[tuple[Entry, int | str]]:
    """Each step that read a tensor or a weight, and as which of its operands."""
    trace = numbers.trace
    if parameter := parameter_in(name):
        return [*weight_uses(trace)[parameter]]
    steps = (entry for entry in trace.select() if entry.operation in BACKWARD)
    return [(entry, entry.inputs.index(name)) for entry in steps if name in entry.inputs]


class Through(NamedTuple):
    """The terms that come back through one step."""

    entry: Entry
    local: Local
    places: list[list[int]]
    terms: Tensor

    def cell(self, term: int) -> list[int]:
        index = torch.unravel_index(torch.tensor(term), [*map(len, self.places)])
        return [places[int(at)] for places, at in zip(self.places, index, strict=True)]


def through(
    numbers: Numbers, entry: Entry, slot: int | str, name: str, at: tuple[int, ...]
) -> Through:
    local = BACKWARD[entry.operation](Use(numbers, entry, at, None, name, slot))
    places = [[each] if isinstance(each, int) else list(each) for each in local.places]
    upstream = numbers.backward.gradients.passed_back(entry.name)
    for axis, along in enumerate(places):
        upstream = upstream.index_select(axis, torch.tensor(along, dtype=torch.long))
    slopes = torch.as_tensor(local.values, dtype=torch.float64).flatten()
    return Through(entry, local, places, upstream.double().flatten() * slopes)


def _name_of(entry: Entry, among: list[Through]) -> str:
    stacks = {each.entry.stack for each in among} - {""}
    return entry.name if len(stacks) > 1 else entry.name_in_stack


def chain_rule(ask: Question) -> Working:
    """Sum the terms of a gradient. A second input limits it to those through that one step."""
    (name, *only), numbers = ask.entry.inputs, ask.numbers
    if name == "next_logits":
        return output_rules.loss_backward(replace(ask, at=(numbers.trace.answer_position, *ask.at)))
    if name == "logits":
        return output_rules.loss_backward(ask)
    users = [user for user in users_of(numbers, name) if not only or user[0].name in only]
    ways = [way for user in users if len((way := through(numbers, *user, name, ask.at)).terms)]
    if not ways:
        return Working(["0"], 0.0, note="Nothing in this pass used this number.")
    starts = [0, *itertools.accumulate(len(way.terms) for way in ways)]

    def found(term: int) -> tuple[Through, list[int]]:
        which = bisect.bisect(starts, term) - 1
        return ways[which], ways[which].cell(term - starts[which])

    def line(term: int) -> Line:
        way, at = found(term)
        if numbers.trace.intervention_at(way.entry.name, at[0]):
            return ["0 (left out)"]
        upstream = ask.operand("upstream", grad_of(way.entry.name), *at)
        local = way.local.line(*at)
        return [upstream, "×", *(["(", *local, ")"] if str(local[0]).startswith("−") else local)]

    def label(term: int) -> str:
        way, at = found(term)
        axes = zip(way.entry.axes, at, way.places, strict=True)
        varying = [numbers.place(axis, place) for axis, place, along in axes if len(along) > 1]
        step = [_name_of(way.entry, ways)] if len(ways) > 1 or not varying else []
        return " ".join([*step, ", ".join(varying)]).strip()

    values = torch.cat([way.terms for way in ways])
    if len(values) == 1:
        note = f"It was used once, in {label(0)}. {NOTE} {ways[0].local.note}"
        return Working(line(0), float(values[0]), note=note.strip())
    terms = ask.terms("used in", values, line, label)
    total: Line = [Operand("Σ upstream × local derivative", terms.total)]
    if 1 < len(ways) <= MAX_SUBTOTALS:
        parts = (Operand(f"via {_name_of(w.entry, ways)}", float(w.terms.sum())) for w in ways)
        total = joined_by("+", parts)
    return Working(total, terms.total, terms, note=NOTE)


def via(numbers: Numbers, name: str, step: str, source: str) -> Quantity:
    """via(STEP,NAME): the part of a small tensor's gradient that comes back through one step."""
    whole, user = numbers[grad_of(source)], numbers.trace.entry(step)
    slot = dict(users_of(numbers, source))[user]
    if math.prod(whole.shape) > MAX_WRITTEN_OUT:
        raise ValueError("too large to work out cell by cell")

    def compute() -> Tensor:
        cells = itertools.product(*map(range, whole.shape))
        sums = [through(numbers, user, slot, source, at).terms.sum() for at in cells]
        return torch.stack(sums).view(whole.shape).float()

    meaning = f"Only through {user.name_in_stack}: h{whole.entry.meaning[1:]}"
    return Quantity(
        replace(whole.entry, name=name, inputs=(source, step), meaning=meaning), compute
    )
