"""A run's headline numbers, in the terms of its task."""

from collections.abc import Callable
from statistics import fmean

from transformer.text import counted
from transformer.text.byte_pairs import END_OF_TEXT
from transformer.training.history import Check, History
from transformer.training.preferences.measures import margins
from transformer.training.puzzles import Mirror
from transformer.training.reasoning.rewards import SAMPLED
from transformer.training.reasoning.tasks import GREEDY


def _scored(check: Check) -> list[float]:
    return [share for share in check.by_position if share is not None] or [0.0]


def _mirrored(check: Check) -> dict[str, float]:
    if len(scored := _scored(check)) < Mirror.HALF:
        return {"of sequences exact": check.exact}
    return {
        "of the second half right": fmean(scored[Mirror.HALF - 1 :]),
        "of the first half right": fmean(scored[: Mirror.HALF - 1]),
    }


def _ended(check: Check) -> dict[str, float]:
    ended = [sample.endswith(END_OF_TEXT) for sample in check.samples] or [False]
    return {f"of its replies end within {counted(check.reply_tokens, 'token')}": fmean(ended)}


def _preferred(check: Check) -> dict[str, float]:
    risen = [margin > 0 for margin in margins(check)] or [False]
    return {"of unseen pairs moved towards the chosen answer": fmean(risen)}


ACCURACIES: dict[str, Callable[[Check], dict[str, float]]] = {
    "mirror": _mirrored,
    "addition": lambda check: {"of sums exact": check.exact},
    "text": lambda check: {"of next tokens right": fmean(_scored(check))},
    "translation": lambda check: {"of sentences exact": check.exact},
    "instruct": _ended,
    "preference": _preferred,
    "reasoning": lambda check: {"of its answers right": check.measures[GREEDY]},
    "reward": lambda check: {"of its sampled answers right": check.measures[SAMPLED]},
}


def accuracies(history: History, check: Check) -> dict[str, float]:
    """Shares from 0 to 1, by what they count."""
    return ACCURACIES[history.plan.task](check)


def verdict(history: History, check: Check) -> str:
    floor = "" if history.floor is None else f" (the floor is {history.floor:.3f})"
    shares = ", ".join(f"{share:.1%} {what}" for what, share in accuracies(history, check).items())
    return f"Validation loss {check.loss:.3f}{floor}; {shares}."
