"""Readable names for tokens, even those that hold only part of a character."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

VISIBLE_MARKS = {" ": "·", "\n": "↵", "\t": "⇥", "\r": "‹CR›"}


class Name(str):
    """A label that is no piece of a text, such as a patch's or a class's. Its spaces stay plain."""


def label_pieces(pieces: Sequence[bytes]) -> list[str]:
    """Label each piece with its text. A character split three ways shows as `東‹1/3›` and so on."""
    if all(map(bytes.isascii, pieces)):  # no character is split
        return [piece.decode() for piece in pieces]
    ends = list(accumulate(map(len, pieces)))
    labels = [""] * len(pieces)
    offset = 0
    for character in b"".join(pieces).decode(errors="surrogateescape"):
        raw = character.encode(errors="surrogateescape")
        first, last = bisect_right(ends, offset), bisect_right(ends, offset + len(raw) - 1)
        if unicodedata.category(character) == "Cs":  # a byte that belongs to no character
            labels[first] += f"‹{raw[0]:02X}›"
        elif first == last:
            labels[first] += character
        else:
            for part, piece in enumerate(range(first, last + 1), start=1):
                labels[piece] += f"{character}‹{part}/{last - first + 1}›"
        offset += len(raw)
    return labels


def has_stray_bytes(label: str) -> bool:
    """Whether a label holds bytes that make up no whole character."""
    return bool(re.search("‹[89A-F][0-9A-F]›", label))


def visible(label: str) -> str:
    """The label with a mark for every character that would otherwise be invisible."""
    if isinstance(label, Name):
        return label
    if label.isascii() and label.isprintable():
        return label.replace(" ", VISIBLE_MARKS[" "])

    def shown(character: str) -> str:
        if character in VISIBLE_MARKS:
            return VISIBLE_MARKS[character]
        is_invisible = unicodedata.category(character) in ("Cc", "Cf", "Zs", "Zl", "Zp")
        return f"‹U+{ord(character):04X}›" if is_invisible else character

    return "".join(map(shown, label))


def quoted(label: str) -> str:
    """The label as it reads best inside a sentence."""
    return f"“{label if isinstance(label, Name) else visible(label.strip(' ') or label)}”"


def noun_for(count: int, noun: str) -> str:
    return noun if count == 1 else f"{noun}s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun_for(count, noun)}"
