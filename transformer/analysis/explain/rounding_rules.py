"""Rules for quantization: how a weight is rounded, what that saves, and what it costs."""

import math

from transformer.analysis.address import by_name
from transformer.analysis.explain.investigation_rules import operands_of
from transformer.analysis.explain.norm_rules import divide
from transformer.analysis.explain.working import Line, Operand, Question, Working, averaged

BITS_PER_MEGABYTE = 8e6


def group_scale(ask: Question) -> Working:
    (largest,), (bits, top) = operands_of(ask), ask.entry.settings
    note = (
        f"With {bits:g} bits, the levels run from −{top:g} to {top:g}. The scale is chosen so that "
        "the weight that lies furthest from 0 lands exactly on the last level."
    )
    line: Line = ["abs(", largest, ") /", Operand("top level", top)]
    return Working(line, abs(largest.value) / top, note=note)


def in_steps(ask: Question) -> Working:
    weight, scale = operands_of(ask)
    if scale.value == 0:
        return Working(["0"], 0.0, note="Every weight of this group is 0, and so is its scale.")
    return Working([weight, "/", scale], weight.value / scale.value)


def level(ask: Question) -> Working:
    (steps,), (bits, top) = operands_of(ask), ask.entry.settings
    note = (
        f"This is where something is lost. A whole number from −{top:g} to {top:g} fits in "
        f"{bits:g} bits, but the weight's exact place between two levels is forgotten. An exact "
        "half goes to the even number."
    )
    nearest = round(steps.value) if math.isfinite(steps.value) else steps.value
    return Working(["round(", steps, ")"], nearest, note=note)


def rounded_weight(ask: Question) -> Working:
    level, scale = operands_of(ask)
    note = "A quantized model stores only the level and the scale, and multiplies them as it runs."
    return Working([level, "×", scale], level.value * scale.value, note=note)


def zeroed(ask: Question) -> Working:
    count, total = ask.entry.settings
    line: Line = [Operand("weights on level 0", count), "/", Operand("all weights", total)]
    note = "A weight rounds to 0 if it is less than half of its scale away from 0."
    return Working(line, count / total, note=note)


def megabytes(ask: Question) -> Working:
    """Its settings are a count and a number of bits for each row."""
    (row,) = ask.at
    count, bits = ask.entry.settings[2 * row : 2 * row + 2]
    size: Line = [Operand("numbers", count), "×", Operand("bits each", bits)]
    line: Line = [*size, "/", Operand("bits in a megabyte", BITS_PER_MEGABYTE)]
    return Working(line, count * bits / BITS_PER_MEGABYTE)


def ratio(ask: Question) -> Working:
    top, bottom = operands_of(ask)
    return Working([top, "/", bottom], divide(top.value, bottom.value))


def mean_loss(ask: Question) -> Working:
    """Its settings are the tokens that had to be guessed."""
    (source,), answers = ask.entry.inputs, ask.entry.settings
    # Where the model is too large to be copied, there is no pass for a token's loss to lead to.
    leads_on = ask.numbers[source].entry.operation == "same"

    def term(at: int) -> Line:
        loss = ask.operand("loss", source, at)
        return [loss if leads_on else loss._replace(cell=None)]

    terms = ask.terms(
        "token",
        ask.vector(source),
        term,
        lambda at: ask.numbers.trace.output_name(int(answers[at])),
    )
    return averaged("Σ loss", terms, Operand("guesses", len(answers)))


RULES = by_name(group_scale, in_steps, level, rounded_weight, zeroed, megabytes, ratio, mean_loss)
