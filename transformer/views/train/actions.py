"""What the Train page's buttons do."""

from dataclasses import dataclass

from transformer.errors import InputError
from transformer.views.host import Host
from transformer.views.train.choices import NEWEST, SUB_VIEWS, TrainChoices
from transformer.views.train.form import Form
from transformer.work.scheduler import SCHEDULER

ACTIONS = (
    *("start_run", "pause_run", "resume_run", "stop_run"),
    *("delete_run", "confirm_delete", "cancel_delete", "dismiss_run_problem"),
)


@dataclass
class Deleting:
    name: str = ""  # the run whose deletion awaits the visitor's confirmation


def asked_to_delete(host: Host) -> str:
    return host.state(Deleting).name


def answer(choices: TrainChoices, host: Host) -> None:
    workspace = host.workspace
    for action, value in host.take(*ACTIONS):
        workspace.problem = ""
        try:
            _answer(choices, host, action, str(value))
        except InputError as error:
            workspace.problem = str(error)
    if host.choices.view != "saved":
        host.state(Deleting).name = ""


def _answer(choices: TrainChoices, host: Host, action: str, name: str) -> None:
    workspace, deleting = host.workspace, host.state(Deleting)
    asked_about, deleting.name = deleting.name, ""
    if action == "start_run":
        Form(choices, workspace).start()
        if choices.watched:  # Otherwise it was a link that chose the view, and for this run.
            host.choose(TrainChoices().spelled(SUB_VIEWS))
        host.choose({"view": "watch", "watched": NEWEST, "watched_step": -1, "head_picked": False})
    elif action == "pause_run":
        SCHEDULER.run(workspace.require(name).pause)
    elif action == "stop_run":
        SCHEDULER.run(workspace.require(name).stop)
    elif action == "resume_run":
        workspace.resume(name)
        choices.watched_step = -1
    elif action == "delete_run":
        deleting.name = name
    elif action == "confirm_delete" and name and name == asked_about:
        workspace.delete(name)
