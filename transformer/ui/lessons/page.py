"""The Lessons page: the lessons on offer, and the review that ends a lesson."""

import base64
from dataclasses import dataclass, field

from transformer.errors import InputError
from transformer.lessons.lesson import Lesson
from transformer.lessons.reading import MOST_BYTES
from transformer.ui.lessons import steps
from transformer.ui.lessons.store import LESSONS
from transformer.ui.models.cache import MODELS
from transformer.ui.state.session import Session
from transformer.views.components.controls import act, button, notice
from transformer.views.components.description import Description, describe

LONGEST_FILE_NAME = 255  # as on disks: two names that were cut could become the same


@dataclass
class Upload:
    notices: list[Description] = field(default_factory=list)


def start_button(name: str, label: str = "Start", primary: bool = True) -> Description:
    return button(label, act("lesson_start", name), primary=primary)


def first_lesson_offer() -> list[Description]:
    first = list(LESSONS.bundled.items())[:1]
    return [start_button(name, f"New here? Start lesson 1: {each.title}") for name, each in first]


def answer_clicks(session: Session) -> None:
    for action, value in session.take("lesson_upload", "lesson_remove"):
        session.state(Upload).notices = []
        if action == "lesson_remove":
            LESSONS.remove(session.visitor, str(value))
            continue
        try:
            earlier = [lesson.file for lesson in LESSONS.own(session.visitor).values()]
            lesson = LESSONS.upload(session.visitor, *_sent_file(value))
            replaced = f" It replaces the earlier {lesson.file}." * (lesson.file in earlier)
            text = f"“{lesson.title}” is loaded. Only you can see it.{replaced}"
            session.state(Upload).notices = [notice(text)]
        except InputError as fault:
            session.state(Upload).notices = [notice(str(fault), tone="problem")]


def _sent_file(value: Description) -> tuple[bytes, str]:
    try:
        return base64.b64decode(value["bytes"][: 2 * MOST_BYTES]), value["name"][
            -LONGEST_FILE_NAME:
        ]
    except (ValueError, TypeError, KeyError):
        raise InputError("The file did not arrive whole. Load it again.") from None


def _card(name: str, lesson: Lesson, mark: str, is_own: bool = False) -> Description:
    sources = (MODELS.offers[model] for model in lesson.models)
    needs = " and ".join(source.title for source in sources if source.repository)
    offers = [MODELS.offer(source.name) for source in steps.missing_models(lesson)]
    remove = [button("Remove", act("lesson_remove", name))] if is_own else []
    return {
        "mark": mark,
        "title": lesson.title,
        "about": lesson.about,
        "needs": f"Needs {needs}" if needs else "No download",
        "steps": len(lesson.steps) + bool(lesson.review),
        "buttons": [*(offers or [start_button(name)]), *remove],
        "file": lesson.file,
        "source": lesson.source,
    }


def cards(session: Session) -> Description:
    own = LESSONS.own(session.visitor)
    return describe(
        "catalog",
        cards=[
            *(_card(name, lesson, "Yours", is_own=True) for name, lesson in own.items()),
            *(_card(name, lesson, "This class") for name, lesson in LESSONS.added.items()),
            *(_card(*each, str(n)) for n, each in enumerate(LESSONS.bundled.items(), start=1)),
        ],
        most_bytes=MOST_BYTES,
        notices=[notice(fault, tone="problem") for fault in LESSONS.faults.values()]
        + session.state(Upload).notices,
    )


def needs(lesson: Lesson) -> Description:
    missing = steps.missing_models(lesson)
    return describe(
        "message",
        title=f"“{lesson.title}” needs {' and '.join(source.title for source in missing)}",
        text="The lesson starts as soon as its models are on this computer.",
        buttons=[
            *(MODELS.offer(each.name) for each in missing),
            button("Other lessons", act("lesson_leave")),
        ],
    )


def review(session: Session, lesson: Lesson) -> Description:
    names = list(LESSONS.shared)
    after = names.index(session.choices.lesson) + 1 if session.choices.lesson in names else 0
    following = [
        start_button(name, f"Next lesson: {LESSONS.shared[name].title}")
        for name in (names[after : after + 1] if after else [])
    ]
    return describe(
        "review",
        questions=lesson.review,
        shown=session.choices.lesson_step - len(lesson.steps) - 1,
        buttons=[*following, button("All lessons", act("lesson_go", 999))],
    )
