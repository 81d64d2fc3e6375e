"""One token per word."""

import re
import zlib
from collections.abc import Sequence

from transformer.errors import InputError
from transformer.text.tokenizer import Tokenizer

WORD = re.compile(r"<\w+>|\w+(?:'\w+)*|\S")
START, END, PAD = "<start>", "<end>", "<pad>"
COMMON_WORDS = """
. , ? ! I you he she it we they me him her us them my your his its our their this that these those
a an the some any no every all each both and or but because so if when while then than as of to in
on at by for from with about into over under after before up down out not very too also just only
now here there is are was were be been am have has had do does did will would can could should go
went come came see saw look like love want need know think say said tell ask give gave take make
made eat ate drink read write play run ran walk sit sat sleep open close find help work live learn
who what where why how one two three four five first last big small long short old new good bad
happy sad tired wide hot cold red blue green black white day night morning time year world house
home room door school street city river tree sun moon water food pizza bread book word name car
cat dog bird fish animal child boy girl man woman friend teacher mother father people hello yes
""".split()  # noqa: SIM905
OPEN_VOCABULARY = (PAD, START, END, *COMMON_WORDS)


class SpacedTokenizer(Tokenizer):
    """Its tokens are written with a space between them, which is no part of their labels."""

    vocabulary: tuple[str, ...]

    def piece(self, token: int) -> bytes:
        return f" {self.vocabulary[token]}".encode()

    def labels(self, ids: Sequence[int]) -> list[str]:
        return [label.removeprefix(" ") for label in super().labels(ids)]

    def join(self, ids: Sequence[int]) -> str:
        return super().join(ids).removeprefix(" ")


class WordTokenizer(SpacedTokenizer):
    method = "whole words"

    def __init__(self, vocabulary: Sequence[str], start: str, end: str) -> None:
        self.vocabulary = tuple(vocabulary)
        self.ids = {word: token for token, word in enumerate(vocabulary)}
        self.size = len(vocabulary)
        self.start_id, self.end_ids = self.ids[start], (self.ids[end],)
        self.pad_id = self.ids.get(PAD, self.ids[end])
        self.special_ids = frozenset({self.start_id, *self.end_ids, self.pad_id})

    def split(self, text: str) -> list[list[int]]:
        return [[self._id_of(word)] for word in WORD.findall(text)]

    def _id_of(self, word: str) -> int:
        for spelling in (word, word.lower()):
            if spelling in self.ids:
                return self.ids[spelling]
        raise InputError(self.why_unknown(word))

    def why_unknown(self, word: str) -> str:
        if self.size == len(OPEN_VOCABULARY):
            return f"This vocabulary holds {self.size} different words. Use a shorter text."
        known = ", ".join(f"“{each}”" for each in self.vocabulary)
        return f"This model does not know “{word[:40]}”. It has only {self.size} words: {known}."

    def as_typed(self, ids: Sequence[int]) -> str:
        return super().as_typed(ids).removeprefix(" ")


def vocabulary_for(text: str) -> tuple[str, ...]:
    """The common words, with the text's other words in the places of some that it does not use.

    An untrained row means nothing, so any row will do. The place comes from the word's spelling,
    so that a word keeps its vector from one text to the next.
    """
    vocabulary, words = list(OPEN_VOCABULARY), set(WORD.findall(text))
    taken = {
        token for token, word in enumerate(vocabulary) if word in words or word in (PAD, START, END)
    }
    for word in sorted(words - set(OPEN_VOCABULARY)):
        first = zlib.crc32(word.encode())
        places = ((first + step) % len(vocabulary) for step in range(len(vocabulary)))
        place = next((place for place in places if place not in taken), None)
        if place is None:
            break
        vocabulary[place] = word
        taken.add(place)
    return tuple(vocabulary)
