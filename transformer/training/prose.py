"""Predict the next token of a text. A tenth of it is held out."""

import math
from itertools import pairwise

import torch

from transformer.errors import InputError
from transformer.text.own import OwnTokenizer
from transformer.training.batch import Batch, next_token_batch
from transformer.training.task import Example, Task

GOLDEN_RATIO = (1 + 5**0.5) / 2
MIN_CHARACTERS = 2000
TOKENS_PER_MEASURE = 2048
MAX_HELD_OUT_BATCHES = 64
HELD_OUT = {
    "end": "The last tenth is held out, to test the model on.",
    "blocks": "A tenth is held out to test the model on, in blocks from throughout.",
}


def split_text(text: str, held_out: str = "end") -> tuple[str, str]:
    """The part to learn from, and the part held out.

    The cuts must never move, because a paused run splits its text again when it resumes.
    """
    if held_out == "end":
        cut = len(text) * 9 // 10
        return text[:cut], text[cut:]
    # A book's end may be all licence or index, so the middle tenth of every stretch is taken.
    count = min(max(len(text) // 5000, 5), 100)
    reach, cuts = len(text) // count // 40, [0]
    for stretch in range(count):
        for twentieths in (9, 11):
            cuts.append(
                _break_near(text, len(text) * (20 * stretch + twentieths) // (20 * count), reach)
            )
    parts = [text[start:end] for start, end in pairwise([*cuts, len(text)])]
    return "".join(parts[::2]), "".join(parts[1::2])


def _break_near(text: str, at: int, reach: int) -> int:
    """A place to cut near `at`: after a line if one ends within reach, or else after a word."""
    for mark in "\n ":
        if (found := text.find(mark, at, at + reach)) >= 0:
            return found + 1
    return at


def middle(text: str, length: int) -> str:
    """At most `length` characters. A book's first ones may be all title page and contents."""
    start = max(len(text) - length, 0) // 2
    return text[start : start + length]


def require_enough(text: str, name: str) -> None:
    if len(text) < MIN_CHARACTERS:
        raise InputError(
            f"{name} is too short to learn from: it has {len(text):,} characters, and the least "
            f"is {MIN_CHARACTERS:,}."
        )


class Prose(Task):
    positions = "rotary"

    def __init__(
        self,
        text: str,
        tokenizer: OwnTokenizer,
        context: int,
        held_out: str = "end",
        taught: str = "",
    ) -> None:
        """`taught` is the part to learn from, if that is less than all that is not held out."""
        rest, kept_back = split_text(text, held_out)
        self.tokenizer, parts = tokenizer, (taught or rest, kept_back)
        learned, unseen = (
            torch.tensor(tokenizer.encode_at_length(part), dtype=torch.int32) for part in parts
        )
        if len(learned) <= context or len(unseen) < 2:
            raise InputError(
                f"The text is too short for a context of {context}: it makes "
                f"{len(learned) + len(unseen):,} tokens. Use a longer one."
            )
        self.windows = learned.unfold(0, context + 1, 1)  # a view, not a copy
        length = min(context, len(unseen) - 1)
        windows = unseen.long().unfold(0, length + 1, length)
        # Each batch is spread over the whole held-out part, so the first alone is a fair sample.
        count = math.ceil(len(windows) * length / TOKENS_PER_MEASURE)
        self.held_out = [
            next_token_batch(windows[first::count])
            for first in range(min(count, MAX_HELD_OUT_BATCHES))
        ]
        self.examples = [Example(self._opening(parts[1], min(16, context // 2)))]

    def _opening(self, unseen: str, max_tokens: int) -> str:
        lines = [line.strip() for line in unseen[:5000].split("\n")[1:]]
        line = next((line for line in lines if len(line) > 25), unseen.strip() or unseen)[:200]
        return self.tokenizer.as_typed(self.tokenizer.encode(line)[:max_tokens]) or line[0]

    def batch(self, size: int, chance: torch.Generator, turn: int = 0) -> Batch:
        # Random windows would read some of the text twice before the rest once. Hops of the
        # golden ratio keep landing in the widest gaps.
        hops = torch.arange(turn * size, (turn + 1) * size, dtype=torch.float64)
        starts = (hops * GOLDEN_RATIO % 1 * len(self.windows)).long()
        return next_token_batch(self.windows[starts].long())
