"""Where any number came from: one rule per kind of operation, chosen by the catalogue."""

import math
from dataclasses import dataclass, replace

from transformer.analysis.address import Cell
from transformer.analysis.explain import (
    attention_rules,
    descent_rules,
    expert_rules,
    image_rules,
    investigation_rules,
    measure_rules,
    norm_rules,
    output_rules,
    pooling_rules,
    reach_rules,
    retrieval_rules,
    reward_rules,
    rounding_rules,
    route_rules,
    vector_rules,
)
from transformer.analysis.explain.working import Line, Operand, Question, Working
from transformer.analysis.numbers import Elsewhere, Numbers
from transformer.analysis.quantity import Combined
from transformer.trace import Entry

RULES = {
    **vector_rules.RULES,
    **image_rules.RULES,
    **norm_rules.RULES,
    **attention_rules.RULES,
    **expert_rules.RULES,
    **descent_rules.RULES,
    **measure_rules.RULES,
    **output_rules.RULES,
    **pooling_rules.RULES,
    **investigation_rules.RULES,
    **reach_rules.RULES,
    **retrieval_rules.RULES,
    **reward_rules.RULES,
    **route_rules.RULES,
    **rounding_rules.RULES,
}
NOT_FINITE = (
    "The model keeps its numbers in a format called float32. Float32 ends at about 3.4 × 10³⁸, and "
    "anything larger becomes ∞. Then ∞ − ∞ or 0 × ∞ gives NaN (not a number), which spreads to all "
    "that it touches. Click the underlined numbers to find where it began."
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
    value, quantity = numbers.value(cell), numbers[cell.name]
    entry = quantity.entry
    if isinstance(quantity, Elsewhere):
        there = explain(quantity.other, cell._replace(name=quantity.inner.entry.name), term)
        return _brought_over(there, quantity)
    if isinstance(quantity, Combined) and entry.operation == "same":
        (original,) = quantity.operands(*cell.at).values()
        return explain(numbers, original, term)
    places = [numbers.place(axis, at) for axis, at in zip(entry.axes, cell.at, strict=True)]
    working = RULES[entry.operation](Question(numbers, entry, cell.at, term))
    # A banned token's logit is −∞ on purpose, so it is not reported as an overflow.
    is_banned = entry.operation == "penalized" and value == -math.inf
    if not (math.isfinite(value) or is_banned) and working.result is not None:
        working = replace(working, note=NOT_FINITE)
    intervention = numbers.trace.intervention_at(cell.name, cell.at[0])
    if intervention and intervention.why:
        working = replace(working, note=intervention.why)
    edited = intervention is not None
    return Explanation(cell, entry, entry.meaning.format(*places), value, edited, working)


def _brought_over(there: Explanation, quantity: Elsewhere) -> Explanation:
    """An explanation from another pass, with its cells renamed as the pass on show knows them."""

    def outward(cell: Cell) -> Cell:
        return cell._replace(name=quantity.other.outward(cell.name))

    def renamed(line: Line) -> Line:
        return [
            part._replace(cell=outward(part.cell))
            if isinstance(part, Operand) and part.cell
            else part
            for part in line
        ]

    working, terms = there.working, there.working.terms
    if terms is not None:
        terms = replace(terms, shown=[t._replace(line=renamed(t.line)) for t in terms.shown])
    row = working.row and outward(working.row)
    return replace(
        there,
        cell=there.cell._replace(name=quantity.entry.name),
        sentence=f"{quantity.other.where}: {there.sentence[0].lower()}{there.sentence[1:]}",
        working=replace(working, line=renamed(working.line), terms=terms, row=row),
    )
