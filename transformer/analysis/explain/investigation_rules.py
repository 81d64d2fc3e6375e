"""Rules for numbers that compare two passes, or that share a logit out among the parts."""

import math

import torch

from transformer.analysis.address import by_name
from transformer.analysis.explain.measure_rules import cosine_between
from transformer.analysis.explain.norm_rules import divide
from transformer.analysis.explain.working import (
    Line,
    Operand,
    Question,
    Vector,
    Working,
    averaged,
    joined_by,
    through_output_matrix,
    values_of,
)
from transformer.analysis.quantity import Combined, Tally
from transformer.analysis.sweep import Estimated
from transformer.trace import HEAD


def _combined(ask: Question) -> Combined:
    quantity = ask.numbers[ask.entry.name]
    assert isinstance(quantity, Combined)
    return quantity


def operands_of(ask: Question) -> list[Operand]:
    cells = _combined(ask).operands(*ask.at)
    return [ask.operand(symbol, cell.name, *cell.at) for symbol, cell in cells.items()]


def difference(ask: Question) -> Working:
    first, second = operands_of(ask)
    return Working([first, "−", second], first.value - second.value)


def share(ask: Question) -> Working:
    reached, start, end = operands_of(ask)
    return Working(
        ["(", reached, "−", start, ") / (", end, "−", start, ")"],
        divide(reached.value - start.value, end.value - start.value),
        note="A patch copies one part from the second sentence's pass into the first's. At 0 it "
        "changes nothing, and at 1 it is enough to give the second sentence's score.",
    )


def estimate(ask: Question) -> Working:
    quantity, (layer, place) = _combined(ask), ask.at
    assert isinstance(quantity, Estimated)
    old, gradient = quantity.operands(layer, place).values()
    before = ask.vector(old.name, place)
    after = quantity.sweep.edit(quantity.sweep.names[layer], place).value.expand_as(before)

    def where(at: int) -> tuple[int, ...]:
        return divmod(at, before.shape[-1])[-before.ndim :]

    def product(at: int) -> Line:
        cell, new = (place, *where(at)), Operand("new", float(after[where(at)]))
        slope = ask.operand("gradient", gradient.name, *cell)
        return ["(", new, "−", ask.operand("old", old.name, *cell), ") ×", slope]

    products = ((after - before) * ask.vector(gradient.name, place)).flatten()
    terms = ask.terms("cell", products, product, lambda at: ", ".join(map(str, where(at))))
    scale = Operand("sign and scale", ask.entry.settings[0])
    note = (
        "This estimate (attribution patching) assumes that the score changes at a steady rate. "
        "That holds for small changes, so it can be far off for large ones."
    )
    line: Line = [Operand("Σ (new − old) × gradient", terms.total), "×", scale]
    return Working(line, terms.total * scale.value, terms, note=note)


def total(ask: Question) -> Working:
    return ask.sum_of(operands_of(ask))


def average(ask: Question) -> Working:
    terms = ask.sum_of(parts := operands_of(ask)).terms
    assert terms
    return averaged("Σ parts", terms, Operand("how many", len(parts)))


def joint(ask: Question) -> Working:
    """The probability of some tokens in a row, each given those before it."""
    factors = operands_of(ask)
    note = "Each token’s probability is given the tokens before it." if factors[1:] else ""
    return Working(joined_by("×", factors), math.prod(each.value for each in factors), note=note)


def log_ratio(ask: Question) -> Working:
    first, second = operands_of(ask)
    logs = values_of([first, second]).log()
    return Working(["ln(", first, "/", second, ")"], float(logs[0] - logs[1]))


def times_beta(ask: Question) -> Working:
    (margin,), beta = operands_of(ask), Operand("β", ask.entry.settings[0])
    note = (
        "β (beta) is a setting of the run. With a high β, a small margin is enough to make the "
        "loss small, so the model has less reason to move away from the reference."
    )
    return Working([beta, "×", margin], beta.value * margin.value, note=note)


def sigmoid(ask: Question) -> Working:
    (x,) = operands_of(ask)
    note = "The sigmoid turns any number into a probability. It turns 0 into one half."
    return Working(["1 / ( 1 + exp( −", x, ") )"], float(torch.sigmoid(values_of([x]))), note=note)


def minus_log(ask: Question) -> Working:
    (p,) = operands_of(ask)
    note = (
        "At a probability of one half, the loss is 0.6931. It nears 0 as the probability nears 1."
    )
    return Working(["− ln(", p, ")"], float(-values_of([p]).log()), note=note)


def tally(ask: Question) -> Working:
    quantity = ask.numbers[ask.entry.name]
    assert isinstance(quantity, Tally)
    parts = [Operand(words, float(holds)) for words, holds in quantity.checks(*ask.at).items()]
    if len(parts) == 1:
        note = (
            "It is true, so it counts as 1."
            if parts[0].value
            else "It is false, so it counts as 0."
        )
        return Working([*parts], parts[0].value, note=note)
    return ask.sum_of(parts, note="Each statement adds 1 if it is true, and 0 if it is not.")


def likeness(ask: Question) -> Working:
    first, second = _combined(ask).operands(*ask.at).values()
    return cosine_between(ask, Vector("a", *first), Vector("b", *second))


def readout(ask: Question) -> Working:
    config, (dimension,) = ask.config, ask.at
    symbols = zip(("direction", "gain"), ask.entry.inputs, strict=False)
    factors = [ask.operand(symbol, name, dimension) for symbol, name in symbols]
    if config.output_scale != 1:
        factors.append(Operand("output scale", config.output_scale))
    line: Line = joined_by("×", factors)
    products = torch.stack([ask.vector(name) for name in ask.entry.inputs]).prod(dim=0)
    products *= config.output_scale
    if config.norm != "layer":
        return Working(line, float(products[dimension]))
    mean = Operand("mean of these products", float(products.mean()))
    note = (
        "The final norm subtracts the mean from every part of the token's vector. Subtracting it "
        "once, here, has the same effect."
    )
    return Working([*line, "−", mean], float(products[dimension]) - mean.value, note=note)


def written(ask: Question) -> Working:
    (z,), (head, dimension), position = ask.entry.inputs, ask.at, int(ask.entry.settings[0])
    return through_output_matrix(ask, Vector("z", z, (head, position)), head, dimension)


def credit(ask: Question) -> Working:
    (source, direction, *spread), (position, scale) = ask.entry.inputs, ask.entry.settings
    first = ask.numbers[source].entry.axes[0]
    row = ask.at if first == HEAD else (int(position),) if first.stack else ()
    terms = ask.dot("dimension", Vector("written", source, row), Vector("direction", direction, ()))
    line: Line = [Operand("Σ written × direction", terms.total)]
    if scale != 1:
        line = [*line, "×", Operand("output scale", scale)]
    if not spread:
        return Working(line, terms.total * scale, terms)
    deviation = ask.operand("final norm's divisor", spread[0], int(position))
    note = "This is the part's direct effect. What later layers make of it is credited to them."
    return Working([*line, "/", deviation], divide(terms.total, deviation.value), terms, note=note)


RULES = by_name(difference, share, estimate, total, likeness, readout, written, credit)
RULES |= by_name(average, joint, log_ratio, tally, times_beta, sigmoid, minus_log)
