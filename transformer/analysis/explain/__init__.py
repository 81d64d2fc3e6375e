"""Where any number came from: one rule per kind of operation, chosen by the catalogue."""

import math
from dataclasses import dataclass, replace

from transformer.analysis.explain import attention_rules, output_rules, vector_rules
from transformer.analysis.explain.working import Question, Rule, Working
from transformer.analysis.numbers import Numbers
from transformer.analysis.quantity import Cell
from transformer.trace.entry import Entry

RULES: dict[str, Rule] = {**vector_rules.RULES, **attention_rules.RULES, **output_rules.RULES}
NOT_FINITE = (
    "Float32 ends at about 3.4e38: anything larger becomes ∞, and ∞ − ∞ or 0 × ∞ becomes NaN (not "
    "a number), which spreads to all that it touches. Follow the operands to find where it began."
)


@dataclass(frozen=True)
class Explanation:
    cell: Cell
    entry: Entry
    sentence: str
    value: float  # as traced
    edited: bool  # if so, the working gives what it was before the edit
    working: Working


def explain(numbers: Numbers, cell: Cell, term: int | None = None) -> Explanation:
    """`term` asks for one more term of a long sum to be written out."""
    value, entry = numbers.value(cell), numbers[cell.name].entry
    places = [numbers.place(axis, at) for axis, at in zip(entry.axes, cell.at, strict=True)]
    working = RULES[entry.operation](Question(numbers, entry, cell.at, term))
    if not math.isfinite(value) and working.result is not None:
        working = replace(working, note=NOT_FINITE)
    edited = cell.name in numbers.trace.edited
    return Explanation(cell, entry, entry.meaning.format(*places), value, edited, working)
