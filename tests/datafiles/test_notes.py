"""Notes are read however they were saved, and every word of them ends up in some passage."""

import random
import unicodedata

import pytest

from transformer import InputError
from transformer.analysis import passages
from transformer.analysis.passages import split_notes
from transformer.datafiles.notes import MAX_NOTES_BYTES, read_notes

NOTES = "The café on Mill Lane opens at nine.\nIts crème brûlée costs €4."


def split(notes, max_words=100):
    return split_notes(notes, lambda text: len(text.split()) <= max_words)


@pytest.mark.parametrize(
    "raw",
    [
        NOTES.encode(),
        NOTES.encode("utf-8-sig"),
        NOTES.replace("\n", "\r\n").encode("utf-16"),
        NOTES.replace("\n", "\r").encode("cp1252"),
        unicodedata.normalize("NFD", f"\n{NOTES}\n\n").encode(),
    ],
)
def test_a_file_gives_the_same_notes_however_it_was_saved(raw):
    assert read_notes(raw, "notes.txt") == NOTES


@pytest.mark.parametrize(
    ("raw", "why"),
    [
        (b"%PDF-1.7 and so on", "not a plain text file"),
        (b" \n", "is empty"),
        (b"a" * (MAX_NOTES_BYTES + 1), "200,001 bytes, and notes may have at most 200 kB"),
    ],
    ids=["document", "empty", "too large"],
)
def test_what_cannot_be_notes_is_refused_by_name(raw, why):
    with pytest.raises(InputError, match=f"mine.txt.*{why}"):
        read_notes(raw, "mine.txt")


@pytest.mark.parametrize(
    ("notes", "expected"),
    [
        ("One. Two!\nThree?  One.", ["One.", "Two!", "Three?"]),
        ("Dr. Okafor met J. Smith. It cost 3.50.", ["Dr. Okafor met J. Smith.", "It cost 3.50."]),
        ("“Why?” she asked. “Because.” He left.", ["“Why?” she asked.", "“Because.”", "He left."]),
        ("buy milk\ncall the dentist\n-----", ["buy milk", "call the dentist"]),
        ("1. Open it.\n2. Shut it.", ["1. Open it.", "2. Shut it."]),
        ("東京は大きい。京都は古い。", ["東京は大きい。", "京都は古い。"]),
        (
            "# The bridge\nIt was opened, after eleven years of work, by\nInes Okafor. It is long.",
            [
                "# The bridge",
                "It was opened, after eleven years of work, by Ines Okafor.",
                "It is long.",
            ],
        ),
        (
            "The first line is long enough to seem wrapped.\nthe second begins in lower case.",
            ["The first line is long enough to seem wrapped.", "the second begins in lower case."],
        ),
    ],
)
def test_a_passage_is_a_sentence(notes, expected):
    assert split(notes) == expected


@pytest.mark.parametrize("seed", range(20))
def test_no_word_is_lost_and_every_passage_fits(seed, monkeypatch):
    monkeypatch.setattr(passages, "MAX_PASSAGES", 10)
    chance = random.Random(seed)
    words = [f"w{number}" for number in range(chance.randrange(1, 400))]
    gaps = [" "] * 12 + [". ", "\n", "\n\n", "! ", "\t", ".\n- "]
    found = split("".join(word + chance.choice(gaps) for word in words), max_words=9)
    assert all(len(passage.split()) <= 9 for passage in found)
    assert [word.strip(".!") for each in found for word in each.split() if "w" in word] == words


def test_a_text_with_no_spaces_is_cut_too():
    text = "".join(map(str, range(1000)))
    found = split(text)
    assert "".join(found) == text and max(map(len, found)) <= passages.MAX_PASSAGE_CHARACTERS
