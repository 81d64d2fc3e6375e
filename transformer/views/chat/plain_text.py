"""A reply as ordinary text, in pieces that still know their tokens."""

import codecs
from collections.abc import Sequence
from typing import NamedTuple

import regex  # unlike re, it knows which code points make up one character on screen


class Piece(NamedTuple):
    text: str
    tokens: range


def plain_pieces(token_bytes: Sequence[bytes]) -> list[Piece]:
    """The text, cut between tokens wherever that leaves every character and emoji whole.

    A last character whose bytes have not all been written is left out.
    """
    decoder, text = codecs.getincrementaldecoder("utf-8")("replace"), ""
    cuts: dict[int, int] = {}  # for each place between tokens in the text, the tokens before it
    for count, each in enumerate(token_bytes, start=1):
        text += decoder.decode(each)
        if not decoder.getstate()[0]:  # no character is half read
            cuts.setdefault(len(text), count)
    cuts.setdefault(len(text), len(token_bytes))
    pieces, start, first = [], 0, 0
    for character in regex.finditer(r"\X", text):
        if (end := character.end()) in cuts:
            pieces.append(Piece(text[start:end], range(first, cuts[end])))
            start, first = end, cuts[end]
    return pieces
