"""The pages, in the order that the data passes through them."""

import copy
from functools import cache
from typing import NamedTuple

import streamlit as st

from transformer.paths import APP_ROOT
from transformer.ui.state import session as sessions
from transformer.ui import sharing
from transformer.ui.bridge import Description, draw
from transformer.views.components.controls import go_to
from transformer.ui.state.session import Session


class Page(NamedTuple):
    path: str
    title: str
    group: str

    @property
    def script(self) -> str:
        return f"{self.path.replace('-', '_') or 'overview'}.py"

    @property
    def has_own_model(self) -> bool:
        """By hand has its own model and, as that knows ten words, its own sentence."""
        return self.path == "by-hand"

    @property
    def stands_alone(self) -> bool:
        """It needs no prompt and no chosen model. It may make a Screen of its own."""
        return self.path in ("train", "lessons")

    def takes_target(self, view: str) -> bool:
        """False where the point is what the model writes by itself."""
        return (
            view == "training"
            if self.path == "translate"
            else self.path not in ("generate", "by-hand")
        )

    @property
    def link(self) -> Description:
        return {"path": self.path, "title": self.title, "event": go_to(self.path)}


INSIDE, USE, EXPERIMENT, LEARN = "Inside", "Use it", "Experiment", "Learn"
PAGES = [
    Page("", "Overview", INSIDE),
    Page("tokens", "Tokens", INSIDE),
    Page("embeddings", "Embeddings", INSIDE),
    Page("positions", "Positions", INSIDE),
    Page("attention", "Attention", INSIDE),
    Page("layernorm", "Layer norm", INSIDE),
    Page("feed-forward", "Feed-forward", INSIDE),
    Page("next-token", "Next token", INSIDE),
    Page("generate", "Generate", USE),
    Page("translate", "Translate", USE),
    Page("by-hand", "By hand", EXPERIMENT),
    Page("build", "Build", EXPERIMENT),
    Page("train", "Train", EXPERIMENT),
    Page("investigate", "Investigate", EXPERIMENT),
    Page("lessons", "Lessons", LEARN),
]
BY_PATH = {page.path: page for page in PAGES}


@cache
def _script_of(page: Page) -> st.Page:
    return st.Page(
        APP_ROOT / "pages" / page.script,
        title=f"{page.title} · Glassformer",
        url_path=page.path or None,
        default=not page.path,
    )


def route(session: Session) -> tuple[Page, st.Page]:
    # Copies: Streamlit marks the one that it lets run, and making one anew reads the disk.
    scripts = {page.path: copy.copy(_script_of(page)) for page in PAGES}
    script = st.navigation(list(scripts.values()), position="hidden")
    for _, path in session.take("go")[-1:]:
        if path in scripts and path != script.url_path:
            st.switch_page(scripts[path])
    return BY_PATH[script.url_path], script


def menu(current: Page, session: Session) -> None:
    groups = dict.fromkeys(page.group for page in PAGES)
    links = [[group, [page.link for page in PAGES if page.group == group]] for group in groups]
    projector, joining = session.choices.projector, sharing.link.ways_to_join(session)
    draw("menu", groups=links, current=current.path, projector=projector, **joining)


def footer(current: Page) -> None:
    at = PAGES.index(current)
    previous, following = PAGES[max(at - 1, 0) : at], PAGES[at + 1 : at + 2]
    draw(
        "footer",
        previous=[page.link for page in previous],
        next=[page.link for page in following],
        # Here because it comes after the page, and because a view of their own would slow each run.
        answers=sharing.answers(sessions.current(), current.path),
    )
