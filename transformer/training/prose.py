"""Predict the next token of a text. Its last tenth is held out."""

import torch

from transformer.errors import InputError
from transformer.text.own import OwnTokenizer
from transformer.training.task import Batch, Example, Task, next_token_batch

GOLDEN_RATIO = (1 + 5**0.5) / 2
LEAST_CHARACTERS = 2000
TOKENS_PER_MEASURE = 2048
MOST_HELD_OUT_BATCHES = 64


def split_text(text: str) -> tuple[str, str]:
    cut = len(text) * 9 // 10
    return text[:cut], text[cut:]


def require_enough(text: str, name: str) -> None:
    if len(text) < LEAST_CHARACTERS:
        raise InputError(
            f"{name} is too short to learn from: it has {len(text):,} characters, and the least "
            f"is {LEAST_CHARACTERS:,}."
        )


class Prose(Task):
    positions = "rotary"

    def __init__(self, text: str, tokenizer: OwnTokenizer, context: int) -> None:
        self.tokenizer = tokenizer
        learned, unseen = (
            torch.tensor(tokenizer.encode_at_length(part), dtype=torch.int32)
            for part in split_text(text)
        )
        if len(learned) <= context or len(unseen) < 2:
            raise InputError(
                f"The text is too short for a context of {context}: it makes "
                f"{len(learned) + len(unseen):,} tokens. Use a longer one."
            )
        self.windows = learned.unfold(0, context + 1, 1)  # a view, not a copy
        length = min(context, len(unseen) - 1)
        windows = unseen.long().unfold(0, length + 1, length)
        # Each batch samples the whole held-out part, so that the first can stand for it.
        count = -(-len(windows) * length // TOKENS_PER_MEASURE)
        self.held_out = [
            next_token_batch(windows[first::count])
            for first in range(min(count, MOST_HELD_OUT_BATCHES))
        ]
        self.examples = [Example(self._opening(split_text(text)[1], min(16, context // 2)))]

    def _opening(self, unseen: str, most_tokens: int) -> str:
        lines = [line.strip() for line in unseen[:5000].split("\n")[1:]]
        line = next((line for line in lines if len(line) > 25), unseen.strip() or unseen)[:200]
        return self.tokenizer.as_typed(self.tokenizer.encode(line)[:most_tokens]) or line[0]

    def batch(self, size: int, chance: torch.Generator, turn: int = 0) -> Batch:
        # Random windows would read some of the text twice before the rest once. Hops of the
        # golden ratio keep landing in the widest gaps.
        hops = torch.arange(turn * size, (turn + 1) * size, dtype=torch.float64)
        starts = (hops * GOLDEN_RATIO % 1 * len(self.windows)).long()
        return next_token_batch(self.windows[starts].long())
