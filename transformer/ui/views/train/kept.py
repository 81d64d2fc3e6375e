"""The runs that can be opened again: those in memory, and those in the data folder."""

from transformer.training.history import History
from transformer.ui import tables
from transformer.ui.controls import act, choose
from transformer.ui.session import Session
from transformer.ui.studio import disk
from transformer.ui.studio.desk import Desk
from transformer.ui.views.train.set_up import show_upload

HEADERS = ["Run", "Data", "Steps", "Validation loss", "Saved", "", ""]


def where_they_are() -> str:
    if folder := disk.folder_for(""):
        return f"Runs are saved as they go, in {folder}. transformer.load opens any folder there."
    return "Runs last until this server stops. Download one to keep it, and upload it to go on."


def show(session: Session, desk: Desk, height: int) -> None:
    known: dict[str, tuple[str, History | str]] = {
        name: ("in memory", each.history) for name, each in reversed(desk.experiments.items())
    }
    known |= {name: disk.summary(*found) for name, found in disk.saved_runs().items()}
    rows = []
    for name, (when, history) in known.items():
        label = "Really delete?" if session.kept.get("deleting") == name else "Delete"
        delete = tables.action(label, act("delete_run", name), f"delete {name}")
        if isinstance(history, str):
            rows.append(tables.row(name, history, "", "", when, "", delete, faded=True))
            continue
        watch = choose(run=name, view="watch", snapshot=-1, head_picked=False)
        rows.append(
            tables.row(
                name,
                history.data_name or history.plan.task,
                f"{history.step:,} of {history.plan.steps:,}",
                tables.figure((history.result or history.checks[-1]).loss),
                when,
                tables.action("Open", watch, f"open {name}"),
                delete,
            )
        )
    show_upload("model", "Upload a downloaded run")
    tables.table("Your runs" if rows else "No runs yet", HEADERS, rows, height)
