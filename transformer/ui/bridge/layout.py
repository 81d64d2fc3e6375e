"""Columns, named places and folds: Streamlit's, or while a page is recorded, descriptions."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Literal

import streamlit as st

from transformer.views.components.description import Description, describe

Place = AbstractContextManager[object]  # what is shown within it goes there
Alignment = Literal["top", "center"]

RECORDED = ContextVar[list[Description] | None]("recorded", default=None)


def is_recording() -> bool:
    return RECORDED.get() is not None


@contextmanager
def recording_into(items: list[Description]) -> Iterator[None]:
    outer = RECORDED.set(items)
    try:
        yield
    finally:
        RECORDED.reset(outer)


def columns(widths: int | Sequence[int], vertical_alignment: Alignment = "top") -> Sequence[Place]:
    if (recorded := RECORDED.get()) is None:
        return st.columns(widths, vertical_alignment=vertical_alignment)
    shares = [1] * widths if isinstance(widths, int) else widths
    made = [describe("column", share=share, items=[]) for share in shares]
    recorded.append(describe("columns", alignment=vertical_alignment, items=made))
    return [recording_into(column["items"]) for column in made]


def place(name: str) -> Place:
    """The style sheets know it by its name."""
    if (recorded := RECORDED.get()) is None:
        return st.container(key=name)
    recorded.append(describe("place", name=name, items=[]))
    return recording_into(recorded[-1]["items"])


def open_fold(title: str, key: str, starts_open: bool = False) -> Place | None:
    """None while it is closed, so that nothing is worked out for it."""
    if (recorded := RECORDED.get()) is None:
        fold = st.expander(title, starts_open, key=key, on_change="rerun")
        return fold if fold.open else None
    recorded.append(describe("fold", title=title, starts_open=starts_open, items=[]))
    return recording_into(recorded[-1]["items"])
