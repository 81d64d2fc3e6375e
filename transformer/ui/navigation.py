"""Which page runs, and the links to the others."""

import copy
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import streamlit as st

from transformer.paths import APP_ROOT
from transformer.ui import sharing
from transformer.ui.state.session import Session
from transformer.views.components.description import Description, describe
from transformer.views.pages import BY_PATH, PAGES, Page


@dataclass
class History:
    path: str | None = None  # of the page that the choices are meant for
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


def route(session: Session) -> tuple[Page, st.Page]:
    # Copies: Streamlit marks the one that it lets run, and making one anew reads the disk.
    scripts = {page.path: copy.copy(_script_of(page)) for page in PAGES}
    script, history = (
        st.navigation(list(scripts.values()), position="hidden"),
        session.state(History),
    )
    for _, path in session.take("go")[-1:]:
        history.path = path if path in scripts else history.path
        if path in scripts and path != script.url_path:
            st.switch_page(scripts[path])
    if history.path not in (None, script.url_path):  # the browser's Back or Forward
        session.choices.update({"view": history.tabs.get(script.url_path, ""), "explain": ""})
    history.path, history.tabs[script.url_path] = script.url_path, session.choices.view
    return BY_PATH[script.url_path], script


def menu(current: Page, session: Session) -> Description:
    groups = dict.fromkeys(page.group for page in PAGES)
    links = [[group, [page.link for page in PAGES if page.group == group]] for group in groups]
    projector, joining = session.choices.projector, sharing.link.ways_to_join(session)
    return describe("menu", groups=links, current=current.path, projector=projector, **joining)


def footer(current: Page, session: Session) -> Description:
    at = PAGES.index(current)
    return describe(
        "footer",
        previous=[page.link for page in PAGES[max(at - 1, 0) : at]],
        next=[page.link for page in PAGES[at + 1 : at + 2]],
        # Here because it comes after the page, and because a view of their own would slow each run.
        answers=sharing.answers(session, current.path),
    )
