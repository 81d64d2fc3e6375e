"""Rules for the steps of a norm, each with its backward rule."""

import math

import torch

from transformer.analysis.explain.working import (
    BackwardRule,
    Line,
    Local,
    Operand,
    Question,
    Rule,
    Use,
    Working,
    plus,
    written_out,
)
from transformer.trace.weight_gradients import standardized


def mean(ask: Question) -> Working:
    (source,), (position,) = ask.entry.inputs, ask.at
    values = ask.vector(source, position)
    terms = ask.terms("dimension", values, lambda at: [ask.operand("x", source, position, at)])
    line: Line = [Operand("Σ x", terms.total), "/", Operand("d_model", len(values))]
    return Working(line, terms.total / len(values), terms)


def mean_backward(ask: Use) -> Local:
    size = Operand("d_model", ask.numbers[ask.name].shape[1])
    return written_out(ask.at[:1], ["1 /", size], 1 / size.value)


def std(ask: Question) -> Working:
    (source, *centre), (position,) = ask.entry.inputs, ask.at
    values, eps = ask.vector(source, position), ask.numbers.trace.config.norm_eps
    middle = ask.operand("mean", centre[0], position) if centre else None

    def square(at: int) -> Line:
        x = ask.operand("x", source, position, at)
        return ["(", x, "−", middle, ")²"] if middle else [x, "²"]

    terms = ask.terms("dimension", (values - (middle.value if middle else 0)) ** 2, square)
    total = Operand("Σ (x − mean)²" if middle else "Σ x²", terms.total)
    line: Line = ["√(", total, "/", Operand("d_model", len(values)), "+", Operand("ε", eps), ")"]
    return Working(line, math.sqrt(terms.total / len(values) + eps), terms)


def std_backward(ask: Use) -> Local:
    (source, *centre), position = ask.entry.inputs, ask.at[0]
    centred = ask.vector(source, position) - (ask.vector(centre[0], position) if centre else 0)
    size, sigma = Operand("d_model", len(centred)), ask.operand("σ", ask.entry.name, position)
    if ask.name == source:
        top, value = _centred(ask, *ask.at), float(centred[ask.at[1]])
    else:  # 0 but for rounding: the spread is smallest around the mean
        value = -float(centred.sum())
        top = [Operand("Σ (mean − x)", value)]
    line: Line = [*top, "/ (", size, "×", sigma, ")"]
    return written_out([position], line, divide(value, size.value * sigma.value))


def norm(ask: Question) -> Working:
    (source, *centre, spread), (position, dimension) = ask.entry.inputs, ask.at
    x = ask.operand("x", source, position, dimension)
    divisor = ask.operand("standard deviation" if centre else "RMS", spread, position)
    line: list[str | Operand] = [x, "/", divisor]
    result = x.value
    if centre:
        middle = ask.operand("mean", centre[0], position)
        line, result = ["(", x, "−", middle, ")", "/", divisor], x.value - middle.value
    result = divide(result, divisor.value)
    if not ask.entry.module:  # stopped before the gain
        return Working(line, result)
    gain = ask.operand("gain", str(ask.weight("gain")), dimension)
    return plus(Working([*line, "×", gain], result * gain.value), ask.bias(dimension))


def norm_backward(ask: Use) -> Local:
    (source, *centre, spread), (positions, dimensions) = ask.entry.inputs, ask.sizes
    gains = str(ask.weight("gain"))

    def parts(position: int, dimension: int) -> tuple[Line, Operand, Operand]:
        gain, std = ask.operand("gain", gains, dimension), ask.operand("σ", spread, position)
        return _centred(ask, position, dimension), gain, std

    if ask.slot == "bias":
        return Local([positions, *ask.at], 1.0, lambda *_: ["1"])
    if ask.slot == "gain":
        values = standardized(*map(ask.vector, ask.entry.inputs))[:, ask.at[0]]
        return Local([positions, *ask.at], values, lambda *at: [*parts(*at)[0], "/", parts(*at)[2]])
    position, sigma = ask.at[0], ask.vector(spread, ask.at[0])
    if ask.name == source:
        _, gain, std = parts(*ask.at)
        return written_out(ask.at, [gain, "/", std], divide(gain.value, std.value))
    if ask.name in centre:
        values = -ask.vector(gains) / sigma
        return Local(
            [position, dimensions], values, lambda *at: ["−", parts(*at)[1], "/", parts(*at)[2]]
        )

    def line(*at: int) -> Line:
        centred, gain, std = parts(*at)
        return ["−", *centred, "×", gain, "/", std, "²"]

    values = -standardized(*(ask.vector(name, position) for name in ask.entry.inputs))
    return Local([position, dimensions], values * ask.vector(gains) / sigma, line)


def _centred(ask: Use, position: int, dimension: int) -> Line:
    x = ask.operand("x", ask.entry.inputs[0], position, dimension)
    if ask.numbers.trace.config.norm != "layer":
        return [x]
    return ["(", x, "−", ask.operand("mean", ask.entry.inputs[1], position), ")"]


def divide(top: float, bottom: float) -> float:
    """Division as tensors do it: by zero gives infinity or NaN, not an exception."""
    return float(torch.tensor(top, dtype=torch.float64) / bottom)


RULES: dict[str, Rule] = {rule.__name__: rule for rule in (mean, std, norm)}
BACKWARD: dict[str, BackwardRule] = {
    "mean": mean_backward,
    "std": std_backward,
    "norm": norm_backward,
}
