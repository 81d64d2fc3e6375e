"""Cut notes into the passages among which a search chooses. As a rule, each is one sentence."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator

from transformer.analysis.neurons import ABBREVIATION, SENTENCE_END

MAX_PASSAGES = 4000  # with more sentences than this, neighbours share a passage
MAX_PASSAGE_CHARACTERS = 500
WRAPPED_LINE = 40  # characters: an editor that wraps a paragraph breaks no shorter line
LIST_ITEM = re.compile(r"(?:[-*•#>|]|\d+[.)]\s)")
ENDS_A_SENTENCE = re.compile(r"[.!?。！？][”\"’')]*$")
# The full stop of an initial, or of an item's number, ends no sentence.
INITIAL_OR_NUMBER = re.compile(r"(?:\b[A-Z]|^\d+)\.$")


def _unwrapped(paragraph: str) -> list[str]:
    """Its lines, but for line breaks that fall in the middle of a sentence of prose."""
    lines = [" ".join(line.split()) for line in paragraph.split("\n") if line.strip()]
    joined = [[line] for line in lines[:1]]
    is_prose = any(ENDS_A_SENTENCE.search(line) for line in lines)
    for line in lines[1:]:
        before = joined[-1][-1]
        is_wrapped = len(before) >= WRAPPED_LINE and not before.startswith(("#", "|"))
        if is_prose and is_wrapped and not LIST_ITEM.match(line):
            joined[-1].append(line)
        else:
            joined.append([line])
    return [" ".join(parts) for parts in joined]


def _sentences(line: str) -> Iterator[str]:
    start = 0
    for gap in SENTENCE_END.finditer(line):
        ending = line[max(start, gap.start() - 8) : gap.start()]
        is_quotation = ending.endswith(tuple("”\"’')")) and line[gap.end() :][:1].islower()
        if not (is_quotation or ABBREVIATION.search(ending) or INITIAL_OR_NUMBER.search(ending)):
            yield line[start : gap.start()]
            start = gap.end()
    yield line[start:]


def _in_parts(text: str, fits: Callable[[str], bool]) -> list[str]:
    """Halve a text, at a space if it has one near the middle, until every part fits."""
    if len(text) == 1 or (len(text) <= MAX_PASSAGE_CHARACTERS and fits(text)):
        return [text]
    middle = len(text) // 2
    space = text.rfind(" ", middle // 2 + 1, middle + 1)
    cut = middle if space < 0 else space
    return [*_in_parts(text[:cut].strip(), fits), *_in_parts(text[cut:].strip(), fits)]


def split_notes(notes: str, fits: Callable[[str], bool]) -> list[str]:
    """Every word of the notes is in some passage, and no passage comes twice.

    `fits` says whether a text is short enough for the model that will read it.
    """
    paragraphs = re.split(r"\n\s*\n", unicodedata.normalize("NFC", notes))
    lines = (line for paragraph in paragraphs for line in _unwrapped(paragraph))
    found = dict.fromkeys(sentence for line in lines for sentence in _sentences(line))
    # A rule such as "-----" has nothing to search for.
    sentences = [sentence for sentence in found if any(map(str.isalnum, sentence))]
    together = max(math.ceil(len(sentences) / MAX_PASSAGES), 1)
    groups = (" ".join(sentences[at : at + together]) for at in range(0, len(sentences), together))
    return list(dict.fromkeys(part for group in groups for part in _in_parts(group, fits)))
