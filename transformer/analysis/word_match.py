"""Search by shared words, in which a rare word counts for more than a common one.

The weight is a form of inverse document frequency (Spärck Jones, 1972).
"""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import regex
import torch
from torch import Tensor

from transformer.analysis.quantity import Quantity
from transformer.trace import Entry

# Chinese and Japanese put no spaces between words, so each character counts as one.
WORD = regex.compile(
    r"(?V1)[\p{Han}\p{Hiragana}\p{Katakana}]|[\w--\p{Han}--\p{Hiragana}--\p{Katakana}]+"
)


def words_in(text: str) -> list[str]:
    """Each different word once, in lower case."""
    return list(dict.fromkeys(WORD.findall(unicodedata.normalize("NFC", text).lower())))


def inverted_index(passages: Sequence[str]) -> dict[str, list[int]]:
    """For each word, the passages that hold it. They count from 1, as 0 is the question."""
    holders = defaultdict[str, list[int]](list)
    for number, passage in enumerate(passages, start=1):
        for word in words_in(passage):
            holders[word].append(number)
    return dict(holders)


class WordMatch(Quantity):
    """The score of the question itself, and then of each of the first `count` passages."""

    def __init__(
        self, entry: Entry, question: str, index: dict[str, list[int]], count: int
    ) -> None:
        super().__init__(entry, self._scores)
        self.count = count
        self.holders = {
            word: holders
            for word in words_in(question)
            if (holders := [number for number in index.get(word, ()) if number <= count])
        }

    def shared_with(self, number: int) -> list[str]:
        """The question's words that are in this passage, with the rarest first."""
        shared = (word for word, holders in self.holders.items() if not number or number in holders)
        return sorted(shared, key=lambda word: len(self.holders[word]))

    def _scores(self) -> Tensor:
        scores = torch.zeros(1 + self.count)
        for holders in self.holders.values():
            scores[[0, *holders]] += math.log(1 + self.count / len(holders))
        return scores
