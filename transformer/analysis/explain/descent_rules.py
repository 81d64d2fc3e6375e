"""Rules for what is made of gradients: their sizes, a check of one, and a step of descent."""

import math

import numpy
import torch
from torch import Tensor

from transformer.analysis import descent
from transformer.analysis.address import by_name, call
from transformer.analysis.derived_gradients import grad_of, parameter_in
from transformer.analysis.explain.chain_rule import chain_rule
from transformer.analysis.explain.norm_rules import divide
from transformer.analysis.explain.working import (
    Line,
    Operand,
    Question,
    Working,
)
from transformer.analysis.gradient_descent import Example, Nudged
from transformer.model import Transformer
from transformer.trace.weight_gradients import weight_uses

FLOAT32_STEP = 2**-23
# How far a check should move the loss, and the least that will do, in units of rounding error.
WANTED_CHANGE, MIN_CHANGE = 300, 8


def _losses_around(ask: Question, step: float) -> list[float]:
    """The loss with the number raised by `step`, and the loss with it lowered by `step`."""
    (name,), at, numbers = ask.entry.inputs, ask.at, ask.numbers
    trace, parameter, backward = numbers.trace, parameter_in(name), numbers.backward
    position, answer = backward.target
    shape, uses = numbers[name].shape, weight_uses(trace)

    def unit(rows: slice | Tensor) -> Tensor:
        is_row = torch.arange(shape[0])[rows] == at[0]
        made = torch.zeros(len(is_row), *shape[1:])
        made.view(len(is_row), -1)[is_row, int(numpy.ravel_multi_index((0, *at[1:]), shape))] = 1
        return made

    def weights(other: str, rows: slice | Tensor) -> Tensor | None:
        return unit(rows) if parameter and uses[other] is uses[parameter] else None

    def run(network: Transformer) -> Tensor:
        rows = slice(position, position + 1) if name == "logits" else slice(None)
        values = {} if parameter else {name: unit(rows)}
        example = Example(trace.labelled, position, answer)
        return Nudged(network, [example], weights, values).logits([-step, step])

    logits = backward.compute(("nudged", name, at, step), run).double()
    return [float(backward.gradients.objective.loss(each)) for each in logits]


def nudge(ask: Question) -> Working:
    """Check a gradient by a central difference.

    Too small a step is lost in rounding, and over too large a one the loss is not a straight line.
    """
    (name,), numbers = ask.entry.inputs, ask.numbers
    if name == "next_logits":
        return chain_rule(ask)
    gradient = ask.operand("autograd", grad_of(name), *ask.at).value
    row, own = numbers[name].read(*ask.at[:-1]), float(numbers[name].read(*ask.at))
    logits = numbers["logits"].read(numbers.backward.target[0])
    noise = FLOAT32_STEP * max(float(logits.nan_to_num(0, 0, 0).abs().max()), 4)
    typical = float(row.nan_to_num(0, 0, 0).square().mean().sqrt()) or 1.0
    max_step = own / 8 if numbers[name].entry.range == "positive" else typical
    step = min(max_step, WANTED_CHANGE * noise / abs(gradient)) if gradient else max_step
    step = float(f"{max(step, 4096 * FLOAT32_STEP * abs(own)):.1g}")
    raised, lowered = _losses_around(ask, step)
    measured, margin = divide(raised - lowered, 2 * step), divide(2 * noise, step)

    if abs(2 * step * gradient) < MIN_CHANGE * noise:
        verdict = (
            "This gradient is too small to measure by nudging. The loss moves by less than its "
            f"rounding error, which blurs the measured slope by about {margin:.1g}."
        )
    elif abs(measured - gradient) <= margin + 0.02 * abs(gradient):
        verdict = (
            f"They agree, as far as a nudge can tell: to about {margin + 0.02 * abs(gradient):.1g}."
        )
    else:
        verdict = (
            "They differ, because the loss curves even within this small nudge. A gradient is its "
            "slope at a single point."
        )
    up, down = Operand("loss if raised", raised), Operand("loss if lowered", lowered)
    line: Line = ["(", up, "−", down, ") / ( 2 ×", Operand("nudge", step), ")"]
    note = "To check the gradient, the model ran twice more, with this number nudged up and down."
    return Working(line, measured, note=note, verdict=verdict)


def grad_norm(ask: Question) -> Working:
    names, gradients = ask.entry.inputs, ask.numbers.backward.gradients
    if len(names) > 1:
        norms = [ask.operand("its norm", call("grad_norm", name), 0) for name in names]
        squares = torch.tensor([norm.value**2 for norm in norms], dtype=torch.float64)
        terms = ask.terms(
            "weights", squares, lambda at: [norms[at], "²"], lambda at: str(parameter_in(names[at]))
        )
    else:
        squares = gradients.factors(str(parameter_in(names[0]))).squares()
        terms = ask.terms("row", squares, lambda at: [Operand("Σ gradient²", float(squares[at]))])
    return Working(["√", Operand("Σ gradient²", terms.total)], math.sqrt(terms.total), terms)


def _moment(ask: Question, which: int) -> Working:
    (name,), row = ask.entry.inputs, slice(ask.at[0], ask.at[0] + 1)
    *earlier, _ = ask.numbers.backward.descent.adams_gradients(str(parameter_in(name)))
    before = descent.moments([each.read(row)[0][ask.at[1:]].double() for each in earlier])[which]
    beta = Operand(f"β{'₁₂'[which]}", descent.BETAS[which])
    g = ask.operand("gradient", grad_of(name), *ask.at)
    old = Operand(f"{'mv'[which]} before", float(before))
    line: Line = [beta, "×", old, "+ ( 1 −", beta, ") ×", g, *(["²"] if which else [])]
    result = beta.value * old.value + (1 - beta.value) * g.value * (g.value if which else 1)
    return Working(line, result, note=f"It starts at 0. This is AdamW's step {len(earlier) + 1}.")


def updated(ask: Question) -> Working:
    (name,), way = ask.entry.inputs, ask.numbers.backward.descent
    weight = ask.operand("weight", name, *ask.at)
    rate = Operand("learning rate", ask.entry.settings[0])
    if way.optimizer == "sgd":
        g = ask.operand("gradient", grad_of(name), *ask.at)
        note = "The gradient says which way makes the loss rise, so the weight goes the other way."
        return Working([weight, "−", rate, "×", g], weight.value - rate.value * g.value, note=note)
    count = len(way.adams_gradients(str(parameter_in(name))))
    m, v = (ask.operand(letter, call(f"adam_{letter}", name), *ask.at) for letter in "mv")
    for_m, for_v = (
        Operand(f"(1 − β{n}ᵗ)", 1 - b**count) for n, b in zip("₁₂", descent.BETAS, strict=True)
    )
    epsilon, decay = Operand("ε", descent.EPSILON), Operand("weight decay", descent.WEIGHT_DECAY)
    line: Line = [
        *(weight, "−", rate, "× (", m, "/", for_m, "/ ( √(", v, "/", for_v, ") +", epsilon, ")"),
        *("+", decay, "×", weight, ")"),
    ]
    share = m.value / for_m.value / (math.sqrt(v.value / for_v.value) + epsilon.value)
    note = (
        "Dividing m by √v leaves about ±1, so every weight moves by about the learning rate, "
        "however small its gradient. The running means m and v start at 0, so they are too small "
        "at first, and dividing by 1 − βᵗ corrects that."
    )
    return Working(
        line, weight.value - rate.value * (share + decay.value * weight.value), note=note
    )


def promised(ask: Question) -> Working:
    position, answer = ask.numbers.backward.target
    loss, (rate, slope) = ask.operand("loss", call("loss", answer), position, 0), ask.entry.settings
    steepness: Line = [Operand("Σ gradient × AdamW’s direction", slope)]
    if ask.numbers.backward.descent.optimizer == "sgd":
        norm = ask.operand("gradient norm", "grad_norm()", 0)
        steepness, slope = [norm, "²"], norm.value**2
    line: Line = [loss, "−", Operand("learning rate", rate), "×", *steepness]
    return Working(line, loss.value - rate * slope)


RULES = by_name(chain_rule, nudge, grad_norm, updated, promised)
RULES |= {"adam_m": lambda ask: _moment(ask, 0), "adam_v": lambda ask: _moment(ask, 1)}
