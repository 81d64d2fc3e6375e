"""Descriptions of controls, for assets/js/controls.js. Each one sets a choice, by its name.

Streamlit's own sliders report only on release, and its labels are read as Markdown.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from transformer.scene.choices import Choices
from transformer.scene.settings import Settings
from transformer.views.components.description import Description, describe


def choose(**changes: object) -> Description:
    """The event that changes some choices."""
    return {"set": changes}


def act(action: str, value: object = None) -> Description:
    return {"action": action, "value": value}


def go_to(page: str, **changes: object) -> Description:
    return choose(**{"view": "", "explain": "", **changes}) | act("go", page)


def slider(
    label: str,
    name: str,
    value: float,
    maximum: float | None = None,
    *,
    minimum: float | None = None,
    step: float = 1,
    off: float | None = None,
    stops: Sequence[float] | None = None,
    of: type[Settings] = Choices,
) -> Description:
    """`off` is the value that reads "off". With `stops`, it moves among those values alone.

    `of` is the class that declares the choice, and so its range.
    """
    low, high = of.range_of(name)
    limits = {
        "min": low if minimum is None else minimum,
        "max": high if maximum is None else maximum,
    }
    details = {"step": step, "off": off, "stops": stops and sorted({*stops, value})}
    return _control("slider", label, name, value, **limits, **details)


def segments(label: str, name: str, value: str, options: Mapping[str, str]) -> Description:
    return _control("segments", label, name, value, options=list(options.items()))


def select(
    label: str, name: str, value: object, options: Mapping[Any, str] | Iterable[object]
) -> Description:
    """Options that come with no titles are their own."""
    titles = options if isinstance(options, Mapping) else {each: str(each) for each in options}
    return _control("select", label, name, str(value), options=list(titles.items()))


def toggle(label: str, name: str, value: bool) -> Description:
    return _control("toggle", label, name, value)


def number(
    label: str,
    name: str,
    value: int,
    limits: tuple[float, float] | None = None,
    of: type[Settings] = Choices,
) -> Description:
    minimum, maximum = limits or of.range_of(name)
    return _control("number", label, name, value, min=minimum, max=maximum)


def text(label: str, name: str, value: str, several_lines: bool = False) -> Description:
    return _control("lines", label, name, value, several_lines=several_lines)


def button(
    label: str, event: Description, primary: bool = False, disabled: bool = False
) -> Description:
    return _control("button", label, "", None, event=event, primary=primary, disabled=disabled)


def remark(words: str) -> Description:
    return _control("remark", words, "", None)


def formula(*parts: str | tuple[str, str]) -> Description:
    """A pair is a symbol and the role whose colour it has."""
    return _control("formula", "", "", None, parts=parts)


def badge(label: str, event: Description) -> Description:
    return _control("button", label, "", None, event=event, badge=True)


def hinted(control: Description, hint: str) -> Description:
    """The control, with a sentence that shows while it is pointed at."""
    return control | {"hint": hint}


def _control(kind: str, label: str, name: str, value: object, **details: Any) -> Description:
    return {"kind": kind, "label": label, "name": name, "value": value, **details}


def row(*controls: Description, **details: str) -> Description:
    """`details` may give it a `key`, and a `look` from the style sheets."""
    return describe("controls", controls=controls, **details)


def notice(
    text: str, *buttons: Description, tone: str = "info", progress: float | None = None
) -> Description:
    return {"text": text, "buttons": buttons, "tone": tone, "progress": progress}


def problem(text: str, *buttons: Description) -> Description:
    return notice(text, *buttons, tone="problem")


def notices(*each: Description) -> Description:
    return describe("notices", notices=each)
