"""What the Train page's buttons do."""

from transformer.errors import InputError
from transformer.ui.session import Session
from transformer.ui.studio.desk import Desk
from transformer.ui.views.train.form import Form

ACTIONS = ("start_run", "pause_run", "resume_run", "stop_run", "delete_run", "dismiss_run_problem")


def answer(session: Session, desk: Desk) -> None:
    choices = session.choices
    for action, value in session.take(*ACTIONS):
        name, desk.problem = str(value), ""
        try:
            if action == "start_run":
                desk.start(Form(choices, desk).makers())
                choices.update({"view": "watch", "run": "", "snapshot": -1, "head_picked": False})
            elif action == "delete_run":
                _delete_on_second_click(session, desk, name)
            elif experiment := desk.experiments.get(name):
                if action == "resume_run":
                    experiment.go(session.visitor)
                    choices.snapshot = -1
                elif action == "pause_run":
                    experiment.pause()
                elif action == "stop_run":
                    experiment.stop()
        except InputError as error:
            desk.problem = str(error)


def _delete_on_second_click(session: Session, desk: Desk, name: str) -> None:
    if session.kept.pop("deleting", None) != name:
        session.kept["deleting"] = name
        return
    desk.delete(name)
    if session.choices.run == name:
        session.choices.run = ""
