"""Lessons of formats 1 and 2, turned into format 3 as they are read.

No other module knows of the older formats. These are the ways in which they differ:

- They point at a picture by how its title begins. See titles.py.
- Three pages start at their most detailed, and an empty `draft` or `examples` means something else.
- With no right word, a gradient is that of the model's second guess.
- An address in `explain` may name a pass by its number.
- Format 1 has no formulas or links, so what looks like one is plain text.

On the Train page, their `run` and `snapshot` choose the run that is watched. That needs no change,
as Train still falls back on those two when a step gives no `watched` or `watched_step`.

Neither the file nor a word of its prose is changed: a class's answers are filed under those words.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from transformer.analysis.address import Cell, call, parse
from transformer.datafiles.entries import Entry
from transformer.errors import InputError
from transformer.lessons.lesson import FORMAT
from transformer.lessons.markup import MARKUP
from transformer.lessons.migrations.titles import ids_for_title
from transformer.lessons.syntax import ENDS, blocks_of, page_name, setting_value
from transformer.views.train.choices import TrainChoices

OLDER_FORMATS = ("1", "2")
FIRST_DEFAULTS = {
    "overview": {"detail": "1"},
    "attention": {"attention_step": "all"},
    "investigate": {"alone": "1"},
}
FIRST_DESIGN = "stacks:decoder"  # what Build's form held at first, whichever model was built
GRADIENT = re.compile(r"\bgrad(_norm)?\(")
PROSE = ("say", "ask", "try", "right", "wrong", "question", "answer")

TitleOfModel = Callable[[str], str]


def upgraded_entries(entries: list[Entry], title_of: TitleOfModel) -> list[Entry]:
    """A file's entries in today's format. Each keeps its line, so faults name the right one."""
    version = entries[0]
    if version.value not in OLDER_FORMATS:
        return entries
    head, *blocks = blocks_of(entries)
    upgraded = [version._replace(value=FORMAT)]
    prose = (entry.value for entry in entries if entry.key in PROSE)
    if version.value == "1" and any(map(MARKUP.search, prose)):
        upgraded.append(Entry("markup", "no", version.line))
    # Only a first step can use an `explain` from above it, and that step is given its own.
    upgraded += [entry for entry in head[1:] if entry.key != "explain"]
    in_force = _values_in(head)
    for block in blocks:
        if block[0].key == "question":
            upgraded += block
            continue
        given = _values_in(block)
        ended = ENDS["page"] if "page" in given else ()
        in_force = {key: value for key, value in in_force.items() if key not in ended} | given
        upgraded += _upgraded_step(block, in_force, title_of)
        in_force.pop("explain", None)  # it lasts for one step
    return upgraded


def _values_in(block: list[Entry]) -> dict[str, str]:
    values = {}
    for entry in block:
        with suppress(InputError):  # the reader reports the fault, with its line
            values[entry.key] = setting_value(entry.value)
    return values


def _upgraded_step(
    block: list[Entry], in_force: Mapping[str, str], title_of: TitleOfModel
) -> list[Entry]:
    page = page_name(in_force.get("page", ""))
    changes = _changed_settings(page, in_force)
    upgraded = []
    for entry in block:
        if entry.key in ("point", "spotlight") and entry.value:
            entry = entry._replace(value=ids_for_title(entry.value, page, in_force, title_of))
        elif entry.key in changes:
            entry = entry._replace(value=changes.pop(entry.key))
        upgraded.append(entry)
    title, *rest = upgraded
    return [title, *(Entry(key, value, title.line) for key, value in changes.items()), *rest]


def upgraded_draft(draft: Any, title_of: TitleOfModel) -> Any:
    """The editor's draft, as a browser sent it. Those of earlier releases name no format."""
    if "format" in draft:
        return draft

    def upgraded(step: Any) -> Any:
        page, settings, point = step["page"], step["settings"], step["point"]
        return step | {
            "settings": settings | _changed_settings(page, settings),
            "point": ids_for_title(point, page, settings, title_of) if point else "",
        }

    return draft | {"format": FORMAT, "steps": [*map(upgraded, draft["steps"])]}


def _changed_settings(page: str, settings: Mapping[str, str]) -> dict[str, str]:
    """What a step must say today, to show what these settings used to show."""
    defaults = FIRST_DEFAULTS.get(page, {})
    changes = {name: value for name, value in defaults.items() if name not in settings}
    has_gradient = page == "backprop" or any(map(GRADIENT.search, map(str, settings.values())))
    if has_gradient and not settings.get("right_word"):
        changes["runner_up"] = "1"
    if settings.get("examples") == "":
        changes["examples"] = TrainChoices.examples
    shows_design = page == "build" and settings.get("view") != "break"
    if shows_design and settings.get("recipe") and not settings.get("draft"):
        changes["draft"] = FIRST_DESIGN
    if address := settings.get("explain"):
        changes["explain"] = _todays_address(address, page, settings.get("view", ""))
    return changes


def _todays_address(address: str, page: str, view: str) -> str:
    """`2:NAME` was a name in a page's third pass, and a bare name was in its first."""
    address, number = address.replace(" ", ""), 0
    if numbered := re.fullmatch(r"([1-9]):(.*)", address):
        number, address = int(numbered[1]), numbered[2]
    with suppress(InputError):  # the reader reports the fault, with its line
        cell = Cell.parse(address)
        return str(cell._replace(name=_name_in_pass(cell.name, number, page, view)))
    return address


def _name_in_pass(name: str, number: int, page: str, view: str) -> str:
    function = parse(name).function
    if page == "generate" and function not in ("generated", "weight"):
        return call("generated", name)
    if (page, view) == ("translate", "batch") and function not in ("batch", "weight"):
        return call("batch", number, name)
    if page == "build":  # its passes: broken, unbroken, and those two with the words reversed
        name = call("reversed", name) if number > 1 else name
        return call("unbroken", name) if number % 2 else name
    return name
