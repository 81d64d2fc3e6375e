"""What the Train page's buttons do."""

from transformer.errors import InputError
from transformer.ui.session import Session
from transformer.ui.studio.desk import Desk
from transformer.ui.turns import TURNS
from transformer.ui.views.train.form import Form

ACTIONS = (
    *("start_run", "pause_run", "resume_run", "stop_run"),
    *("delete_run", "confirm_delete", "cancel_delete", "dismiss_run_problem"),
)


def answer(session: Session, desk: Desk) -> None:
    for action, value in session.take(*ACTIONS):
        desk.problem = ""
        try:
            _answer(session, desk, action, str(value))
        except InputError as error:
            desk.problem = str(error)
    if session.choices.view != "saved":
        session.kept.pop("deleting", None)


def _answer(session: Session, desk: Desk, action: str, name: str) -> None:
    choices, asked_about = session.choices, session.kept.pop("deleting", None)
    if action == "start_run":
        desk.start(Form(choices, desk).makers())
        choices.update({"view": "watch", "run": "", "snapshot": -1, "head_picked": False})
    elif action == "pause_run":
        TURNS.run(desk.require(name).pause)
    elif action == "stop_run":
        TURNS.run(desk.require(name).stop)
    elif action == "resume_run":
        desk.resume(name)
        choices.snapshot = -1
    elif action == "delete_run":
        session.kept["deleting"] = name
    elif action == "confirm_delete" and name == asked_about:
        desk.delete(name)
