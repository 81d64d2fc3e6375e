"""Rules for the steps of a norm, each with its backward rule."""

import math

import torch
from torch import Tensor

from transformer.analysis.address import by_name
from transformer.analysis.explain.working import (
    Line,
    Local,
    Operand,
    Question,
    Use,
    Working,
    averaged,
    plus,
    written_out,
)
from transformer.trace.weight_gradients import standardized


def _size(ask: Question) -> Operand:
    shape = ask.numbers[ask.entry.inputs[0]].shape
    return Operand("d_k" if shape[2:] else "d_model", shape[-1])


def _centred(ask: Question, *at: int) -> Line:
    x = ask.operand("x", ask.entry.inputs[0], *at)
    if ask.config.norm != "layer":
        return [x]
    return ["(", x, "−", ask.operand("mean", ask.entry.inputs[1], *at[:-1]), ")"]


def _centred_row(ask: Question, *row: int) -> Tensor:
    x, is_centred = ask.vector(ask.entry.inputs[0], *row), ask.config.norm == "layer"
    return x - ask.vector(ask.entry.inputs[1], *row) if is_centred else x


def mean(ask: Question) -> Working:
    (source,), size = ask.entry.inputs, _size(ask)
    values = ask.vector(source, *ask.at)
    terms = ask.terms("dimension", values, lambda at: [ask.operand("x", source, *ask.at, at)])
    return averaged("Σ x", terms, size)


def mean_backward(ask: Use) -> Local:
    return written_out(ask.at[:-1], ["1 /", _size(ask)], 1 / _size(ask).value)


def std(ask: Question) -> Working:
    size, eps = _size(ask), ask.config.norm_eps
    squares = _centred_row(ask, *ask.at) ** 2
    terms = ask.terms("dimension", squares, lambda at: [*_centred(ask, *ask.at, at), "²"])
    total = Operand("Σ (x − mean)²" if ask.entry.inputs[1:] else "Σ x²", terms.total)
    line: Line = ["√(", total, "/", size, "+", Operand("ε", eps), ")"]
    note = "This is the typical size of the vector's numbers. The tiny ε keeps it from being 0."
    return Working(line, math.sqrt(terms.total / size.value + eps), terms, note=note)


def std_backward(ask: Use) -> Local:
    row = ask.at[: len(ask.sizes)]
    centred, size = _centred_row(ask, *row), _size(ask)
    sigma = ask.operand("σ", ask.entry.name, *row)
    if ask.slot == 0:
        top, value = _centred(ask, *ask.at), float(centred[ask.at[-1]])
    else:  # This is 0 apart from rounding, because the spread is at its minimum around the mean.
        value = -float(centred.sum())
        top = [Operand("Σ (mean − x)", value)]
    line: Line = [*top, "/ (", size, "×", sigma, ")"]
    return written_out(row, line, divide(value, size.value * sigma.value))


def norm(ask: Question) -> Working:
    (_, *centre, spread), (*row, dimension) = ask.entry.inputs, ask.at
    divisor = ask.operand("standard deviation" if centre else "RMS", spread, *row)
    line: Line = [*_centred(ask, *ask.at), "/", divisor]
    result = divide(float(_centred_row(ask, *row)[dimension]), divisor.value)
    if not ask.entry.module:  # this is the norm's result before its gain
        return Working(line, result)
    gain = ask.operand("gain", ask.weight("gain"), dimension)
    note = (
        "A norm brings a vector's numbers to a standard size. Each is then multiplied by a gain, "
        "which is a weight that training sets."
    )
    return plus(Working([*line, "×", gain], result * gain.value, note=note), ask.bias(dimension))


def norm_backward(ask: Use) -> Local:
    (source, *centre, spread), (*rows, dimensions) = ask.entry.inputs, ask.sizes
    gains = ask.weight("gain")

    def gain(*at: int) -> Operand:
        return ask.operand("gain", gains, at[-1])

    def sigma(*at: int) -> Operand:
        return ask.operand("σ", spread, *at[:-1])

    if ask.slot == "bias":
        return Local([*rows, *ask.at], 1.0, lambda *_: ["1"])
    if ask.slot == "gain":
        values = standardized(*map(ask.vector, ask.entry.inputs))[..., ask.at[0]]
        return Local([*rows, *ask.at], values, lambda *at: [*_centred(ask, *at), "/", sigma(*at)])
    if ask.name == source:
        top, bottom = gain(*ask.at), sigma(*ask.at)
        return written_out(ask.at, [top, "/", bottom], divide(top.value, bottom.value))
    values = -ask.vector(gains) / ask.vector(spread, *ask.at)
    if ask.name in centre:
        return Local([*ask.at, dimensions], values, lambda *at: ["−", gain(*at), "/", sigma(*at)])
    return Local(
        [*ask.at, dimensions],
        values * _centred_row(ask, *ask.at) / ask.vector(spread, *ask.at),
        lambda *at: ["−", *_centred(ask, *at), "×", gain(*at), "/", sigma(*at), "²"],
    )


def divide(top: float, bottom: float) -> float:
    """Division as tensors do it: by zero gives infinity or NaN, not an exception."""
    return float(torch.tensor(top, dtype=torch.float64) / bottom)


RULES = by_name(mean, std, norm)
BACKWARD = {"mean": mean_backward, "std": std_backward, "norm": norm_backward}
