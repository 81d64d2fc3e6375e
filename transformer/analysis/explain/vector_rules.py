"""Rules for the steps that work on one token at a time."""

import math

import torch

from transformer.analysis.address import Cell
from transformer.analysis.explain.working import (
    Line,
    Operand,
    Question,
    Rule,
    Vector,
    Working,
    plus,
)
from transformer.model.attention import concatenate_heads
from transformer.model.config import Activation
from transformer.trace.entry import Entry


def weight(ask: Question) -> Working:
    note = (
        "A weight is not computed. Training set it (or, in an untrained model, a seed or a "
        "person), and it is the same for every text."
    )
    return Working(row=Cell(ask.entry.name, ask.at), note=note)


def lookup(ask: Question) -> Working:
    (position, dimension), trace = ask.at, ask.numbers.trace
    ids = trace.ids_of(ask.entry.axes[0].stack)
    table = ask.entry.step
    rows = {"token": ids, "position": range(len(ids)), "segment": trace.tokenizer.segments(ids)}[
        table
    ]
    row = rows[position] if table != "segment" or trace.config.segments > 1 else 0
    found = ask.operand(
        f"{table} table[{row}, {dimension}]", str(ask.weight("weight")), row, dimension
    )
    return Working(
        [found], found.value, row=found.cell, note=f"No arithmetic: row {row:,} is copied out."
    )


def _wave(ask: Question, function: str, pair: int) -> Working:
    position, (width, base, *slowdowns) = ask.at[0], ask.entry.settings
    slowdown = slowdowns[pair] if slowdowns else 1
    slowed: Line = ["/", Operand("slowdown", slowdown)]
    line: Line = [
        f"{function}(",
        Operand("position", position),
        "/",
        Operand("base", base),
        "^ ( 2 ×",
        Operand("pair", pair),
        "/",
        Operand("d_model", width),
        ")",
        *(slowed if slowdowns else []),
        ")",
    ]
    result = getattr(math, function)(position / base ** (2 * pair / width) / slowdown)
    return Working(
        line, result, note="Nothing here is learned: it follows from the position alone."
    )


def sinusoid(ask: Question) -> Working:
    pair, is_second = divmod(ask.at[1], 2)
    return _wave(ask, "cos" if is_second else "sin", pair)


def turn(ask: Question) -> Working:
    return _wave(ask, "cos", ask.at[1])


def _written_to(ask: Question, name: str) -> list[Entry]:
    """Everything that was added to make this sum, however many additions ago."""
    trace, parts, waiting = ask.numbers.trace, [], [name]
    while waiting:
        part = waiting.pop()
        entry = trace.entry(part)
        if entry.operation == "sum" and (
            part == name or not trace.intervention_at(part, ask.at[0])
        ):
            waiting += reversed(entry.inputs)
        else:
            parts.append(entry)
    return parts


def add(ask: Question) -> Working:
    parts = _written_to(ask, ask.entry.name)
    operands = [ask.operand(part.name_in_stack, part.name, *ask.at) for part in parts]
    if len(operands) <= 3:
        line = [piece for operand in operands for piece in ("+", operand)][1:]
        return Working(line, sum(operand.value for operand in operands))
    terms = ask.terms(
        "part",
        torch.tensor([operand.value for operand in operands], dtype=torch.float64),
        lambda at: [operands[at]._replace(symbol="adds")],
        lambda at: operands[at].symbol,
        always=[at for at, part in enumerate(parts) if part.sublayer in ("embed", "embed_norm")],
    )
    note = "The residual stream is a running total: the embeddings, plus all that each layer added."
    return Working([Operand("Σ parts", terms.total)], terms.total, terms, note=note)


def mean(ask: Question) -> Working:
    (source,), (position,) = ask.entry.inputs, ask.at
    values = ask.vector(source, position)
    terms = ask.terms("dimension", values, lambda at: [ask.operand("x", source, position, at)])
    line: Line = [Operand("Σ x", terms.total), "/", Operand("d_model", len(values))]
    return Working(line, terms.total / len(values), terms)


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
    return plus(Working([*line, "×", gain], result * gain.value), _bias(ask, dimension))


def _bias(ask: Question, at: int) -> Operand | None:
    name = ask.weight("bias")
    return ask.operand("bias", name, at) if name else None


def linear(ask: Question) -> Working:
    """Q, K and V split a matrix's outputs among the heads; the output matrix reads them joined."""
    (source,), matrix, d_head = (
        ask.entry.inputs,
        str(ask.weight("weight")),
        ask.numbers.trace.config.d_head,
    )
    *head, position, column = ask.at
    output = head[0] * d_head + column if head else column
    if len(ask.numbers[source].shape) == 2:
        symbol = "x"
        terms = ask.dot(
            "input", Vector("x", source, (position,)), Vector("weight", matrix, (output,))
        )
    else:
        symbol = "z"
        joined = concatenate_heads(ask.vector(source, slice(None), slice(position, position + 1)))[
            0
        ]

        def product(at: int) -> Line:
            z = ask.operand("z", source, at // d_head, position, at % d_head)
            return [z, "×", ask.operand("weight", matrix, output, at)]

        terms = ask.terms(
            "input",
            joined * ask.vector(matrix, output),
            product,
            lambda at: f"head {at // d_head}, {at % d_head}",
        )
    working = Working([Operand(f"Σ {symbol} × weight", terms.total)], terms.total, terms)
    return plus(working, _bias(ask, output))


def activation(ask: Question) -> Working:
    x = ask.operand("x", ask.entry.inputs[0], *ask.at)
    u = x.value
    bend = math.sqrt(2 / math.pi) * (u + 0.044715 * u * u * u)
    curves: dict[Activation, tuple[Line, float]] = {
        "relu": (["max( 0 ,", x, ")"], max(u, 0.0)),
        "gelu": (
            ["½ ×", x, "× ( 1 + erf(", x, "/ √2 ) )"],
            u * (1 + math.erf(u / math.sqrt(2))) / 2,
        ),
        "gelu_tanh": (
            ["½ ×", x, "× ( 1 + tanh( √(2/π) × (", x, "+ 0.044715 ×", x, "³ ) ) )"],
            u * (1 + math.tanh(bend)) / 2,
        ),
        "silu": ([x, "/ ( 1 + exp( −", x, ") )"], u * (1 + math.tanh(u / 2)) / 2),
    }
    return Working(*curves[ask.numbers.trace.config.activation])


def product(ask: Question) -> Working:
    factors = map(ask.numbers.trace.entry, ask.entry.inputs)
    gate, passed = (ask.operand(entry.step, entry.name, *ask.at) for entry in factors)
    return Working([gate, "×", passed], gate.value * passed.value)


def scale(ask: Question) -> Working:
    x, factor = ask.operand("x", ask.entry.inputs[0], *ask.at), ask.entry.settings[0]
    return Working([x, "×", Operand("1/√d_model", factor)], x.value * factor)


def divide(top: float, bottom: float) -> float:
    """Division as tensors do it: by zero gives infinity or NaN, not an exception."""
    return float(torch.tensor(top, dtype=torch.float64) / bottom)


RULES: dict[str, Rule] = {"sum": add} | {
    rule.__name__: rule
    for rule in (
        weight,
        lookup,
        sinusoid,
        turn,
        mean,
        std,
        norm,
        linear,
        activation,
        product,
        scale,
    )
}
