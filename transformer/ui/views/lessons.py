"""The Lessons page: what is on the shelf, and the review that ends a lesson."""

import base64

from transformer.errors import InputError
from transformer.lessons.lesson import Lesson
from transformer.lessons.reading import MOST_BYTES
from transformer.ui import staging
from transformer.ui.bridge import Description, draw
from transformer.ui.controls import act, button, notice
from transformer.ui.library import LIBRARY
from transformer.ui.model_choice import offer_button
from transformer.ui.session import Session
from transformer.ui.shelf import SHELF

LONGEST_FILE_NAME = 255  # as on disks: two names that were cut could become the same


def start_button(name: str, label: str = "Start", primary: bool = True) -> Description:
    return button(label, act("lesson_start", name), primary=primary)


def first_lesson_offer() -> list[Description]:
    first = list(SHELF.bundled.items())[:1]
    return [start_button(name, f"New here? Start lesson 1: {each.title}") for name, each in first]


def answer_clicks(session: Session) -> None:
    for action, value in session.take("lesson_upload", "lesson_remove"):
        session.kept["upload"] = []
        if action == "lesson_remove":
            SHELF.remove(session.visitor, str(value))
            continue
        try:
            earlier = [lesson.file for lesson in SHELF.own(session.visitor).values()]
            lesson = SHELF.upload(session.visitor, *_sent_file(value))
            replaced = f" It replaces the earlier {lesson.file}." * (lesson.file in earlier)
            text = f"“{lesson.title}” is loaded. Only you can see it.{replaced}"
            session.kept["upload"] = [notice(text)]
        except InputError as fault:
            session.kept["upload"] = [notice(str(fault), tone="problem")]


def _sent_file(value: Description) -> tuple[bytes, str]:
    try:
        return base64.b64decode(value["bytes"][: 2 * MOST_BYTES]), value["name"][
            -LONGEST_FILE_NAME:
        ]
    except (ValueError, TypeError, KeyError):
        raise InputError("The file did not arrive whole. Load it again.") from None


def _card(name: str, lesson: Lesson, mark: str, is_own: bool = False) -> Description:
    sources = (LIBRARY.offers[model] for model in lesson.models)
    needs = " and ".join(source.title for source in sources if source.repository)
    offers = [offer_button(source) for source in staging.missing_models(lesson)]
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


def show_shelf(session: Session) -> None:
    own = SHELF.own(session.visitor)
    draw(
        "shelf",
        cards=[
            *(_card(name, lesson, "Yours", is_own=True) for name, lesson in own.items()),
            *(_card(name, lesson, "This class") for name, lesson in SHELF.added.items()),
            *(_card(*each, str(n)) for n, each in enumerate(SHELF.bundled.items(), start=1)),
        ],
        most_bytes=MOST_BYTES,
        notices=[notice(fault, tone="problem") for fault in SHELF.faults.values()]
        + session.kept.get("upload", []),
    )


def show_needs(lesson: Lesson) -> None:
    missing = staging.missing_models(lesson)
    draw(
        "message",
        title=f"“{lesson.title}” needs {' and '.join(source.title for source in missing)}",
        text="The lesson starts as soon as its models are on this computer.",
        buttons=[*map(offer_button, missing), button("Other lessons", act("lesson_leave"))],
    )


def show_review(session: Session, lesson: Lesson) -> None:
    names = list(SHELF.shared)
    after = names.index(session.choices.lesson) + 1 if session.choices.lesson in names else 0
    following = [
        start_button(name, f"Next lesson: {SHELF.shared[name].title}")
        for name in (names[after : after + 1] if after else [])
    ]
    draw(
        "review",
        questions=lesson.review,
        shown=session.choices.lesson_step - len(lesson.steps) - 1,
        buttons=[*following, button("All lessons", act("lesson_go", 999))],
    )
