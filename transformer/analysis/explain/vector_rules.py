"""Rules for the steps that work on one token at a time, each with its backward rule."""

import math

from torch import Tensor

from transformer.analysis.address import Cell, by_name
from transformer.analysis.explain.working import (
    Line,
    Local,
    Operand,
    Question,
    Use,
    Vector,
    Working,
    added_on,
    joined_by,
    plus,
    summed,
    written_out,
)
from transformer.model.config import Activation
from transformer.model.lora import SCALE
from transformer.trace import Entry
from transformer.trace.catalogue import ACTIVATION_NAMES
from transformer.trace.weight_gradients import rows_read

WEIGHTED_SUM = (
    "Each number that comes in is multiplied by a weight, which is a number stored in the model. "
    "The products are then added up, which is what Σ means."
)


def low_rank(ask: Question) -> Working:
    (b, a), (row, column) = ask.entry.inputs, ask.at
    terms = ask.dot("rank", Vector("B", b, (row,)), Vector("A", a, (), (column,)))
    return Working(
        [Operand("scale", SCALE), "×", Operand("sum", terms.total)], SCALE * terms.total, terms
    )


def weight(ask: Question) -> Working:
    if ask.entry.inputs:  # LoRA's change has been added into it
        frozen = ask.operand("frozen", ask.entry.inputs[0], *ask.at)
        change = ask.operand("change", ask.entry.inputs[1], *ask.at)
        return Working([frozen, "+", change], frozen.value + change.value)
    note = (
        "A weight is not computed. It is stored in the model, and is the same for any input. "
        "Training set it, or in an untrained model it was drawn at random or typed in."
    )
    return Working(row=Cell(ask.entry.name, ask.at), note=note)


def rows_looked_up(ask: Question) -> Tensor:
    trace = ask.numbers.trace
    return rows_read(trace.config, trace.labelled, ask.entry)


def lookup(ask: Question) -> Working:
    (position, dimension), table = ask.at, ask.entry.step
    row = int(rows_looked_up(ask)[position])
    found = ask.operand(f"{table} table[{row}, {dimension}]", ask.weight(), row, dimension)
    note = f"Nothing is calculated here. The model copies row {row:,} out of its table."
    if table == "position" and row != position:
        note += " This model does not count padding as a position, and keeps its last row for it."
    return Working([found], found.value, row=found.cell, note=note)


def lookup_backward(ask: Use) -> Local:
    readers = (rows_looked_up(ask) == ask.at[0]).nonzero()[:, 0].tolist()
    return Local([readers, ask.at[1]], 1.0, lambda *_: ["1"])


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
        line = joined_by("+", operands)
        return Working(line, sum(operand.value for operand in operands))
    embeddings = [at for at, part in enumerate(parts) if part.sublayer in ("embed", "embed_norm")]
    note = (
        "A token's vector is a running total, called the residual stream. It starts as the "
        "embedding, and each layer adds to it."
    )
    return ask.sum_of(operands, embeddings, note)


def linear(ask: Question) -> Working:
    """Q, K and V split a matrix's outputs among the heads; the output matrix reads them joined."""
    (source,), matrix, d_head = ask.entry.inputs, ask.weight(), ask.config.d_head
    *head, position, column = ask.at
    output = head[0] * d_head + column if head else column
    if len(ask.numbers[source].shape) == 2:
        x, row = Vector("x", source, (position,)), Vector("weight", matrix, (output,))
        return plus(
            summed("Σ x × weight", ask.dot("input", x, row), WEIGHTED_SUM), ask.bias(output)
        )

    def product(at: int) -> Line:
        z = ask.operand("z", source, at // d_head, position, at % d_head)
        return [z, "×", ask.operand("weight", matrix, output, at)]

    products = ask.vector(source, slice(None), position).flatten() * ask.vector(matrix, output)
    terms = ask.terms("input", products, product, lambda at: f"head {at // d_head}, {at % d_head}")
    return plus(summed("Σ z × weight", terms, WEIGHTED_SUM), ask.bias(output))


def linear_backward(ask: Use) -> Local:
    """Going back, an input is weighed by the weights, and a weight by the inputs."""
    (source,), matrix = ask.entry.inputs, ask.weight()
    d_head, (*heads, positions, columns) = ask.config.d_head, ask.sizes
    if ask.name == source:
        *head, position, column = ask.at
        own = head[0] * d_head + column if head else column

        def weight(*at: int) -> Line:
            return [ask.operand("weight", matrix, at[-1] + (at[0] * d_head if heads else 0), own)]

        return Local([*heads, position, columns], ask.vector(matrix, slice(None), own), weight)
    *head, column = divmod(ask.at[0], d_head) if heads else ask.at[:1]
    places: list[int | range] = [*head, positions, column]
    if ask.slot == "bias":
        return Local(places, 1.0, lambda *_: ["1"])
    *head, column = divmod(ask.at[1], d_head) if len(ask.numbers[source].shape) == 3 else ask.at[1:]
    values = ask.vector(source, *head, slice(None), column)
    return Local(places, values, lambda *at: [ask.operand("x", source, *head, at[-2], column)])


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
        "tanh": (["tanh(", x, ")"], math.tanh(u)),
    }
    note = "The activation is a fixed curve, through which each number (x) goes by itself."
    return Working(*curves[ask.entry.curve or "relu"], note=note)


def activation_backward(ask: Use) -> Local:
    x = ask.operand("x", ask.name, *ask.at)
    u, root = x.value, math.sqrt(2 / math.pi)
    t = Operand("tanh(√(2/π) × (x + 0.044715 x³))", math.tanh(root * (u + 0.044715 * u * u * u)))
    s = Operand("sigmoid(x)", (1 + math.tanh(u / 2)) / 2)
    slopes: dict[Activation, tuple[Line, float]] = {
        "relu": (["( 1 if", x, "> 0, else 0 )"], float(u > 0)),
        "gelu": (
            ["( ½ + ½ × erf(", x, "/ √2 ) +", x, "× exp( −", x, "² / 2 ) / √( 2 × π ) )"],
            (1 + math.erf(u / math.sqrt(2)) + root * u * math.exp(-u * u / 2)) / 2,
        ),
        "gelu_tanh": (
            ["½ × ( 1 +", t, "+", x, "× ( 1 −", t, "² ) × √(2/π) × ( 1 + 0.134145 ×", x, "² ) )"],
            (1 + t.value + u * (1 - t.value**2) * root * (1 + 0.134145 * u * u)) / 2,
        ),
        "silu": ([s, "× ( 1 +", x, "× ( 1 −", s, ") )"], s.value * (1 + u * (1 - s.value))),
        "tanh": (["( 1 − tanh(", x, ")² )"], 1 - math.tanh(u) ** 2),
    }
    line, slope = slopes[curve := ask.entry.curve or "relu"]
    note = f"Here that is the slope of {ACTIVATION_NAMES[curve]} at x, which comes to {slope:.4g}."
    return written_out(ask.at, line, slope)._replace(note=note.replace(" -", " −"))


def product(ask: Question) -> Working:
    factors = map(ask.numbers.trace.entry, ask.entry.inputs)
    gate, passed = (ask.operand(entry.step, entry.name, *ask.at) for entry in factors)
    return Working([gate, "×", passed], gate.value * passed.value)


def product_backward(ask: Use) -> Local:
    entry = ask.numbers.trace.entry(ask.entry.inputs[ask.slot == 0])
    other = ask.operand(entry.step, entry.name, *ask.at)
    return written_out(ask.at, [other], other.value)


def scale(ask: Question) -> Working:
    x, factor = ask.operand("x", ask.entry.inputs[0], *ask.at), ask.entry.settings[0]
    return Working([x, "×", Operand("scale", factor)], x.value * factor)


def scale_backward(ask: Use) -> Local:
    (factor,) = ask.entry.settings
    return written_out(ask.at, [Operand("scale", factor)], factor)


BACKWARD = {
    "lookup": lookup_backward,
    "sum": added_on,
    "linear": linear_backward,
    "activation": activation_backward,
    "product": product_backward,
    "scale": scale_backward,
}
RULES = by_name(weight, low_rank, lookup, sinusoid, turn, linear, activation, product, scale)
RULES |= {"sum": add}
