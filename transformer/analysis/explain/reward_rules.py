"""Rules for the numbers of learning from a reward."""

import math

from transformer.analysis.address import by_name
from transformer.analysis.explain.investigation_rules import operands_of
from transformer.analysis.explain.norm_rules import divide
from transformer.analysis.explain.working import Line, Operand, Question, Working, values_of


def sample_deviation(ask: Question) -> Working:
    mean, *rewards = operands_of(ask)
    terms = ask.terms(
        "answer",
        (values_of(rewards) - mean.value) ** 2,
        lambda at: ["(", rewards[at]._replace(symbol="reward"), "−", mean, ")²"],
    )
    squares, count = Operand("Σ (reward − mean)²", terms.total), Operand("answers", len(rewards))
    line: Line = ["√(", squares, "/ (", count, "− 1 ))"]
    return Working(line, math.sqrt(terms.total / (len(rewards) - 1)), terms)


def advantage(ask: Question) -> Working:
    reward, mean, spread = operands_of(ask)
    if not spread.value:
        note = "All the group’s rewards are alike, so there is no spread to divide by."
        return Working([reward, "−", mean], reward.value - mean.value, note=note)
    note = "A step pushes an answer up if this is positive, and down if it is negative."
    line: Line = ["(", reward, "−", mean, ") /", spread]
    return Working(line, (reward.value - mean.value) / spread.value, note=note)


def percent_change(ask: Question) -> Working:
    after, before = operands_of(ask)
    line: Line = ["100 × (", after, "/", before, "− 1 )"]
    return Working(line, 100 * (divide(after.value, before.value) - 1))


RULES = by_name(sample_deviation, advantage, percent_change)
