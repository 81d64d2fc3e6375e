"""What is made from the logits: probabilities, entropy, surprise, ranks and differences."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from transformer.analysis.address import by_name, parse
from transformer.analysis.prediction import entropy_bits, surprise_bits
from transformer.analysis.quantity import Quantity, RowByRow
from transformer.generation import Sampling
from transformer.trace import Entry, literal

if TYPE_CHECKING:
    from transformer.analysis.numbers import Numbers


def probabilities_name(sampling: Sampling) -> str:
    """probabilities(TEMPERATURE,TOP_K,TOP_P), where 0 and 1 turn the two cuts off."""
    return f"probabilities({sampling.temperature:g},{sampling.top_k or 0},{sampling.top_p or 1:g})"


PROBABILITIES = probabilities_name(Sampling())


def sampling_of(settings: tuple[float, ...]) -> Sampling:
    temperature, top_k, top_p = settings
    return Sampling(temperature, int(top_k) or None, top_p)


def probabilities(
    numbers: Numbers, name: str, temperature: str, top_k: str, top_p: str
) -> Quantity:
    settings = (float(temperature), int(top_k), float(top_p))
    sampling, logits = sampling_of(settings), numbers["logits"]
    entry = Entry(
        name,
        "Probability",
        logits.entry.axes,
        "probability",
        ("logits",),
        r"p_t = \frac{e^{\ell_t / T}}{\sum_{u\ \text{kept}} e^{\ell_u / T}}",
        logits.entry.meaning.replace("raw score", "probability"),
        role="output",
        range="probability",
        settings=settings,
    )
    return RowByRow(entry, logits.shape, lambda row: sampling.probabilities(logits.read(row)))


def entropy(numbers: Numbers, name: str, source: str) -> Quantity:
    """[position, 1], so that one position's entropy can be read without the others."""
    quantity = numbers[source]
    if quantity.entry.operation != "probability":
        raise ValueError("not probabilities")
    entry = Entry(
        name,
        "Entropy",
        quantity.entry.axes,
        "entropy",
        (source,),
        r"H = -\textstyle\sum_t p_t \log_2 p_t",
        "How unsure the model is at {0}, in bits: each bit doubles the number of likely tokens.",
        role="output",
        range="positive",
    )
    return RowByRow(
        entry, (quantity.shape[0], 1), lambda row: entropy_bits(quantity.read(row))[None]
    )


def surprise(numbers: Numbers, name: str) -> Quantity:
    if numbers.trace.config.labels:
        raise ValueError("a classifier predicts no tokens")
    entry = Entry(
        name,
        "Surprise",
        numbers["logits"].entry.axes[:1],
        "surprise",
        (PROBABILITIES,),
        r"s = -\log_2 p",
        "How surprised the model was by {0}, in bits: each bit halves the probability it gave.",
        role="output",
        range="positive",
    )
    return Quantity(entry, lambda: surprise_bits(numbers.trace))


def loss(numbers: Numbers, name: str, expected_id: str) -> Quantity:
    """loss(ID): [position, 1], the cross-entropy if token ID were the right answer there."""
    logits = numbers["logits"]
    expected = range(logits.shape[1])[int(expected_id)]
    entry = Entry(
        name,
        "Loss",
        logits.entry.axes,
        "loss",
        (PROBABILITIES,),
        r"L = -\ln p_{\text{right}}",
        "The training loss after {0}: small when the right token was given a high probability.",
        role="output",
        range="positive",
        settings=(expected,),
    )
    return RowByRow(
        entry,
        (logits.shape[0], 1),
        lambda row: -torch.log_softmax(logits.read(row), dim=-1)[expected, None],
    )


def _about_tokens(
    numbers: Numbers,
    name: str,
    ids: tuple[str, ...],
    title: str,
    formula: str,
    meaning: str,
    measure: Callable[..., Tensor],
) -> Quantity:
    """[position, 1]: one number from each row of logits. `%s` stands for a token in `meaning`."""
    logits = numbers["logits"]
    tokens = tuple(range(logits.shape[1])[int(token)] for token in ids)
    meaning %= tuple(literal(numbers.place(numbers.trace.outputs, token)) for token in tokens)
    description = (title, logits.entry.axes, parse(name).function, ("logits",), formula, meaning)
    entry = Entry(name, *description, role="output", settings=tokens)
    return RowByRow(entry, (logits.shape[0], 1), lambda at: measure(logits.read(at), *tokens)[None])


def lead(numbers: Numbers, name: str, token: str, rival: str) -> Quantity:
    meaning = "How far the logit of %s is above that of %s, at {0}."
    description = ("Logit difference", r"\ell_a - \ell_b", meaning)
    return _about_tokens(
        numbers, name, (token, rival), *description, lambda row, a, b: row[a] - row[b]
    )


def log_probability(numbers: Numbers, name: str, token: str) -> Quantity:
    meaning = "The logarithm of the probability of %s at {0}: 0.69 less is half as likely."
    description = ("Log-probability", r"\ln p_a", meaning)
    return _about_tokens(
        numbers, name, (token,), *description, lambda row, a: row.log_softmax(0)[a]
    )


def rank(numbers: Numbers, name: str, token: str) -> Quantity:
    meaning = "The place of %s among all tokens at {0}: 1 is the likeliest."
    description = ("Rank", r"1 + \#\{t : \ell_t > \ell_a\}", meaning)

    def place(row: Tensor, a: int) -> Tensor:
        return torch.where(row[a].isnan(), torch.nan, 1.0 + (row > row[a]).sum())

    return _about_tokens(numbers, name, (token,), *description, place)


RECIPES = by_name(probabilities, entropy, surprise, loss, lead, log_probability, rank)
