"""Rules for a mixture of experts, each with its backward rule."""

from transformer.analysis.address import by_name
from transformer.analysis.explain.attention_rules import (
    exponential_share,
    left_out,
    softmax_backward,
)
from transformer.analysis.explain.working import (
    Local,
    Operand,
    Question,
    Use,
    Working,
    averaged,
    written_out,
)


def route(ask: Question) -> Working:
    (scores,), (position, expert) = ask.entry.inputs, ask.at
    row, count = ask.vector(scores, position), ask.config.experts_per_token
    is_chosen = row >= row.topk(count).values[-1]
    if is_chosen[expert]:
        return exponential_share(ask, "score", is_chosen)
    note = (
        f"This expert was not chosen. Its score ranks number {int((row > row[expert]).sum()) + 1}, "
        f"and a token goes only to the best {count}."
    )
    return left_out(ask, "score", note)


def _neurons_each(ask: Question) -> int:
    return ask.config.d_mlp // ask.config.experts


def weigh(ask: Question) -> Working:
    (neurons, routing), expert = ask.entry.inputs, ask.at[1] // _neurons_each(ask)
    own = ask.operand("activation", neurons, *ask.at)
    weight = ask.operand(f"weight of expert {expert}", routing, ask.at[0], expert)
    return Working([own, "×", weight], own.value * weight.value)


def weigh_backward(ask: Use) -> Local:
    (neurons, routing), (position, own), size = ask.entry.inputs, ask.at, _neurons_each(ask)
    if ask.slot == 0:
        weight = ask.operand("its expert's weight", routing, position, own // size)
        return written_out(ask.at, [weight], weight.value)
    return Local(
        [position, range(own * size, (own + 1) * size)],
        ask.vector(neurons, position, slice(own * size, (own + 1) * size)),
        lambda *at: [ask.operand("activation", neurons, *at)],
    )


def load(ask: Question) -> Working:
    (routing,), (expert,) = ask.entry.inputs, ask.at
    is_sent = (ask.vector(routing, slice(None), expert) > 0).double()
    terms = ask.terms(
        "token",
        is_sent,
        lambda at: ["1 if", ask.operand("weight", routing, at, expert), ">", "0"],
        ask.labels(routing, 0),
    )
    return averaged("tokens sent to it", terms, Operand("tokens", len(is_sent)))


RULES = by_name(route, weigh, load)
BACKWARD = {"route": softmax_backward, "weigh": weigh_backward}
