"""The runs that can be opened again: those in memory, and those in the data folder."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from transformer.experiments import storage
from transformer.experiments.experiment import RESUMABLE, saved_state
from transformer.experiments.workspace import Workspace
from transformer.training.history import History
from transformer.views.components import Description, Views, act, button, describe, notice, tables
from transformer.views.host import Host
from transformer.views.train.own_data import uploader
from transformer.views.train.watch import watch_event
from transformer.work.limits import asked_by_owner, limits

HEADERS = ["Run", "State", "Data", "Steps", "Latest validation loss", "Saved", "", "", ""]


class Listed(NamedTuple):
    name: str
    history: History | None  # None if it is damaged
    row: Description


def where_they_are() -> str:
    if folder := storage.folder_for(""):
        return f"Runs are saved as they go, in {folder}."
    return "Runs last until this server stops. Download one to keep it, and upload it to go on."


def visitor_notices() -> list[Description]:
    """A warning, for anyone but the owner, that their runs will not be saved."""
    if asked_by_owner():
        return []
    if limits().is_classroom:
        why = "In a classroom, runs are not saved"
        way_in = "starts Glassformer without --classroom, and opens the address that it prints"
    else:
        why = "You are a visitor here, so your runs are not saved"
        way_in = "opens the address that Glassformer printed as it started, with cookies allowed"
    return [notice(f"{why}: download a run to keep it. To have runs saved, the owner {way_in}.")]


def _when(saved_at: float | None) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(saved_at)) if saved_at else "in memory"


def _row(name: str, state: str, history: History, when: str, can_resume: bool) -> Listed:
    resume = watch_event(name) | act("resume_run", name)
    row = tables.row(
        name,
        state.capitalize(),
        history.data_name or history.plan.task,
        f"{history.step:,} of {history.plan.steps:,}",
        tables.figure((history.result or history.checks[-1]).loss),
        when,
        tables.action("Open", watch_event(name), f"open {name}"),
        tables.action("Resume", resume, f"resume {name}") if can_resume else "",
        _delete(name),
        fields={"Steps": history.step, "Planned steps": history.plan.steps},
    )
    return Listed(name, history, row)


def _delete(name: str) -> Description:
    return tables.action("Delete", act("delete_run", name), f"delete {name}")


def listed(workspace: Workspace) -> Iterator[Listed]:
    held, on_disk = workspace.up_to_date(), storage.saved_runs()
    # Runs that are training come first and hold still, though they are saved again and again.
    unsaved = [name for name, each in reversed(held.items()) if not each.is_safe_on_disk]
    for name in dict.fromkeys([*unsaved, *on_disk]):
        if each := held.get(name):
            yield _row(name, each.state, each.history, _when(each.saved_at), each.can_resume)
            continue
        folder, saved_at = on_disk[name]
        when, history = _when(saved_at), storage.summary(folder, saved_at)
        if isinstance(history, str):
            cells = (name, "Damaged", history, "", "", when, "", "")
            yield Listed(name, None, tables.row(*cells, _delete(name), faded=True))
        else:
            state = saved_state(history, folder)
            yield _row(name, state, history, when, state in RESUMABLE)


def question(name: str, event_number: int) -> Description:
    return describe(
        "confirmation",
        key="confirmation",
        number=event_number,  # so that the same question, asked again, is drawn again
        title=f"Delete {name}?",
        text="Its weights, its curves and what it needs to resume will be gone for good.",
        cancel=button("Keep it", act("cancel_delete")),
        confirm=button("Delete for good", act("confirm_delete", name)),
    )


def table(runs: Sequence[Listed], host: Host, height: int) -> Views:
    rows = [each.row for each in runs]
    yield describe(
        "upload", key="upload-model", **uploader(host, "model", "Upload a downloaded run")
    )
    yield tables.note(where_they_are())
    yield tables.table("runs", "Your runs" if rows else "No runs yet", HEADERS, rows, height)
