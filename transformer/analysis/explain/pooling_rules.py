"""Rules for a sentence model's last steps. It has no loss here, so they have no backward rules."""

import math

from transformer.analysis.address import by_name
from transformer.analysis.explain.working import (
    Line,
    Operand,
    Question,
    Working,
    averaged,
    copied,
)
from transformer.model.pooling import SHORTEST_LENGTH


def pool(ask: Question) -> Working:
    (source,), (dimension,), how = ask.entry.inputs, ask.at, ask.config.pooling
    count = int(ask.numbers.trace.attention_mask(ask.config.last_stack).sum())
    column, label = ask.vector(source, slice(count), dimension), ask.labels(source, 0)

    def of_token(position: int) -> Operand:
        return ask.operand("x", source, position, dimension)

    if how == "mean":
        terms = ask.terms("token", column, lambda position: [of_token(position)], label)
        return averaged("Σ x", terms, Operand("tokens", count))
    position = {"first": 0, "last": count - 1, "max": int(column.argmax())}[how]
    why = "has the largest number in this dimension" if how == "max" else f"is the {how} token"
    return copied(of_token(position), f"It is copied from {label(position)}, which {why}.")


def unit_length(ask: Question) -> Working:
    (source,) = ask.entry.inputs
    x, squares = ask.operand("x", source, *ask.at), ask.vector(source) ** 2
    terms = ask.terms("dimension", squares, lambda at: [ask.operand("x", source, at), "²"])
    line: Line = [x, "/ √", Operand("Σ x²", terms.total)]
    note = "The square root is the vector's length, so the result has a length of 1."
    return Working(line, x.value / max(math.sqrt(terms.total), SHORTEST_LENGTH), terms, note=note)


RULES = by_name(pool, unit_length)
