"""Rules for measures of vectors, which the model itself never takes."""

import math

import torch

from transformer.analysis.address import by_name
from transformer.analysis.derived_attention import additive_weights
from transformer.analysis.derived_meaning import final_gain
from transformer.analysis.derived_vectors import plane_of
from transformer.analysis.explain.attention_rules import query_and_key, scores
from transformer.analysis.explain.working import (
    Line,
    Operand,
    Question,
    Vector,
    Working,
    joined_by,
    summed,
)
from transformer.analysis.quantity import Combined
from transformer.analysis.sizing import FLOAT_BYTES
from transformer.trace.entry import VOCABULARY


def length(ask: Question) -> Working:
    (source,), (row,) = ask.entry.inputs, ask.at
    terms = ask.terms(
        "dimension",
        ask.vector(source, row) ** 2,
        lambda at: [ask.operand("x", source, row, at), "²"],
    )
    return Working(["√", Operand("Σ x²", terms.total)], math.sqrt(terms.total), terms)


def cosine(ask: Question) -> Working:
    a, b = ask.entry.inputs[0], ask.entry.inputs[-1]
    return cosine_between(ask, Vector("a", a, ask.at[:1]), Vector("b", b, ask.at[1:]))


def cosine_between(ask: Question, a: Vector, b: Vector) -> Working:
    terms = ask.dot("dimension", a, b)
    first, second = (ask.operand(f"norm of {v.symbol}", f"length({v.name})", *v.at) for v in (a, b))
    line: Line = [Operand("Σ a × b", terms.total), "/ (", first, "×", second, ")"]
    note = "Dividing by the two vectors' norms (their lengths) leaves only their directions."
    return Working(line, terms.total / max(first.value * second.value, 1e-24), terms, note=note)


def projection(ask: Question) -> Working:
    (source,), (row, which) = ask.entry.inputs, ask.at
    centre, directions, _ = plane_of(ask.numbers, source)

    def step(at: int) -> Line:
        middle = Operand("mean", float(centre[at]))
        along = Operand("direction", float(directions[which, at]))
        return ["(", ask.operand("x", source, row, at), "−", middle, ") ×", along]

    terms = ask.terms("dimension", (ask.vector(source, row) - centre) * directions[which], step)
    note = "The directions are the two along which these tokens differ most (principal components)."
    return summed("Σ (x − mean) × direction", terms, note)


def rescaled(ask: Question) -> Working:
    (source,), (_, dimension) = ask.entry.inputs, ask.at
    column = ask.vector(source, slice(None), dimension)[: ask.numbers[ask.entry.name].shape[0]]
    column = column[-(len(column) - 1) :]
    x, mean = ask.operand("stored", source, *ask.at), Operand("mean", float(column.mean()))
    spread = Operand("standard deviation", max(float(column.std(correction=0)), 1e-12))
    note = (
        "The mean and the standard deviation are those of this column. They leave out position 0, "
        "whose numbers are often far larger than the rest."
    )
    return Working(
        ["(", x, "−", mean, ") /", spread], (x.value - mean.value) / spread.value, note=note
    )


def word_sum(ask: Question) -> Working:
    (table,), settings = ask.entry.inputs, ask.entry.settings
    line, result = list[str | Operand](), 0.0
    for token, share in zip(map(int, settings[::2]), settings[1::2], strict=True):
        row = ask.operand(ask.numbers.place(VOCABULARY, token), table, token, ask.at[1])
        line += ["+" if share > 0 else "−", row]
        line += [] if abs(share) == 1 else ["/", Operand("its word's tokens", 1 / abs(share))]
        result += share * row.value
    return Working(line[line[0] == "+" :], result)


def neuron_output(ask: Question) -> Working:
    (matrix,), (dimension,), config = ask.entry.inputs, ask.at, ask.config
    neuron = int(ask.entry.settings[0])
    weight = ask.operand("weight", matrix, dimension, neuron)
    line, result = list[str | Operand]([weight]), weight.value
    if config.norm == "layer":
        mean = Operand("mean", float(ask.vector(matrix, slice(None), neuron).mean()))
        line, result = ["(", weight, "−", mean, ")"], result - mean.value
    if name := final_gain(config):
        gain = ask.operand("gain", f"weight({name})", dimension)
        line, result = [*line, "×", gain], result * gain.value
    return Working(line, result)


def promotes(ask: Question) -> Working:
    written, table = ask.entry.inputs
    terms = ask.dot("dimension", Vector("written", written, ()), Vector("row", table, ask.at))
    average = ask.numbers[table].values.mean(dim=0).double()
    mean = Operand("the same for the mean token", float(ask.vector(written) @ average))
    note = "This is the neuron's direct effect. Later layers may respond to it, and change more."
    line: Line = [Operand("Σ written × row", terms.total), "−", mean]
    return Working(line, terms.total - mean.value, terms, note=note)


def push(ask: Question) -> Working:
    quantity = ask.numbers[ask.entry.name]
    assert isinstance(quantity, Combined)
    cells = quantity.operands(*ask.at).items()
    activation, promotion = (ask.operand(symbol, cell.name, *cell.at) for symbol, cell in cells)
    note = (
        "The activation says how strongly the neuron fires, and the promotion how much each unit "
        "of that favours the answer. The last norm then divides every neuron’s help by the same "
        "number."
    )
    return Working([activation, "×", promotion], activation.value * promotion.value, note=note)


def scored_cosine(ask: Question) -> Working:
    q, k = query_and_key(ask)
    terms = ask.dot("dimension", q, k)
    a, b = (Operand(f"norm of {v.symbol}", float(ask.vector(v.name, *v.at).norm())) for v in (q, k))
    line: Line = [Operand("Σ q × k", terms.total), "/ (", a, "×", b, ")"]
    return Working(line, terms.total / max(a.value * b.value, 1e-24), terms)


def scored_additive(ask: Question) -> Working:
    q, k = (ask.vector(each.name, *each.at) for each in query_and_key(ask))
    for_q, for_k, v = map(torch.Tensor.double, additive_weights(len(q)))

    def unit(at: int) -> Line:
        asked = Operand("qW_q", float(q @ for_q[:, at]))
        offered = Operand("kW_k", float(k @ for_k[:, at]))
        return [Operand("v", float(v[at])), "× tanh(", asked, "+", offered, ")"]

    terms = ask.terms("hidden unit", v * (q @ for_q + k @ for_k).tanh(), unit)
    note = "The weights W_q, W_k and v would be learned. This model has none, so they are random."
    return summed("Σ v × tanh(…)", terms, note)


def read_from(ask: Question) -> Working:
    (pattern,), (query,), keys = ask.entry.inputs, ask.at, list(map(int, ask.entry.settings))
    terms = ask.terms(
        "key",
        ask.vector(pattern, query)[keys],
        lambda at: [ask.operand("attention", pattern, query, keys[at])],
        lambda at: ask.labels(pattern)(keys[at]),
    )
    return summed("sum", terms)


def cache_size(ask: Question) -> Working:
    config, tokens = ask.config, Operand("tokens", ask.at[0])
    factors = [
        Operand("a key and a value", 2),
        Operand("layers", config.decoder_layers),
        Operand("KV heads", config.n_kv_heads),
        Operand("numbers in each", config.d_head),
        Operand("bytes per number", FLOAT_BYTES),
    ]
    count: Line = [tokens]
    note = "Every layer keeps a key and a value for each token, in each of its KV heads."
    if config.has_cross_attention:
        count = ["(", tokens, "+", Operand("start token", 1), ")"]
        note += " The decoder keeps them for your text, and for the token that it starts from."
    size = (tokens.value + config.has_cross_attention) * math.prod(each.value for each in factors)
    line: Line = [*count, "×", *joined_by("×", factors), "/", Operand("bytes in a MB", 1e6)]
    return Working(line, size / 1e6, note=note)


RULES = by_name(length, cosine, projection, rescaled, word_sum, neuron_output, promotes, read_from)
RULES |= by_name(push, cache_size)
RULES |= by_name(scored_cosine, scored_additive) | {"scored_dot": scores, "scored_scaled": scores}
