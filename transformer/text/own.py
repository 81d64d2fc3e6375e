"""The tokenizers of models trained here. Each is just a kind and a list, so it can be saved."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from transformer.errors import InputError, did_you_mean
from transformer.text.byte_pairs import (
    BYTE_OF_CHARACTER,
    END_OF_TEXT,
    WORD_PATTERN,
    TiktokenBytePairs,
)
from transformer.text.labels import quoted
from transformer.text.tokenizer import Tokenizer
from transformer.text.whole_words import END, START, SpacedTokenizer, WordTokenizer

# GPT-2's pattern cuts a word at every combining mark, which shreds Hindi, Thai and many more.
ANY_SCRIPT_PATTERN = (
    r"'(?:[sdmt]|ll|ve|re)| ?[\p{L}\p{M}]+| ?\p{N}+| ?[^\s\p{L}\p{M}\p{N}]+|\s+(?!\S)|\s+"
)


class OwnTokenizer(Tokenizer):
    kind: str
    vocabulary: tuple[str, ...]

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.vocabulary, self.size = tuple(vocabulary), len(vocabulary)
        self.ids = {symbol: token for token, symbol in enumerate(vocabulary)}

    def encode_at_length(self, text: str) -> list[int]:
        """A faster `encode` for a long text, which does not work out where each word ends."""
        return self.encode(text)


class Characters(OwnTokenizer):
    kind, method = "characters", "one token per character"

    def split(self, text: str) -> list[list[int]]:
        return [[token] for token in self.encode_at_length(text)]

    def encode_at_length(self, text: str) -> list[int]:
        try:
            return [self.ids[symbol] for symbol in self.symbols(text)]
        except KeyError as error:
            raise InputError(self.why_unknown(quoted(error.args[0][:40]))) from None

    def symbols(self, text: str) -> Sequence[str]:
        return text

    def why_unknown(self, symbol: str) -> str:
        return f"This model never met {symbol} in its training text. Leave it out."

    def piece(self, token: int) -> bytes:
        return self.vocabulary[token].encode()


class Sums(Characters):
    kind = "sums"

    def symbols(self, text: str) -> Sequence[str]:
        # The model has only ever seen three digits a side, so 5 + 17 = is read as 005+017=.
        return re.sub(r"\d+(?=[+=])", lambda number: number[0].zfill(3), "".join(text.split()))

    def why_unknown(self, symbol: str) -> str:
        return f"This model reads sums such as 123+456=, and does not know {symbol}."


class RunningTotals(Characters):
    """For sums of single digits, after which the model writes its working and an end token."""

    kind, DIGITS = "running-totals", 8

    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__(vocabulary)
        self.end_ids = (self.ids[END],)
        self.special_ids = frozenset(self.end_ids)

    def symbols(self, text: str) -> Sequence[str]:
        # Its short sums were all filled up with zeros, so 3 + 9 = is read as 3+9+0+0+0+0+0+0=.
        def filled(found: re.Match[str]) -> str:
            return found[0] + "+0" * (self.DIGITS - 1 - found[0].count("+"))

        text = re.sub(r"^\d(\+\d)*(?==)", filled, "".join(text.split()))
        return re.findall(f"{END}|.", text)

    def why_unknown(self, symbol: str) -> str:
        return f"This model reads sums such as 3+9+4+1+0+7+7+2=, and does not know {symbol}."


class Numbers(SpacedTokenizer, Characters):
    kind, method = "numbers", "one token per number"

    def symbols(self, text: str) -> Sequence[str]:
        return [number.lstrip("0") or "0" for number in text.replace(",", " ").split()]

    def why_unknown(self, symbol: str) -> str:
        return (
            f"This model reads whole numbers from 0 to {self.size - 1}, such as 3 14 15, and does "
            f"not know {symbol}."
        )


class LearnedPieces(TiktokenBytePairs, OwnTokenizer):
    kind, word_pattern = "byte-pairs", ANY_SCRIPT_PATTERN

    def __init__(self, vocabulary: Sequence[str]) -> None:
        OwnTokenizer.__init__(self, vocabulary)
        if set(vocabulary[:256]) != BYTE_OF_CHARACTER.keys():
            raise ValueError("the single bytes must come first")
        TiktokenBytePairs.__init__(self, self.ids, self.word_pattern)

    def encode_at_length(self, text: str) -> list[int]:
        return self.encoding.encode(text, allowed_special={END_OF_TEXT})


class BorrowedPieces(LearnedPieces):
    kind, word_pattern = "gpt2-byte-pairs", WORD_PATTERN


class SentencePieces(LearnedPieces):
    """For translation: each sentence closes with the end token, which also starts and pads it."""

    kind = "sentence-byte-pairs"

    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__(vocabulary)
        self.start_id = self.pad_id = self.end_of_text
        self.end_ids = (self.end_of_text,)

    def split(self, text: str) -> list[list[int]]:
        return [*super().split(unicodedata.normalize("NFC", text)), [self.end_of_text]]

    def encode_at_length(self, text: str) -> list[int]:
        return [*super().encode_at_length(text), self.end_of_text]


class SentenceWords(WordTokenizer, OwnTokenizer):
    """For the built-in grammar, which has no punctuation."""

    kind = "sentence-words"

    def __init__(self, vocabulary: Sequence[str]) -> None:
        WordTokenizer.__init__(self, vocabulary, START, END)

    def split(self, text: str) -> list[list[int]]:
        return [*super().split(re.sub(r"[.,!?]", " ", text)), list(self.end_ids)]

    def why_unknown(self, word: str) -> str:
        close = did_you_mean(word.lower(), self.vocabulary)
        return f"This model knows {self.size} words, and “{word[:40]}” is not one of them.{close}"


KINDS: dict[str, type[OwnTokenizer]] = {
    each.kind: each
    for each in (
        *(Characters, Sums, RunningTotals, Numbers),
        *(LearnedPieces, BorrowedPieces, SentencePieces, SentenceWords),
    )
}


def describe(tokenizer: OwnTokenizer) -> dict[str, Any]:
    return {"kind": tokenizer.kind, "vocabulary": list(tokenizer.vocabulary)}


def rebuild(described: Any) -> OwnTokenizer:
    try:
        vocabulary = described["vocabulary"]
        "".join(vocabulary).encode()
        if not all(vocabulary) or len(set(vocabulary)) < len(vocabulary):
            raise ValueError("a token is empty or listed twice")
        return KINDS[described["kind"]](vocabulary)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"The saved tokenizer is damaged ({error}).") from None
