"""From a typed sum, such as `king - man + woman`, to its signed words."""

import re
from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

from transformer.analysis import call
from transformer.analysis.goal import tokens_of
from transformer.errors import InputError
from transformer.scene.scene import Scene
from transformer.text import quoted

MAX_WORDS = 5
SIGNS = ("+", "-", "−", "–")
# A word in quotation marks is matched whole, so that no sign is found inside it.
QUOTED_OR_SIGN = r'"[^"]+"|[+−–]|(?<!\w)-|-(?!\w)'
HYPHEN = r"(?<=\w)-(?=\w)"


class Word(NamedTuple):
    sign: str
    typed: str
    ids: list[int]


class TypedSum(NamedTuple):
    words: list[Word]
    notes: list[str]  # about how it was read


def sum_name(words: list[Word]) -> str:
    return call("word_sum", *(word.sign + ".".join(map(str, word.ids)) for word in words))


def _terms(typed: str, pattern: str) -> list[tuple[str, str]]:
    """Each sign that the pattern finds, with the text up to the next. The first may be unspoken."""
    terms, sign, start = [], "+", 0
    for match in re.finditer(pattern, typed):
        if match[0] in SIGNS:
            terms.append((sign, typed[start : match.start()].strip()))
            sign, start = "+" if match[0] == "+" else "-", match.end()
    terms.append((sign, typed[start:].strip()))
    return terms if terms[0][1] else terms[1:]


def _cancel_out(words: list[Word]) -> bool:
    shares = defaultdict[int, Fraction](Fraction)
    for word in words:
        for token in word.ids:
            shares[token] += Fraction(1 if word.sign == "+" else -1, len(word.ids))
    return not any(shares.values())


def read_sum(scene: Scene, typed: str) -> TypedSum:
    terms, notes = _terms(typed, QUOTED_OR_SIGN), []
    # Someone who sets one minus apart means the other hyphens as parts of words.
    if all(sign == "+" for sign, _ in terms):
        apart, terms = terms, _terms(typed, f"{QUOTED_OR_SIGN}|{HYPHEN}")
        if terms != apart:
            notes.append('A hyphen is read as a minus, except inside "quotation marks".')
    if terms and not terms[-1][1]:
        terms.pop()
        notes.append("No word follows the last sign yet.")
    if not any(word for _, word in terms) or len(terms) > MAX_WORDS:
        raise InputError(f"Type a word, or up to {MAX_WORDS} with + and - between them.")
    if not all(word for _, word in terms):
        raise InputError("Two signs follow one another. Put a word between them, or remove one.")
    tokenizer, size = scene.tokenizer, scene.config.vocab_size
    words = [Word(sign, word, tokens_of(word, tokenizer, size)) for sign, word in terms]
    if _cancel_out(words):
        raise InputError(
            "These words cancel out, so every number in their sum is 0. Such a vector points "
            "nowhere, and no token is nearer to it than another. Add a word."
        )
    notes += [
        f"{quoted(word.typed)} is {len(word.ids)} tokens, so the average of their vectors is used."
        for word in words
        if len(word.ids) > 1
    ]
    return TypedSum(words, notes)
