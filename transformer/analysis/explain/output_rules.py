"""Rules for the way from the final vector to probabilities."""

import math
from collections.abc import Sequence
from dataclasses import replace

import torch

from transformer.analysis.address import by_name
from transformer.analysis.derived_output import (
    PROBABILITIES,
    penalties_of,
    predicted_tokens,
    sampling_of,
)
from transformer.analysis.explain.attention_rules import exponential_share, left_out
from transformer.analysis.explain.working import (
    Line,
    Local,
    Operand,
    Question,
    Use,
    Vector,
    Working,
    averaged,
    copied,
    plus,
    summed,
    values_of,
)
from transformer.analysis.prediction import predictor_of
from transformer.generation import Penalties
from transformer.text import counted, quoted
from transformer.trace import Trace

BANNED = "Softmax turns a logit of −∞ into a probability of 0."


def unembed(ask: Question) -> Working:
    position, token = ask.at
    final = Vector("x", ask.entry.inputs[0], (position,))
    terms = ask.dot("dimension", final, Vector("row", ask.weight(), (token,)))
    note = (
        "Each token has a row of weights in the model's output table. It scores highly when the "
        "final vector (x) points the same way as that row."
    )
    return plus(summed("Σ x × row", terms, note), ask.bias(token))


def unembed_backward(ask: Use) -> Local:
    (final,), table, (positions, tokens) = ask.entry.inputs, ask.weight(), ask.sizes
    if ask.slot == "bias":
        return Local([positions, *ask.at], 1.0, lambda *_: ["1"])
    (own, dimension), is_final = ask.at, ask.name == final
    symbol, other = ("row", table) if is_final else ("x", final)
    return Local(
        [own, tokens] if is_final else [positions, own],
        ask.vector(other, slice(None), dimension),
        lambda *at: [ask.operand(symbol, other, at[is_final], dimension)],
    )


def last_row(ask: Question) -> Working:
    return copied(ask.operand("logit", "logits", ask.numbers.trace.answer_position, *ask.at))


def _why_banned(penalties: Penalties, ids: Sequence[int], token: int, trace: Trace) -> str:
    settings, setting = penalties.settings, penalties.banned(ids)[token]
    if setting == "suppress_tokens":
        return "The checkpoint lists this token under suppress_tokens, so it is never written."
    if setting == "min_new_tokens":
        return (
            f"This token would end the text after {counted(penalties.new_tokens(ids), 'new token')}"
            f", and the checkpoint's min_new_tokens asks for {settings.min_new_tokens:,}."
        )
    size = settings.no_repeat_ngram_size
    if size == 1:
        return "This token is already in the text, and no token may come twice."
    ngram = quoted("".join(trace.vocabulary.labels([*ids, token][-size:])))
    return f"The text already has {ngram}, and no run of {size} tokens may come twice."


def penalized(ask: Question) -> Working:
    (position, token), trace = ask.at, ask.numbers.trace
    penalties, ids = (
        penalties_of(trace, ask.entry.settings),
        trace.ids_of("decoder")[: position + 1],
    )
    logit = ask.operand("logit", "logits", *ask.at)
    if token in penalties.banned(ids):
        why = _why_banned(penalties, ids, token, trace)
        return Working(["−∞ in place of", logit], -math.inf, note=f"{why} {BANNED}")
    if token not in ids:
        return copied(logit, "This token is not in the text so far, so its logit is left as it is.")
    penalty = Operand("penalty", penalties.settings.repetition_penalty)
    if logit.value < 0:
        note = (
            "This token is already in the text. Its logit is negative, and dividing would raise "
            "it, so it is multiplied by the repetition penalty."
        )
        return Working([logit, "×", penalty], logit.value * penalty.value, note=note)
    note = "This token is already in the text, so its logit is divided by the repetition penalty."
    return Working([logit, "/", penalty], logit.value / penalty.value, note=note)


def discounted(ask: Question) -> Working:
    (position, token), penalty = ask.at, Operand("penalty", ask.entry.settings[0])
    p = ask.operand("probability", PROBABILITIES, *ask.at)
    if token not in ask.numbers.trace.ids_of("decoder")[: position + 1]:
        return copied(p, "This token is not in the text so far, so it is not penalized.")
    note = (
        "This token is already in the text. Beam search adds up the logarithms of probabilities, "
        "and multiplies this one by the repetition penalty."
    )
    return Working(["exp(", penalty, "× ln", p, ")"], p.value**penalty.value, note=note)


def probability(ask: Question) -> Working:
    (position, token), sampling = ask.at, sampling_of(ask.entry.settings)
    (source,) = ask.entry.inputs
    logits, own = ask.numbers[source].read(position), ask.operand("logit", source, *ask.at)
    by_k, by_p = sampling.kept(logits)
    if sampling.temperature == 0:
        best = int(logits.argmax())
        largest = ask.operand("largest", source, position, best)
        note = "At temperature 0, the token with the largest logit gets all the probability."
        if token != best and own.value == largest.value:
            return Working(["0"], 0.0, note=f"{note} Of several that tie, the first gets it.")
        return Working(["1 if", own, "≥", largest, ", else 0"], float(token == best), note=note)
    if own.value == -math.inf:
        return Working(["exp(", own, ")"], 0.0, note=f"This token is banned here. {BANNED}")
    if not by_p[token]:
        rank = int((logits > own.value).sum()) + 1
        cut, kept = "top-p" if by_k[token] else "top-k", counted(int(by_p.sum()), "token")
        note = f"This token ranks number {rank:,}, and is cut by {cut}, which keeps only {kept}."
        return left_out(ask, "logit", note)
    return exponential_share(ask, "logit", by_p, sampling.temperature)


def entropy(ask: Question) -> Working:
    (source,), (position, _) = ask.entry.inputs, ask.at
    probabilities = ask.vector(source, position)

    def term(at: int) -> Line:
        p = ask.operand("p", source, position, at)
        return ["−", p, "× log₂", p]

    bits = -torch.xlogy(probabilities, probabilities) / math.log(2)
    return summed("Σ −p × log₂ p", ask.terms("token", bits, term, ask.labels(source)))


def _minus_log(ask: Question, name: str, base: float, position: int, token: int) -> Working:
    p = ask.operand("probability", ask.entry.inputs[0], position, token)
    return Working([f"− {name}", p], -math.log(p.value, base) if p.value else math.inf)


def surprise(ask: Question) -> Working:
    (position,), trace = ask.at, ask.numbers.trace
    predictor = predictor_of(trace, position)
    if predictor < 0:
        return Working(note="Nothing comes before the first token, so nothing predicted it.")
    return _minus_log(ask, "log₂", 2, predictor, trace.ids_of(ask.entry.axes[0].stack)[position])


def mean_surprise(ask: Question) -> Working:
    trace = ask.numbers.trace
    tokens = predicted_tokens(trace, *map(int, ask.entry.settings))
    known = ask.vector("surprise()")[1:]

    def line(at: int) -> Line:
        if at < len(known):
            return [ask.operand("surprise", "surprise()", at + 1)]
        return ["− log₂", ask.operand("probability", PROBABILITIES, at, tokens[at])]

    ending = [ask.vector(PROBABILITIES, at, tokens[at]) for at in range(len(known), len(tokens))]
    bits = torch.cat([known, *(-p.log2()[None] for p in ending)])
    terms = ask.terms("token", bits, line, lambda at: quoted(trace.vocabulary.label(tokens[at])))
    working = averaged("Σ surprise", terms, Operand("tokens predicted", len(tokens)))
    note = "Nothing predicts the first token that the decoder reads, so that one is not counted."
    return replace(working, note=note)


def perplexity(ask: Question) -> Working:
    mean = ask.operand("mean surprise", ask.entry.inputs[0], 0)
    note = (
        "Each bit doubles the number of choices, so a mean of 3 bits is a perplexity of 8. It is "
        "also e to the power of the training loss. Two models’ perplexities can be compared only "
        "on the same text, cut into the same tokens."
    )
    return Working(["2 ^", mean], float(values_of([mean]).exp2()), note=note)


def loss(ask: Question) -> Working:
    return _minus_log(ask, "ln", math.e, ask.at[0], int(ask.entry.settings[0]))


def loss_backward(ask: Question) -> Working:
    """Where the backward pass starts: softmax and the logarithm together leave just p − 1, or p."""
    positions, answers, rival = ask.numbers.backward.gradients.objective
    position, token = ask.at
    if position not in positions:
        return Working(["0"], 0.0, note="The loss does not count this position.")
    is_right = token == answers[positions.index(position)]
    if rival is not None:
        slope = float(token == rival) - is_right
        note = "The score is one logit minus another, so no other logit affects it."
        return Working([f"{slope:g}"], slope, note=note)
    p = ask.operand("p", PROBABILITIES, position, token)
    line: Line = [p, "− 1"] if is_right else [p]
    if len(positions) > 1:
        line = ["(", *line, ") /", Operand("tokens counted", len(positions))]
    note = (
        "The backward pass starts here. The right token's logit should rise by as much as its "
        "probability falls short of 1, and every other should fall by its own probability."
    )
    return Working(line, (p.value - is_right) / len(positions), note=note)


def lead(ask: Question) -> Working:
    label, tokens = ask.labels("logits"), map(int, ask.entry.settings)
    answer, rival = (ask.operand(f"logit of {label(t)}", "logits", ask.at[0], t) for t in tokens)
    note = (
        "Only the differences between logits (raw scores) matter. A lead of 0.69 makes one token "
        "twice as likely as the other."
    )
    return Working([answer, "−", rival], answer.value - rival.value, note=note)


def log_probability(ask: Question) -> Working:
    p = ask.operand("probability", PROBABILITIES, ask.at[0], int(ask.entry.settings[0]))
    return Working(["ln(", p, ")"], math.log(p.value) if p.value else -math.inf)


def rank(ask: Question) -> Working:
    position, token = ask.at[0], int(ask.entry.settings[0])
    logits, own = ask.vector("logits", position), ask.operand("its own", "logits", position, token)
    terms = ask.terms(
        "token",
        (logits > own.value).double(),
        lambda at: ["1 if", ask.operand("logit", "logits", position, at), ">", own],
        ask.labels("logits"),
        always=[int(logits.argmax())],
    )
    return Working(["1 +", Operand("tokens ahead of it", terms.total)], 1 + terms.total, terms)


BACKWARD = {"unembed": unembed_backward}
RULES = by_name(
    unembed,
    last_row,
    penalized,
    discounted,
    probability,
    entropy,
    surprise,
    mean_surprise,
    perplexity,
    loss,
    lead,
    log_probability,
    rank,
)
