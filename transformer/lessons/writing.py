"""A draft, as the editor holds it, to a lesson's text, and back. The other way from reading.py."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from transformer.errors import InputError
from transformer.lessons.entries import read_entries
from transformer.lessons.lesson import Lesson
from transformer.lessons.markup import MARKUP
from transformer.lessons.reading import ENDS

KEPT_AS_WRITTEN = ("term", "train", "let", "claim")  # the editor has no field for these
Pairs = list[tuple[str, str]]


@dataclass
class DraftStep:
    title: str
    page: str
    settings: dict[str, str]  # all of its own, so that steps can change places
    point: str = ""
    blurs_the_rest: bool = False
    say: str = ""
    ask: str = ""
    invite: str = ""
    options: Pairs = field(default_factory=list)  # each "right" or "wrong", and its text
    kept: Pairs = field(default_factory=list)


@dataclass
class Draft:
    title: str = ""
    about: str = ""
    file: str = ""  # once it has been saved
    steps: list[DraftStep] = field(default_factory=list)
    review: Pairs = field(default_factory=list)
    kept: Pairs = field(default_factory=list)


def draft_from(sent: Any) -> Draft:
    """From a browser's JSON."""

    def pairs(given: Any) -> Pairs:
        return [(str(first), str(second)) for first, second in given]

    def step(given: Any) -> DraftStep:
        words = {key: str(given[key]) for key in ("title", "page", "point", "say", "ask", "invite")}
        return DraftStep(
            settings=dict(pairs(given["settings"].items())),
            blurs_the_rest=bool(given["blurs_the_rest"]),
            options=pairs(given["options"]),
            kept=pairs(given["kept"]),
            **words,
        )

    try:
        title, about, file = (str(sent[key]) for key in ("title", "about", "file"))
        steps = [*map(step, sent["steps"])]
        return Draft(title, about, file, steps, pairs(sent["review"]), pairs(sent["kept"]))
    except (TypeError, KeyError, ValueError, AttributeError):
        raise InputError("The draft did not arrive whole. Reload the page.") from None


def draft_of(lesson: Lesson) -> Draft:
    draft = Draft(lesson.title, lesson.about, review=[(q, a) for q, a in lesson.review])
    for step in lesson.steps:
        say, ask, invite = (
            each.source if each else "" for each in (step.say, step.ask, step.invite)
        )
        options = [("right" if each.is_right else "wrong", each.text) for each in step.options]
        looking = step.point, step.blurs_the_rest
        draft.steps.append(
            DraftStep(step.title, step.page, step.settings, *looking, say, ask, invite, options)
        )
    for key, value, line in read_entries(lesson.source, lesson.file):
        if key in KEPT_AS_WRITTEN:
            at = sum(step.line < line for step in lesson.steps)
            (draft.steps[at - 1].kept if at else draft.kept).append((key, value))
    return draft


def _set_up(step: DraftStep, before: DraftStep | None, defaults: Mapping[str, str]) -> Pairs:
    """Only what does not carry on from the step before."""
    carried = {**defaults, "model": "", **(before.settings if before else {})}
    carried["explain"] = defaults["explain"]
    wanted = {**defaults, **step.settings}
    lines = [("page", step.page)] if not before or before.page != step.page else []
    lines += [("text", wanted["text"])] * (wanted["text"] != carried["text"])
    for key, _ in lines:
        carried |= {ended: defaults[ended] for ended in ENDS[key]}
    # Anywhere else, `answer` would begin the review.
    names = (n for n in wanted if n != "text" and (n != "answer" or step.page == "investigate"))
    lines += [(name, wanted[name]) for name in names if wanted[name] != carried.get(name)]
    return [(key, value if _is_plain(value) else _quoted(value)) for key, value in lines]


def _is_plain(value: str) -> bool:
    return value == " ".join(value.split()) and not value.startswith('"')


def _quoted(value: str) -> str:
    """Spaces of other kinds are escaped, as reading would make them plain."""
    written = json.dumps(value, ensure_ascii=False)
    return re.sub(r"[^\S ]", lambda space: f"\\u{ord(space[0]):04x}", written)


def _lines(pairs: Pairs) -> Iterator[str]:
    return (f"{key}: {' '.join(value.split())}" for key, value in pairs if value.strip())


def text_of(draft: Draft, defaults: Mapping[str, str]) -> str:
    """`defaults` has every setting as a lesson starts out. The oldest format that will do."""
    blocks, steps = [], draft.steps
    for at, step in enumerate(steps):
        set_up = _set_up(step, steps[at - 1] if at else None, defaults)
        words = [
            ("spotlight" if step.blurs_the_rest else "point", step.point),
            *(each for each in step.kept if each[0] != "claim"),
            *[("say", step.say), ("ask", step.ask), *step.options, ("try", step.invite)],
            *(each for each in step.kept if each[0] == "claim"),
        ]
        title = _lines([("step", step.title.strip() or f"Step {at + 1}")])
        blocks.append([*title, *(f"{k}: {v}".rstrip() for k, v in set_up), *_lines(words)])
    if steps and steps[-1].ask.strip():  # the next step is what reveals an answer
        blocks.append(["step: The answer", "say: Compare it with the picture."])
    blocks += [[*_lines([("question", q), ("answer", a)])] for q, a in draft.review]
    prose = [text for step in steps for text in (step.say, step.ask, step.invite)]
    prose += [text for step in steps for _, text in step.options]
    prose += [text for pair in draft.review for text in pair]
    head = [("format", "2" if any(map(MARKUP.search, prose)) else "1"), ("title", draft.title)]
    blocks.insert(0, [*_lines([*head, ("about", draft.about), *draft.kept])])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"
