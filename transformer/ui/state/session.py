"""One visitor's state, and how the browser's events change it. See assets/js/bus.js."""

import secrets
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import streamlit as st

from transformer.views.choices import Choices
from transformer.views.scene import Scene

BUS = "bus"
State = TypeVar("State")

# Not in the session, where it would keep a trace in memory for as long as the visitor stays.
SCENE = ContextVar[Scene | None]("scene", default=None)


class PageState:
    """What a page keeps between runs, and must forget when a lesson sets it up afresh."""


@dataclass
class Session:
    choices: Choices
    visitor: str  # outlives the session, which a reload ends
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    handled: int = 0  # the number of the last event that was applied
    runs: int = 0
    goes_on_by_itself: bool = False  # this run was asked for by the page, not by a person
    keeps_going: bool = False  # ask the browser for another run as soon as this one is drawn
    is_typing: bool = False  # this run was asked for by a change of the prompt alone
    actions: list[tuple[str, Any]] = field(default_factory=list)
    exploring: bool = False
    has_own_text: bool = False
    has_own_head: bool = False
    shown_stack: str = "decoder"
    awaited: str = ""  # a model that this visitor is waiting for
    switch_when_ready: bool = False
    problem: str = ""
    dismissed: set[str] = field(default_factory=set)
    _states: dict[type, object] = field(default_factory=dict)

    def state(self, kind: type[State]) -> State:
        """The one of its kind. The module that defines a kind is the only one that reads it."""
        if kind not in self._states:
            self._states[kind] = kind()
        return cast(State, self._states[kind])

    def forget_pages(self) -> None:
        self._states = {k: each for k, each in self._states.items() if not issubclass(k, PageState)}

    def take(self, *names: str) -> list[tuple[str, Any]]:
        """Remove and return the waiting actions of these kinds, oldest first."""
        taken = [action for action in self.actions if action[0] in names]
        self.actions = [action for action in self.actions if action[0] not in names]
        return taken

    def choose(self, changes: Mapping[str, object]) -> None:
        self.choices.apply(changes)
        self.exploring = True
        self.has_own_text |= "text" in changes
        self.has_own_head |= bool(changes.keys() & {"layer", "head"})


def begin_run(visitor: Callable[[], str]) -> Session:
    """This visitor's session, with every event that has arrived applied exactly once."""
    SCENE.set(None)
    if "session" not in st.session_state:
        link = st.query_params.to_dict()
        st.session_state["session"] = Session(
            Choices.from_link(link),
            visitor(),
            has_own_text="text" in link,
            has_own_head=bool(link.keys() & {"layer", "head"}),
        )
    session = current()
    session.keeps_going = False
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


# Of a page that is run for a saved file, with no browser and no Streamlit session.
OFFLINE = ContextVar[Session | None]("offline", default=None)


def current() -> Session:
    session: Session = OFFLINE.get() or st.session_state["session"]
    return session


def current_scene() -> Scene:
    scene = SCENE.get()
    assert scene, "a page that stands alone has no scene until it makes one"
    return scene
