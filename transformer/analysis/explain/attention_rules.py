"""Rules for the steps in which tokens meet. The model's own steps have backward rules."""

import math

import torch
from torch import Tensor

from transformer.analysis.address import by_name
from transformer.analysis.derived_attention import turned_everywhere
from transformer.analysis.explain.vector_rules import rows_looked_up
from transformer.analysis.explain.working import (
    Line,
    Local,
    Operand,
    Question,
    Use,
    Vector,
    Working,
    added_on,
    averaged,
    copied,
    plus,
    summed,
    values_of,
)
from transformer.analysis.words import group_words

SAFE_EXPONENT = 8  # beyond it, exp gives numbers too large or too small to read


def _sharers(ask: Question, kv_head: int) -> list[int]:
    return [h for h in range(ask.config.n_heads) if ask.config.kv_head_of(h) == kv_head]


def _turning(ask: Question) -> tuple[int, int, int, float]:
    """The number of pairs, the cell's role, its pair, and that pair's speed.

    The role is 0 for a pair's x, 1 for its y, and more for a dimension that is not turned.
    """
    config = ask.config
    half = config.d_rotary // 2
    is_y, pair = divmod(ask.at[2], half)
    slowdown = config.rotary_slowdown[pair] if config.rotary_slowdown else 1
    return half, is_y, pair, config.position_base ** (-pair / half) / slowdown


def rotate(ask: Question) -> Working:
    (source,), (head, position, _) = ask.entry.inputs, ask.at
    half, is_y, pair, speed = _turning(ask)
    if is_y > 1:
        note = f"Only the first {2 * half} dimensions are turned."
        return copied(ask.operand("x", source, *ask.at), note)
    x, y = (ask.operand(s, source, head, position, pair + n * half) for n, s in enumerate("xy"))
    own, other, sign = (y, x, "+") if is_y else (x, y, "−")
    angle = Operand("angle", position * speed)
    cos, sin = math.cos(angle.value), math.sin(angle.value)
    result = own.value * cos + (1 if is_y else -1) * other.value * sin
    note = (
        f"Dimensions {pair} and {pair + half} are the x and y of one point. It turns by "
        f"an angle of {speed:.4g} (in radians) per position, and this is position {position}."
    )
    return Working(
        [own, "× cos(", angle, ")", sign, other, "× sin(", angle, ")"], result, note=note
    )


def rotate_backward(ask: Use) -> Local:
    """The gradient is turned back by the same angle."""
    (head, position, own), (half, is_y, pair, speed) = ask.at, _turning(ask)
    if is_y > 1:
        return added_on(ask)
    angle, sign = Operand("angle", position * speed), -1 if is_y else 1
    values = [math.cos(angle.value), sign * math.sin(angle.value)]
    return Local(
        [head, position, [own, pair if is_y else pair + half]],
        torch.tensor(values, dtype=torch.float64),
        lambda *at: ["cos(" if at[2] == own else "− sin(" if is_y else "sin(", angle, ")"],
    )


def distance_bias(ask: Question) -> Working:
    head, query, key = ask.at
    bucket = int(rows_looked_up(ask)[query, key])
    found = ask.operand(f"distance table[{bucket}, {head}]", ask.weight(), bucket, head)
    return copied(
        found,
        (
            f"The token that is read lies at a distance of {key - query:+d}. Distances are sorted "
            "into groups called buckets, and a head learns one number for each. This is bucket "
            f"{bucket}."
        ),
    )


def distance_bias_backward(ask: Use) -> Local:
    (bucket, head), (_, queries, keys) = ask.at, ask.sizes
    is_read = (rows_looked_up(ask) == bucket).double()
    return Local(
        [head, queries, keys],
        is_read,
        lambda _, *at: [Operand("in this bucket", float(is_read[at]))],
    )


def query_and_key(ask: Question) -> tuple[Vector, Vector]:
    (q, k, *_), (head, query, key) = ask.entry.inputs, ask.at
    return Vector("q", q, (head, query)), Vector("k", k, (ask.config.kv_head_of(head), key))


def scores(ask: Question) -> Working:
    (_, _, *bias), (divisor,) = ask.entry.inputs, ask.entry.settings
    terms = ask.dot("dimension", *query_and_key(ask))
    total = Operand("Σ q × k", terms.total)
    symbol = "√d_k" if math.isclose(divisor**2, ask.config.d_head) else "divisor"
    line: Line = [total] if divisor == 1 else [total, "/", Operand(symbol, divisor)]
    extra = ask.operand("distance bias", bias[0], *ask.at) if bias else None
    note = (
        "The query (q) and the key (k) are multiplied place by place. The products are then added "
        "up, which is what Σ means."
    )
    return plus(Working(line, terms.total / divisor, terms, note=note), extra)


def scores_backward(ask: Use) -> Local:
    """A query is weighed by the keys that it met, and a key by the queries."""
    if ask.slot == 2:
        return added_on(ask)
    (q, k, *_), (head, token, dimension), (_, queries, keys) = ask.entry.inputs, ask.at, ask.sizes
    (divisor,) = ask.entry.settings
    scaled: Line = [] if divisor == 1 else ["/", Operand("divisor", divisor)]
    if ask.slot == 0:
        kv_head = ask.config.kv_head_of(head)
        return Local(
            [head, token, keys],
            ask.vector(k, kv_head, slice(None), dimension) / divisor,
            lambda *at: [ask.operand("k", k, kv_head, at[2], dimension), *scaled],
        )
    heads = _sharers(ask, head)
    return Local(
        [heads, queries, token],
        ask.vector(q, slice(None), slice(None), dimension)[heads] / divisor,
        lambda *at: [ask.operand("q", q, *at[:2], dimension), *scaled],
    )


def exponential_share(
    ask: Question, symbol: str, allowed: Tensor, temperature: float = 1.0
) -> Working:
    """Softmax along the last axis of the entry's input, among the allowed places."""
    (source,), (*row, own) = ask.entry.inputs, ask.at
    values = ask.vector(source, *row).masked_fill(~allowed, -math.inf)
    largest = ask.operand("largest", source, *row, int(values.argmax()))

    shift = largest.value if abs(largest.value / temperature) > SAFE_EXPONENT else 0

    def power(at: int) -> Line:
        if not allowed[at]:
            return ["0 (left out)"]
        exponent: Line = [ask.operand(symbol, source, *row, at)]
        if shift:
            exponent = [*exponent, "−", largest]
        if shift and temperature != 1:
            exponent = ["(", *exponent, ")"]
        heat: Line = [] if temperature == 1 else ["/", Operand("temperature", temperature)]
        return ["exp(", *exponent, *heat, ")"]

    powers = ((values - shift) / temperature).exp()
    terms = ask.terms(ask.entry.axes[-1].title, powers, power, ask.labels(source), always=[own])
    note = (
        "This is softmax. First exp (e to the power of a number) makes every number positive. Then "
        "each is divided by the total, so that they become shares that add up to 1."
    )
    if shift:
        note += f" The largest {symbol} is subtracted to keep exp small, which changes no share."
    line = [*power(own), "/", Operand("Σ exp(…)", terms.total)]
    return Working(line, float(powers[own] / terms.total), terms, note=note)


def left_out(ask: Question, symbol: str, why: str) -> Working:
    """A place that a softmax does not count."""
    own = ask.operand(symbol, ask.entry.inputs[0], *ask.at)
    return Working(["exp( −∞ in place of", own, ")"], 0.0, note=why)


def softmax(ask: Question) -> Working:
    (_, query_axis, key_axis), (_, query, key) = ask.entry.axes, ask.at
    trace = ask.numbers.trace
    allowed = trace.visible(query_axis.stack, key_axis.stack)[query]
    if allowed[key]:
        return exponential_share(ask, "score", allowed)
    why = (
        "comes after the query, which may not look ahead"
        if trace.attention_mask(key_axis.stack)[key]
        else "is padding"
    )
    note = f"Masked: this key {why}. Its score is replaced by −∞ before the softmax."
    return left_out(ask, "score", note)


def softmax_backward(ask: Use) -> Local:
    """A higher score raises its own weight, and takes from every other in the row."""
    (*row, key), weights = ask.at, ask.entry.name
    own, shares = ask.operand("its weight", weights, *ask.at), ask.vector(weights, *row)
    values = own.value * ((torch.arange(len(shares)) == key).double() - shares)

    def line(*at: int) -> Line:
        if at == ask.at:
            return [own, "× ( 1 −", own, ")"]
        return ["−", own, "×", ask.operand("other weight", weights, *at)]

    return Local([*row, ask.sizes[-1]], values, line)


def mask(ask: Question) -> Working:
    (query, key), key_stack = ask.at, ask.entry.axes[1].stack
    is_real = Operand("key is not padding", float(ask.numbers.trace.attention_mask(key_stack)[key]))
    if not ask.config.is_causal(key_stack):
        return copied(is_real)
    in_past = Operand("key is not after the query", float(key <= query))
    return Working([is_real, "×", in_past], is_real.value * in_past.value)


def mix(ask: Question) -> Working:
    (pattern, v), (head, query, dimension) = ask.entry.inputs, ask.at
    shares = Vector("attention", pattern, (head, query))
    values = Vector("v", v, (ask.config.kv_head_of(head),), (dimension,))
    terms = ask.dot("key token", shares, values, ask.labels(pattern))
    note = "Each token hands over its value (v), in proportion to the attention that it gets."
    return summed("Σ attention × v", terms, note)


def mix_backward(ask: Use) -> Local:
    (pattern, v), (_, queries, dimensions) = ask.entry.inputs, ask.sizes
    if ask.slot == 0:
        (head, query, key), kv_head = ask.at, ask.config.kv_head_of(ask.at[0])
        return Local(
            [head, query, dimensions],
            ask.vector(v, kv_head, key),
            lambda *at: [ask.operand("v", v, kv_head, key, at[2])],
        )
    (_, key, dimension), heads = ask.at, _sharers(ask, ask.at[0])
    return Local(
        [heads, queries, dimension],
        ask.vector(pattern, slice(None), slice(None), key)[heads],
        lambda *at: [ask.operand("attention", pattern, *at[:2], key)],
    )


def aside(ask: Question) -> Working:
    (source,), (head, query, key) = ask.entry.inputs, ask.at
    own, rest = ask.operand("attention", source, *ask.at), ask.vector(source, head, query)
    rest[0] = 0
    if key == 0 or rest.sum() == 0:
        return Working(["0 ×", own], 0.0, note="The first token is set aside.")

    def share(at: int) -> Line:
        return [ask.operand("attention", source, head, query, at)] if at else ["0 (set aside)"]

    terms = ask.terms("key token", rest, share, ask.labels(source), always=[key])
    return Working(
        [own, "/", Operand("Σ all but the first", terms.total)], own.value / terms.total, terms
    )


def _between_spans(ask: Question, queries: range, keys: range) -> Working:
    (source,), head = ask.entry.inputs, ask.at[0]

    def pair(at: int) -> tuple[int, int]:
        return queries[at // len(keys)], keys[at % len(keys)]

    def share(at: int) -> Line:
        return [ask.operand("attention", source, head, *pair(at))]

    def label(at: int) -> str:
        query, key = pair(at)
        return f"{ask.labels(source, 1)(query)} to {ask.labels(source, 2)(key)}"

    rows, columns = (slice(span.start, span.stop) for span in (queries, keys))
    terms = ask.terms("pair", ask.vector(source, head, rows, columns).flatten(), share, label)
    return averaged("Σ attention", terms, Operand("query tokens", len(queries)))


def words(ask: Question) -> Working:
    queries, keys = (
        group_words(ask.numbers.trace, axis.stack)[at].positions
        for axis, at in zip(ask.entry.axes[1:], ask.at[1:], strict=True)
    )
    return _between_spans(ask, queries, keys)


def between(ask: Question) -> Working:
    q0, q1, k0, k1 = map(int, ask.entry.settings)
    return _between_spans(ask, range(q0, q1 + 1), range(k0, k1 + 1))


def pooled(ask: Question) -> Working:
    members = [(source, int(head)) for source in ask.entry.inputs for head in ask.entry.settings]
    operands = [ask.operand("attention", source, head, *ask.at) for source, head in members]

    def label(at: int) -> str:
        source, head = members[at]
        entry = ask.numbers[source].entry
        while entry.layer is None:  # derived from a layer's attention weights
            entry = ask.numbers[entry.inputs[0]].entry
        return f"{entry.layer}.{head}"

    values = values_of(operands)
    if ask.entry.operation == "pooled_max":
        best = int(values.argmax())
        return copied(operands[best], f"Head {label(best)} gives the most.")
    terms = ask.terms("head", values, lambda at: [operands[at]], label)
    return averaged("Σ attention", terms, Operand("heads", len(members)))


def products(ask: Question) -> Working:
    (queries, keys), (head, query, kv_head, key) = ask.entry.inputs, map(int, ask.entry.settings)
    q = ask.operand("q", queries, head, query, *ask.at)
    k = ask.operand("k", keys, kv_head, key, *ask.at)
    note = "A product is positive where the query and the key have the same sign."
    return Working([q, "×", k], q.value * k.value, note=note)


def slid(ask: Question) -> Working:
    """Turn only one vector, by the distance between the two.

    The result is the same, which shows that rotary scores depend on the distance alone.
    """
    (q, k), (head, query, kv_head, key) = ask.entry.inputs, map(int, ask.entry.settings)
    distance = ask.at[1] - ask.at[0]
    still, moved = Vector("q", q, (head, query)), Vector("k", k, (kv_head, key))
    if distance < 0:
        still, moved, distance = moved, still, -distance
    config, symbol = ask.config, f"turned {moved.symbol}"
    turned = turned_everywhere(ask.vector(moved.name, *moved.at), distance + 1, config)[-1]

    def product(at: int) -> Line:
        own = ask.operand(still.symbol, still.name, *still.at, at)
        return [own, "×", Operand(symbol, float(turned[at]))]

    terms = ask.terms("dimension", ask.vector(still.name, *still.at) * turned, product)
    note = (
        f"Only the distance between the two positions matters, which is {distance}. So here "
        f"{moved.symbol} alone is turned, by that much."
    )
    return summed(f"Σ {still.symbol} × {symbol}", terms, note)


BACKWARD = {
    "rotate": rotate_backward,
    "distance_bias": distance_bias_backward,
    "scores": scores_backward,
    "softmax": softmax_backward,
    "mix": mix_backward,
}
RULES = by_name(rotate, distance_bias, scores, softmax, mask, mix, aside, words, between, slid)
RULES |= {"products": products, "pooled_mean": pooled, "pooled_max": pooled}
