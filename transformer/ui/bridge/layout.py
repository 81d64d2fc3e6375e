"""Columns, named places and folds: descriptions that hold others, as their `items`."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Literal

from transformer.ui.state.session import current
from transformer.views.components.description import Description, describe

Place = AbstractContextManager[object]  # what is shown within it goes there
Alignment = Literal["top", "center"]
HOLDERS = ("columns", "column", "place", "fold")

_items = ContextVar[list[Description]]("items")


def add(description: Description) -> None:
    _items.get().append(description)


@contextmanager
def into(items: list[Description]) -> Iterator[None]:
    outer = _items.set(items)
    try:
        yield
    finally:
        _items.reset(outer)


def columns(widths: int | Sequence[int], vertical_alignment: Alignment = "top") -> Sequence[Place]:
    shares = [1] * widths if isinstance(widths, int) else widths
    made = [describe("column", share=share, items=[]) for share in shares]
    add(describe("columns", alignment=vertical_alignment, items=made))
    return [into(column["items"]) for column in made]


def place(name: str) -> Place:
    """The style sheets know it by its name."""
    add(made := describe("place", key=name, items=[]))
    return into(made["items"])


def open_fold(title: str, key: str, starts_open: bool = False) -> Place | None:
    """None while it is closed, to save the work. A saved file holds them all."""
    session = current()
    is_open = session.folds.get(key, starts_open)
    add(made := describe("fold", title=title, key=key, is_open=is_open, items=[]))
    return into(made["items"]) if is_open or session.is_offline else None
