"""How likely a model finds given continuations of many prompts."""

from collections.abc import Sequence
from typing import NamedTuple

import torch

from transformer.analysis.prediction import ROWS_AT_ONCE
from transformer.generation.prefix_tree import PrefixTree
from transformer.model import Transformer
from transformer.text import Tokenizer


class Continuation(NamedTuple):
    prompt: tuple[int, ...]
    ids: tuple[int, ...] = ()

    def before(self, place: int) -> tuple[int, ...]:
        """The text after which the token at this place of the continuation is predicted."""
        return self.prompt + self.ids[:place]

    @property
    def texts(self) -> list[tuple[int, ...]]:
        """Every text that must be read. With no tokens to score, that is still the prompt."""
        return [self.before(place) for place in range(max(len(self.ids), 1))]


class Scored(NamedTuple):
    """Each list has an entry for each of a continuation's `texts`."""

    log_probabilities: list[float]  # of the continuation's own tokens. Empty if it has none
    likeliest: list[int]

    @property
    def log_probability(self) -> float:
        """Of the whole continuation. Its probability is the product of those of its tokens."""
        return sum(self.log_probabilities)


def open_ended(tokenizer: Tokenizer, text: str) -> tuple[int, ...]:
    """The text's tokens, without the one with which some tokenizers close every text."""
    ids = tokenizer.encode(text)
    is_closed = len(ids) > 1 and ids[-1:] == tokenizer.encode("")[-1:]
    return tuple(ids[:-1] if is_closed else ids)


def continuation_of(tokenizer: Tokenizer, prompt: str, rest: str) -> Continuation:
    """Tokenize the two as one text, since a token may depend on what stands before it."""
    alone, whole = open_ended(tokenizer, prompt), open_ended(tokenizer, prompt + rest)
    shared = len(alone)
    while alone[:shared] != whole[:shared]:
        shared -= 1
    return Continuation(whole[:shared], whole[shared:])


@torch.no_grad()
def score(network: Transformer, continuations: Sequence[Continuation]) -> list[Scored]:
    """All the texts are read as one tree, so whatever they share at the start is run once."""
    wanted: dict[tuple[int, ...], set[int]] = {}  # the tokens to score after each text
    for each in continuations:
        for place, text in enumerate(each.texts):
            wanted.setdefault(text, set()).update(each.ids[place : place + 1])
    finals = PrefixTree(network.config).final_vectors(network, [*wanted])
    chunks = (
        network.unembed(some).log_softmax(dim=-1).cpu() for some in finals.split(ROWS_AT_ONCE)
    )
    rows = (row for chunk in chunks for row in chunk)
    likeliest: dict[tuple[int, ...], int] = {}
    log_p: dict[tuple[tuple[int, ...], int], float] = {}
    for (text, tokens), row in zip(wanted.items(), rows, strict=True):
        likeliest[text] = int(row.argmax())
        log_p |= {(text, token): float(row[token]) for token in tokens}
    return [
        Scored(
            [log_p[each.before(place), token] for place, token in enumerate(each.ids)],
            [likeliest[text] for text in each.texts],
        )
        for each in continuations
    ]
