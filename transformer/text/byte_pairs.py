"""Byte-pair encoding: start from bytes, and keep joining the pair that was learned earliest."""

from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate, pairwise

import regex
import tiktoken

from transformer.text.labels import label_pieces
from transformer.text.tokenizer import BuildStep, Tokenizer, Word

END_OF_TEXT = "<|endoftext|>"
# GPT-2's idea of a word: a contraction, or a run of letters, digits or signs with one space before.
WORD_PATTERN = r"'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"

# Vocabulary files spell each byte as one printable character, so that they can be plain text.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_OTHERS = [byte for byte in range(256) if byte not in _PRINTABLE]
BYTE_OF_CHARACTER = {chr(byte): byte for byte in _PRINTABLE} | {
    chr(256 + place): byte for place, byte in enumerate(_OTHERS)
}

MergeRank = Callable[[bytes, bytes], int | None]


def unspell(spelled: str) -> bytes:
    return bytes(BYTE_OF_CHARACTER[character] for character in spelled)


def merges(pieces: list[bytes], rank_of: MergeRank) -> Iterator[tuple[list[bytes], int, int]]:
    """After each merge: the pieces, which of them is new, and the merge's rank."""
    while True:
        ranks = [(rank_of(left, right), at) for at, (left, right) in enumerate(pairwise(pieces))]
        known = [(rank, at) for rank, at in ranks if rank is not None]
        if not known:
            return
        rank, at = min(known)
        pieces = [*pieces[:at], pieces[at] + pieces[at + 1], *pieces[at + 2 :]]
        yield pieces, at, rank


def replay_merges(pieces: list[bytes], rank_of: MergeRank, first_note: str) -> list[BuildStep]:
    """Run the merges one at a time. Libraries give only the end result."""
    return [BuildStep(label_pieces(pieces), [], first_note)] + [
        BuildStep(label_pieces(merged), [at], f"merge number {rank + 1:,}")
        for merged, at, rank in merges(pieces, rank_of)
    ]


def single_bytes(text: bytes) -> list[bytes]:
    return [bytes([byte]) for byte in text]


class TiktokenBytePairs(Tokenizer):
    """A vocabulary whose ids are its merge order, run by tiktoken.

    It is built from the checkpoint's own vocab.json, because `tiktoken.get_encoding` downloads
    from a host that school networks often block.
    """

    method = "byte-pair encoding"

    def __init__(self, vocabulary: Mapping[str, int], pattern: str = WORD_PATTERN) -> None:
        self.pattern = pattern
        self.end_of_text = vocabulary[END_OF_TEXT]
        self.ranks = {
            unspell(text): rank for text, rank in vocabulary.items() if text != END_OF_TEXT
        }
        self.encoding = tiktoken.Encoding(
            "byte pairs",
            pat_str=pattern,
            mergeable_ranks=self.ranks,
            special_tokens={END_OF_TEXT: self.end_of_text},
        )
        self.size = len(vocabulary)
        self.special_ids = frozenset({self.end_of_text})

    def split(self, text: str) -> list[list[int]]:
        words = []
        for place, passage in enumerate(text.split(END_OF_TEXT)):
            if place:
                words.append([self.end_of_text])
            words += self._group(self.encoding.encode_ordinary(passage), passage)
        return words

    def _group(self, ids: list[int], passage: str) -> list[list[int]]:
        # tiktoken alone decides the ids. The pattern is run again only to find where words end.
        ends = set(accumulate(len(word.encode()) for word in regex.findall(self.pattern, passage)))
        token_ends = accumulate(len(self.piece(token)) for token in ids)
        words: list[list[int]] = [[]]
        for token, end in zip(ids, token_ends, strict=True):
            words[-1].append(token)
            if end in ends:
                words.append([])
        return [word for word in words if word]

    def piece(self, token: int) -> bytes:
        return self.encoding.decode_single_token_bytes(token)

    def build_steps(self, word: Word) -> list[BuildStep]:
        if word.ids == [self.end_of_text]:
            return [BuildStep([END_OF_TEXT], [], "A special token: it is matched whole.")]
        text = b"".join(map(self.piece, word.ids))
        return replay_merges(single_bytes(text), self._merge_rank, "one piece per byte")

    def _merge_rank(self, left: bytes, right: bytes) -> int | None:
        token = self.ranks.get(left + right)
        return None if token is None else token - 256  # the 256 single bytes come first
