"""Formulas and links in a lesson's words, which format 2 added."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from transformer.errors import InputError

# As in Pandoc, a formula has no space inside its dollars and no digit after: "$3 or $5" is text.
MARKUP = re.compile(
    r"""(?P<dollar>\\\$)
    | \$(?P<tex>[^\s$](?:[^$]*[^\s$\\])?)\$(?!\d)
    | \[(?P<label>[^\[\]]+)\]\((?P<url>https?://(?:[^\s()]|\([^\s()]*\))+)\)
    | (?P<bare>https?://(?:[^\s()<>“”]|\([^\s()]*\))*[^\s(<>.,:;?!“”)](?:\([^\s()]*\))?)""",
    re.VERBOSE,
)
LONGEST_FORMULA = 500
# Of MathML's attributes, only those that lay a formula out: none that links or styles.
LAYOUT = {"mathvariant", "stretchy", "fence", "form", "accent", "width", "linethickness"}
LAYOUT |= {"columnalign", "displaystyle", "lspace", "rspace", "minsize", "maxsize"}


class Formula(NamedTuple):
    text: str
    mathml: list[Any]  # [tag, attributes, *children], so that it is built and never parsed


class Link(NamedTuple):
    text: str
    url: str


def _tree(element: Element) -> list[Any]:
    text = html.unescape(element.text or "")
    if element.tag == "mi" and text.startswith("\\"):
        raise InputError(f"{text[:30]} is not a command that a formula can use.")
    attributes = {name: value for name, value in element.attrib.items() if name in LAYOUT}
    return [element.tag, attributes, *([text] if text else []), *map(_tree, element)]


def typeset(tex: str) -> Formula:
    if len(tex) > LONGEST_FORMULA:
        raise InputError(f"A formula has at most {LONGEST_FORMULA} characters.")
    bare = re.sub(r"\\.", "", tex)
    if bare.count("{") != bare.count("}"):
        raise InputError(f"In the formula ${tex[:60]}$, a {{ or }} has no partner.")
    if re.search(r"\\(def|(re)?newcommand|newenvironment|let|DeclareMathOperator)\b", tex):
        raise InputError("A formula cannot define commands of its own.")
    try:
        element = convert_to_element(tex)
    except Exception:  # its errors have no common base, and no words
        raise InputError(f"The formula ${tex[:60]}$ is not complete LaTeX.") from None
    return Formula(tex, _tree(element))


def split(text: str) -> Iterator[str | Formula | Link]:
    at = 0
    for match in MARKUP.finditer(text):
        yield text[at : match.start()]
        at = match.end()
        if match["tex"]:
            yield typeset(match["tex"])
        elif url := match["url"] or match["bare"]:
            yield Link(match["label"] or url, url)
        else:
            yield "$"
    yield text[at:]
