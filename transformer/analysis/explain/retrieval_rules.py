"""The rule for a search by shared words."""

import math

import torch

from transformer.analysis.address import by_name
from transformer.analysis.explain.working import Line, Operand, Question, Working, summed
from transformer.analysis.word_match import WordMatch
from transformer.text import quoted


def word_match(ask: Question) -> Working:
    match = ask.numbers[ask.entry.name]
    assert isinstance(match, WordMatch)
    if not (words := match.shared_with(*ask.at)):
        return Working(["0"], 0.0, note="This passage has none of the question’s words.")
    counts = [len(match.holders[word]) for word in words]

    def weight(at: int) -> Line:
        holders = Operand("passages with this word", counts[at])
        return ["ln( 1 +", Operand("passages", match.count), "/", holders, ")"]

    weights = [math.log(1 + match.count / count) for count in counts]
    values = torch.tensor(weights, dtype=torch.float64)
    terms = ask.terms("shared word", values, weight, lambda at: quoted(words[at]))
    note = "A word that few passages have counts for more. No model takes part in this."
    return summed("Σ weights of the shared words", terms, note)


RULES = by_name(word_match)
