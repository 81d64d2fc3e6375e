"""One visitor's state, and how the browser's events change it. See assets/js/bus.js."""

import secrets
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from transformer.ui.server.access import note_who_runs_the_page
from transformer.views.choices import Choices
from transformer.views.choices.recipe import Recipe
from transformer.ui.server.visitors import current_visitor

BUS = "bus"
LONGEST_TRAIL = 200
# After one of these changes, the old positions mean nothing.
RETOKENIZE = ("text", "target", "model", "language", "hand_text", "recipe", "run")


@dataclass
class Session:
    choices: Choices
    visitor: str  # outlives the session, which a reload ends
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    handled: int = 0  # the number of the last event that was applied
    runs: int = 0
    goes_on_by_itself: bool = False  # this run was asked for by the page, not by a person
    is_typing: bool = False  # this run was asked for by a change of the prompt alone
    actions: list[tuple[str, Any]] = field(default_factory=list)
    trail: list[str] = field(default_factory=list)  # the cells that led to the one explained
    term: int | None = None
    exploring: bool = False
    has_own_text: bool = False
    target_is_appended: bool = False
    awaited: str = ""  # a model that this visitor is waiting for
    switch_when_ready: bool = False
    problem: str = ""
    dismissed: set[str] = field(default_factory=set)
    kept: dict[str, Any] = field(default_factory=dict)  # what pages keep between runs

    def take(self, *names: str) -> list[tuple[str, Any]]:
        """Remove and return the waiting actions of these kinds, oldest first."""
        taken = [action for action in self.actions if action[0] in names]
        self.actions = [action for action in self.actions if action[0] not in names]
        return taken

    def choose(self, changes: dict[str, Any]) -> None:
        choices = self.choices
        if any(changes[name] != getattr(choices, name) for name in RETOKENIZE if name in changes):
            choices.update({"token": -1, "queries": "", "keys": "", "written": ""})
            if self.target_is_appended:  # it was the model's answer to the old text
                choices.target = ""
        if "target" in changes:
            self.target_is_appended = "appended" in changes
        if "explain" in changes:
            self.trail, self.term = [], None
        if form := {
            name[6:]: value for name, value in changes.items() if name.startswith("draft.")
        }:
            draft = Recipe.parse(choices.draft)
            draft.update(form)
            choices.draft = str(draft)
        choices.update(changes)
        self.exploring = True
        self.has_own_text |= "text" in changes

    def follow(self, cell: str) -> None:
        """Explain another cell. One that is already on the trail takes the trail back to it."""
        trail = [*self.trail, self.choices.explain]
        self.choose({"explain": cell})
        self.trail = trail[: trail.index(cell)] if cell in trail else trail[-LONGEST_TRAIL:]


def begin_run() -> Session:
    """This visitor's session, with every event that has arrived applied exactly once."""
    note_who_runs_the_page()
    if "session" not in st.session_state:
        choices = Choices()
        choices.update({"draft": st.query_params.get("recipe", "")} | st.query_params.to_dict())
        st.session_state["session"] = Session(
            choices, current_visitor(), has_own_text="text" in st.query_params
        )
    session = current()
    batch = (st.session_state.get(BUS) or {}).get("batch") or {}
    events = batch["events"] if batch.get("session") == session.id else []
    events = [event for event in events if event["number"] > session.handled]
    session.goes_on_by_itself = {event.get("action") for event in events} == {"go_on"}
    session.is_typing = {tuple(event.get("set", ())) for event in events} == {("text",)}
    for event in events:
        session.handled = event["number"]
        if "set" in event:
            session.choose(event["set"])
        if "action" in event:
            session.actions.append((event["action"], event.get("value")))
    return session


def current() -> Session:
    session: Session = st.session_state["session"]
    return session
