"""The tokens that lie nearest to the chosen one, and which token is worth choosing at first."""

import re
from typing import NamedTuple

from torch.nn.functional import normalize

from transformer.scene.choices import PageChoices
from transformer.scene.scene import Scene, top
from transformer.scene.selection import Suggestion
from transformer.text import counted, quoted, visible
from transformer.views.components import Views, tables

NEIGHBOURS = 14
CANDIDATES = 400  # enough to see past all of GPT-2's under-trained tokens
# Above this, two tokens count as having the same vector. In GPT-2, weekdays reach 0.92, and
# under-trained tokens reach 0.99.
SAME_VECTOR_COSINE = 0.95
COMMON_SHARE = 1 / 3  # tokenizers number their tokens roughly from common to rare


class Neighbours(NamedTuple):
    name: str  # of the quantity that holds the cosines
    tokens: list[int]  # the nearest first
    left_out: int  # how many under-trained tokens lie among these

    def cosine(self, scene: Scene, rank: int) -> float:
        return float(scene.numbers[self.name].read(scene.token)[self.tokens[rank]])


def _telling_token(scene: Scene, stack: str) -> int:
    """A common word, as a rare one has learned too little. A name is best, or else a long word."""
    typed = re.findall(r"\w\w+", scene.choices.text)
    names = {word.lower() for word in typed[1:] if word.istitle()}
    words = {word.lower() for word in typed}
    labels, ids = scene.trace.labels_of(stack), scene.trace.ids_of(stack)

    def promise(position: int) -> tuple[int, ...]:
        word = labels[position].strip().lower()
        is_common = ids[position] < COMMON_SHARE * scene.vocabulary.size and len(word) > 2
        return word.isalpha(), word in words, is_common, word in names, len(word), position

    return max(range(len(ids)), key=promise)


def suggest(scene: Scene, choices: PageChoices) -> Suggestion:
    # A lesson's step that names no token is written for the last.
    if scene.choices.lesson or scene.choices.editing:
        return Suggestion()
    return Suggestion({stack: _telling_token(scene, stack) for stack in scene.config.stacks})


def _under_trained(scene: Scene, tokens: list[int]) -> list[bool]:
    """Tokens that training hardly saw all end up with almost the same vector."""
    table = scene.numbers[f"weight({scene.config.token_table_of(scene.stack)}.weight)"]
    directions = normalize(table.values[tokens], dim=-1)
    return ((directions @ directions.T > SAME_VECTOR_COSINE).sum(dim=-1) > 2).tolist()


def nearest(scene: Scene) -> Neighbours:
    name = f"neighbours({scene.stack}.embed.token)"
    own = scene.trace.ids_of(scene.stack)[scene.token]
    cosines = scene.numbers[name].read(scene.token)[: scene.vocabulary.size]
    ranked = [token for token in top(cosines, CANDIDATES) if token != own]
    plain = Neighbours(name, ranked[:NEIGHBOURS], 0)
    # With few tokens or few dimensions, vectors are alike by chance.
    is_large = len(cosines) > CANDIDATES and not scene.loaded.source.is_seeded
    if not is_large or not any(_under_trained(scene, plain.tokens)):
        return plain
    ranks = [rank for rank, is_junk in enumerate(_under_trained(scene, ranked)) if not is_junk]
    if not (ranks := ranks[:NEIGHBOURS]):
        return plain
    return Neighbours(name, [ranked[rank] for rank in ranks], ranks[-1] + 1 - len(ranks))


def _exact_name(scene: Scene) -> str:
    """The chosen token with the dot for its space, as its twin without one may be in the list."""
    return f"“{visible(scene.labels[scene.token])}”"


def _note(scene: Scene, near: Neighbours) -> str:
    """The reason for what would look like a fault in the list, if there is any."""
    if near.left_out:
        return (
            f"The list skips {counted(near.left_out, 'token')} with almost identical vectors, "
            "the sign of tokens that training hardly saw."
        )
    if scene.token_name in (quoted(scene.vocabulary.label(token)) for token in near.tokens):
        return "A word with a space (·) before it and the same word without are different tokens."
    return ""


def table(scene: Scene, near: Neighbours, with_ids: bool = True) -> Views:
    rows = [
        tables.row(
            tables.token(scene.vocabulary.label(token)),
            *([str(token)] if with_ids else []),
            tables.traced(scene.numbers, near.name, scene.token, token, full=1),
        )
        for token in near.tokens
    ]
    size = min(scene.vocabulary.size, scene.config.vocab_size)
    title = f"Nearest to {_exact_name(scene)} among all {size:,} tokens"
    headers = ["token", *(["id"] if with_ids else []), "cosine similarity"]
    note = _note(scene, near)
    yield tables.table("neighbours", title, headers, rows, 475 if note else 525)
    if note:
        yield tables.note(note)
