"""Which page runs, and the links to the others."""

import copy
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import CodeType

import streamlit as st

from transformer.paths import APP_ROOT
from transformer.ui import sharing
from transformer.ui.state import Session
from transformer.views.components import Description, describe
from transformer.views.pages import BY_PATH, PAGES, Page

MOST_FOLDS = 100
# In the menu, under the names that do not say it themselves.
ABOUT = {
    "generate": "Watch a text being written, token by token",
    "chat": "See an assistant as a next-token machine",
    "translate": "Follow an encoder and a decoder",
    "by-hand": "Work out a tiny model with pen and paper",
    "build": "Design a model, or take a part away",
    "backprop": "See one mistake move the weights",
    "train": "Watch a model learn from many examples",
    "investigate": "Find out what caused an answer",
    "lessons": "Guided tours, with questions",
    "glossary": "The field’s terms, in plain words",
}


@dataclass
class History:
    tabs: dict[str, str] = field(default_factory=dict)  # each page's, as it was last seen


def file_of(page: Page) -> Path:
    return APP_ROOT / "pages" / f"{page.path.replace('-', '_') or 'overview'}.py"


@cache
def _script_of(page: Page) -> st.Page:
    return st.Page(
        file_of(page),
        title=f"{page.title} · Glassformer",
        url_path=page.path or None,
        default=not page.path,
    )


@cache
def _code_of(page: Page) -> CodeType:
    return compile(file_of(page).read_bytes(), file_of(page), "exec")


def run_again(page: Page) -> None:
    """The same script that Streamlit runs when a page is opened, without Streamlit."""
    exec(_code_of(page), {"__name__": "__main__"})


def opened() -> st.Page:
    # Copies: Streamlit marks the one that it lets run, and making one anew reads the disk.
    return st.navigation([copy.copy(_script_of(page)) for page in PAGES], position="hidden")


def route(session: Session) -> Page:
    tabs = session.state(History).tabs
    for action, path in session.take("go", "back"):
        if isinstance(path, str) and path in BY_PATH and path != session.path:
            session.path, session.folds = path, {}
            if action == "back":  # the browser's Back or Forward
                session.choices.update({"view": tabs.get(path, ""), "explain": ""})
    tabs[session.path] = session.choices.view
    for _, value in session.take("fold"):
        match value:
            case [str(key), bool(is_open)] if len(session.folds) < MOST_FOLDS:
                session.folds[key[:40]] = is_open
    return BY_PATH[session.path]


def menu(current: Page, session: Session) -> Description:
    groups = defaultdict[str, list[Description]](list)
    for page in PAGES:
        groups[page.group].append(page.link | {"about": ABOUT.get(page.path)})
    projector, joining = session.choices.projector, sharing.link.ways_to_join(session)
    return describe(
        "menu",
        groups=[*groups.items()],
        current=current.path,
        title=current.title,
        projector=projector,
        **joining,
    )


def footer(current: Page, session: Session) -> Description:
    at = PAGES.index(current)
    return describe(
        "footer",
        previous=[page.link for page in PAGES[max(at - 1, 0) : at]],
        next=[page.link for page in PAGES[at + 1 : at + 2]],
        # Here because it comes after the page, and because a view of their own would slow each run.
        answers=sharing.answers(session, current.path),
    )
