"""Formulas and links in a lesson's words, which format 2 added."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from transformer.views.components.formulas import mathml

# As in Pandoc, a formula has no space inside its dollars and no digit after: "$3 or $5" is text.
MARKUP = re.compile(
    r"""(?P<dollar>\\\$)
    | \$(?P<tex>[^\s$](?:[^$]*[^\s$\\])?)\$(?!\d)
    | \[(?P<label>[^\[\]]+)\]\((?P<url>https?://(?:[^\s()]|\([^\s()]*\))+)\)
    | (?P<bare>https?://(?:[^\s()<>“”]|\([^\s()]*\))*[^\s(<>.,:;?!“”)](?:\([^\s()]*\))?)""",
    re.VERBOSE,
)


class Formula(NamedTuple):
    text: str
    mathml: list[Any]


class Link(NamedTuple):
    text: str
    url: str


def split(text: str) -> Iterator[str | Formula | Link]:
    at = 0
    for match in MARKUP.finditer(text):
        yield text[at : match.start()]
        at = match.end()
        if match["tex"]:
            yield Formula(match["tex"], mathml(match["tex"]))
        elif url := match["url"] or match["bare"]:
            yield Link(match["label"] or url, url)
        else:
            yield "$"
    yield text[at:]
