"""The lesson that is being played, on top of whichever page its step uses."""

from dataclasses import replace

from transformer.lessons.lesson import Lesson
from transformer.ui.lessons import runs
from transformer.ui.lessons import steps
from transformer.views.choices import Choices
from transformer.ui.models.cache import MODELS
from transformer.views.pages import Page
from transformer.views.scene import Screen
from transformer.ui.state.session import Session
from transformer.ui.lessons.store import LESSONS
from transformer.ui.lessons import bar

ACTIONS = ("lesson_start", "lesson_move", "lesson_guess", "lesson_go", "lesson_leave")
# Left in `Session.kept`, these would make Generate and Train overrule what a step sets up.
PAGES_OWN_CHOICES = ("writer_of", "watched head", "replaying")


def playing(session: Session) -> Lesson | None:
    return LESSONS.find(session.visitor, session.choices.lesson) if session.choices.lesson else None


def follow(session: Session) -> None:
    """Before the page is chosen: set up the step that the visitor has moved to."""
    kept = session.kept
    # A link that names only the lesson is set up. After a reload, the address has it all.
    kept.setdefault("step_is_due", bool(session.choices.lesson) and not session.has_own_text)
    clicks = session.take(*ACTIONS)
    for action, value in clicks:
        _answer(session, action, value)
    choices, lesson = session.choices, playing(session)
    if lesson is None:
        if choices.lesson:
            session.problem = f"There is no lesson “{choices.lesson[:60]}” here."
        _leave(session)
        return
    choices.lesson_step = min(choices.lesson_step, bar.last_place(lesson))
    if steps.missing_models(lesson):
        if not kept.get("step_waits"):  # on the Lessons page, which offers the download
            session.actions.append(("go", "lessons"))
        kept["step_waits"] = kept["step_is_due"] = True
    elif kept["step_is_due"]:
        kept["step_waits"] = kept["step_is_due"] = False
        _set_up(session, lesson, may_train=bool(clicks))  # a link alone never starts a run


def _answer(session: Session, action: str, value: object) -> None:
    choices, lesson = session.choices, playing(session)
    if action == "lesson_start":
        session.kept.setdefault("before_lesson", (replace(choices), session.has_own_text))
        session.kept["step_waits"] = False
        choices.update({"lesson": value, "lesson_step": 1, "guess": 0})
    elif action == "lesson_leave" or lesson is None or not isinstance(value, int):
        _leave(session)
        return
    else:
        moves = {"lesson_go": value, "lesson_move": choices.lesson_step + value}
        place = moves.get(action, choices.lesson_step + 1)
        if place > bar.last_place(lesson):
            _finish(session)
            return
        choices.update({"lesson_step": place, "guess": value if action == "lesson_guess" else 0})
    session.kept["step_is_due"] = True


def _leave(session: Session) -> None:
    """The page stays as it is, to be explored."""
    session.choices.update({"lesson": "", "lesson_step": 1, "guess": 0})
    session.kept["step_is_due"] = False
    session.kept.pop("before_lesson", None)


def _finish(session: Session) -> None:
    choices, had_own_text = session.kept.get("before_lesson", (Choices(), False))
    _adopt(session, choices)
    session.has_own_text = had_own_text
    _leave(session)
    session.actions.append(("go", "lessons"))


def _adopt(session: Session, wanted: Choices) -> None:
    session.choose({name: getattr(wanted, name) for name in steps.ThisApp.settings})
    for name in PAGES_OWN_CHOICES:
        session.kept.pop(name, None)
    # A download may go on, but it must not take the lesson's model away when it ends.
    session.switch_when_ready = False
    if not MODELS.is_downloading(session.awaited):
        session.awaited = session.problem = ""


def _set_up(session: Session, lesson: Lesson, may_train: bool) -> None:
    path, place = "lessons", session.choices.lesson_step
    if place <= len(lesson.steps):
        step = lesson.steps[place - 1]
        _adopt(session, steps.choices_for(step))
        if step.trains and (run := runs.run_for(step, session.visitor)):
            session.choices.run = run.name
        elif step.trains and may_train:
            runs.start(step, session.visitor)
        path = steps.PAGE_NAMED[step.page].path
    session.actions.append(("go", path))


def show(session: Session, page: Page, screen: Screen | None) -> None:
    """After the page is drawn: the step's words."""
    if lesson := playing(session):
        bar.show(session, lesson, page, screen)
