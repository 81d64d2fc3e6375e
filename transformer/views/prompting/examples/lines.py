"""From the typed lists to prompts."""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

from transformer.errors import InputError
from transformer.text import counted
from transformer.text.excerpts import in_quotes
from transformer.views.prompting.examples.choices import ARROW

MAX_LINE_LENGTH = 500


class Pair(NamedTuple):
    given: str
    answer: str  # a query may have none

    @property
    def opening(self) -> str:
        return f"{self.given} {ARROW}"

    def __str__(self) -> str:
        return f"{self.opening} {self.answer}".strip()


def read_pairs(text: str, what: str, limit: int, notes: list[str]) -> list[Pair]:
    """`what` is "examples", which need their answers, or "queries". What is left out is noted."""
    pairs, unfinished = [], []
    for number, line in enumerate(text.split("\n"), start=1):
        if len(line) > MAX_LINE_LENGTH:
            raise InputError(
                f"Line {number} of the {what} has {len(line):,} characters, and a line may have "
                f"{MAX_LINE_LENGTH}. Shorten it."
            )
        given, answer, *_ = (part.strip() for part in [*re.split("->|→", line, maxsplit=1), ""])
        if given and (answer or what == "queries"):
            pairs.append(Pair(given, answer))
        elif line.strip():
            unfinished.append(line)
    if unfinished:
        more = f" and {counted(len(unfinished) - 1, 'more line')} are" if unfinished[1:] else " is"
        notes.append(
            f"{in_quotes(unfinished[0])}{more} left out. Write each line like “hot {ARROW} cold”."
        )
    if len(pairs) > limit:
        notes.append(f"Only the first {limit} of the {len(pairs):,} {what} are used.")
    return pairs[:limit]


def shuffled(examples: Sequence[Pair], seed: int) -> list[Pair]:
    """The same examples in another order, if they have one."""
    chance, order = random.Random(seed), list(examples)
    while order == list(examples) and len(set(examples)) > 1:
        chance.shuffle(order)
    return order


def with_wrong_answers(examples: Sequence[Pair]) -> list[Pair]:
    """Each example takes the answer of the next one whose answer differs from its own."""
    if len({pair.answer for pair in examples}) < 2:
        raise InputError(
            "An example is made wrong by giving it another example’s answer, so the list needs at "
            "least two different answers."
        )
    wrong = []
    for at, pair in enumerate(examples):
        others = (other.answer for other in (*examples[at:], *examples[:at]))
        wrong.append(pair._replace(answer=next(each for each in others if each != pair.answer)))
    return wrong


def prompt_for(examples: Sequence[Pair], query: Pair) -> str:
    return "".join(f"{example}\n" for example in examples) + query.opening
