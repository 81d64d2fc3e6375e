"""The names under which a preference run records what it measures at each check."""

from collections.abc import Callable
from itertools import count, takewhile

from transformer.errors import InputError
from transformer.training.history import Check, History
from transformer.training.task import Example

# The mean gains in log probability of the unseen pairs' answers, and the mean KL divergence.
MEANS = CHOSEN, REJECTED, DRIFT = "chosen", "rejected", "drift"


def margin_name(pair: int) -> str:
    return f"margin {pair}"


def gain_name(pair: int) -> str:
    return f"chosen gain {pair}"


def fact_name(fact: int) -> str:
    return f"fact {fact}"


def unseen_count(history: History) -> int:
    """The run's pairs and its examples both begin with the unseen ones."""
    return sum(not example.answer for example in history.examples)


def facts_of(history: History) -> list[Example]:
    return history.examples[unseen_count(history) :]


def _numbered(check: Check, name_of: Callable[[int], str]) -> list[float]:
    names = takewhile(check.measures.__contains__, map(name_of, count()))
    return [check.measures[name] for name in names]


def margins(check: Check) -> list[float]:
    """For each unseen pair, how much more its chosen answer has gained than its rejected one."""
    return _numbered(check, margin_name)


def typical_pair(check: Check) -> int:
    """The unseen pair whose chosen answer's gain is nearest to the mean of those gains."""
    distances = [abs(gain - check.measures[CHOSEN]) for gain in _numbered(check, gain_name)]
    return min(range(len(distances)), key=distances.__getitem__, default=0)


def fact_probabilities(check: Check) -> list[float]:
    return _numbered(check, fact_name)


def require_complete(history: History) -> None:
    """Each check must have a sample and a measure for every unseen pair and every fact."""
    unseen, facts = unseen_count(history), len(facts_of(history))

    def is_complete(check: Check) -> bool:
        counts = len(margins(check)), len(fact_probabilities(check)), len(check.samples)
        return counts == (unseen, facts, unseen + facts) and check.measures.keys() >= {*MEANS}

    checks = filter(None, [*history.checks, history.result])
    has_texts = all(pair.prompt and pair.chosen and pair.rejected for pair in history.pairs)
    has_pairs = has_texts and 0 < unseen <= len(history.pairs)
    if not (facts and has_pairs and all(map(is_complete, checks))):
        raise InputError("The saved history is damaged: its pairs and its measures do not fit.")
