"""What each head does, found by measuring it."""

import random
import re
from collections.abc import Collection, Iterator
from itertools import compress
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.model import Config
from transformer.text import Tokenizer
from transformer.text.own import RunningTotals
from transformer.trace import Inputs, Trace

PROBE_LENGTH = 50
MAX_ROWS = 128  # of a long text, the last rows are enough to tell a head's type

HeadScores = dict[str, Tensor]  # head type -> [layer, head]


class HeadType(NamedTuple):
    title: str
    threshold: float  # a head that scores this much gets the label
    meaning: str


HEAD_TYPES = {
    "previous": HeadType(
        "previous token", 0.5, "Each token reads the one before it, even in a random text."
    ),
    "duplicate": HeadType(
        "duplicate", 0.5, "When random tokens are repeated, each reads its own earlier copy."
    ),
    "induction": HeadType(
        "induction",
        0.7,
        "When random tokens are repeated, each reads the token that followed it last time, which "
        "helps the model to copy.",
    ),
    "sink": HeadType(
        "first-token sink",
        0.5,
        "On this text the head rests on the first token, as heads do when they have nothing to "
        "look for.",
    ),
    "broad": HeadType(
        "broad",
        0.85,
        "On this text the head spreads its attention widely. Perfectly even attention scores 1.",
    ),
    # Only a model that writes a sum's running totals has these two.
    "next-digit": HeadType(
        "next digit",
        0.4,
        "While the model writes its working, the head reads the digit that is to be added next.",
    ),
    "last-total": HeadType(
        "last total",
        0.4,
        "While the model writes its working, the head reads the total that it has just written, "
        "which is the very token that it stands on.",
    ),
}


def probe_inputs(config: Config, tokenizer: Tokenizer) -> Inputs:
    """An opening token, then random tokens twice. With no meaning to go on, only habits show."""
    chance = random.Random(0)
    vocabulary = tokenizer.ordinary(range(min(config.vocab_size, tokenizer.size)))
    tokens = chance.sample(
        vocabulary, min(PROBE_LENGTH, (config.context - 1) // 2, len(vocabulary))
    )
    known = [
        token for token in (*tokenizer.encode(""), *tokenizer.end_ids) if token < config.vocab_size
    ]
    ids = (known[0] if known else vocabulary[0], *tokens, *tokens)
    return Inputs(ids, ids if config.has_cross_attention else ())


def patterns(trace: Trace, stack: str, kind: str) -> Iterator[Tensor]:
    """Each layer's attention weights in turn. A long text's are too large to hold at once."""
    return (trace[entry.name] for entry in trace.select(stack=stack, sublayer=kind, step="pattern"))


def probe_scores(probe: Trace, stack: str) -> HeadScores:
    period = len(probe.ids) // 2

    def looking_back(distance: int, last: int) -> Tensor:
        diagonals = [p.diagonal(-distance, -2, -1) for p in patterns(probe, stack, "attn")]
        return torch.stack(diagonals)[..., -last:].mean(dim=-1)

    return {
        "previous": looking_back(1, 2 * period),
        "duplicate": looking_back(period, period),
        "induction": looking_back(period - 1, period),
    }


def _first_and_entropy(weights: Tensor) -> Tensor:
    return torch.stack([weights[..., 0], torch.special.entr(weights).sum(dim=-1)], dim=-1)


def working_scores(trace: Trace) -> HeadScores:
    """For a sum and its running totals, as in 3+9+4+1+0+7+7+2=326. Any other text has none."""
    if not isinstance(trace.vocabulary, RunningTotals):
        return {}
    # The end token has several characters, but nothing after it is matched.
    if not (found := re.match(r"(\d(?:\+\d)+=)(\d*)", trace.vocabulary.join(trace.ids))):
        return {}
    equals, digits = len(found[1]) - 1, len(found[1]) // 2
    done = torch.arange(min(len(found[2]) + 1, digits))  # how many totals each row has behind it
    rows, weights = equals + done, torch.stack([*patterns(trace, "decoder", "attn")])
    scores = {"next-digit": weights[:, :, rows, 2 * done].mean(dim=-1)}
    if len(rows) > 1:
        scores["last-total"] = weights[:, :, rows[1:], rows[1:]].mean(dim=-1)
    return scores


def text_scores(trace: Trace, stack: str, kind: str) -> HeadScores:
    def compute() -> HeadScores:
        choices = trace.visible(stack, "encoder" if kind == "cross" else stack).sum(dim=-1)
        # A row with only one key to read says nothing about the head.
        rows = (choices > 1).nonzero()[-MAX_ROWS:, 0]
        names = [entry.name for entry in trace.select(stack=stack, sublayer=kind, step="pattern")]
        layers = [trace.per_query(name, "head types", _first_and_entropy) for name in names]
        sink, entropy = torch.stack(layers)[:, :, rows].unbind(dim=-1)
        broad = entropy / choices[rows].log()
        scores = {"sink": sink.mean(dim=-1), "broad": broad.mean(dim=-1), **working_scores(trace)}
        return {name: score.nan_to_num() for name, score in scores.items()}

    return trace.remember(("head types", stack, kind), compute)


def labels_of(scores: HeadScores) -> list[list[str]]:
    """The types that each head has earned, layer by layer in one list."""
    earned = [
        (score >= HEAD_TYPES[name].threshold).flatten().tolist() for name, score in scores.items()
    ]
    return [list(compress(scores, head)) for head in zip(*earned, strict=True)]


def strongest_link(pattern: Tensor, idle_keys: Collection[int] = (0,)) -> tuple[int, int]:
    """The (query, key) most worth pointing at: strong, far-reaching, and not to an idle key."""
    queries, keys = (torch.arange(size) for size in pattern.shape)
    reach = ((queries[:, None] - keys).abs() + 1.5).log()
    interest = pattern.nan_to_num() * reach
    interest[:, list(idle_keys)] *= 0.01
    query, key = divmod(int(interest.argmax()), len(keys))
    return query, key
