"""Hand a description to a view in assets/js/views/, with its arrays as raw bytes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from functools import cache
from typing import Any

import streamlit as st

from transformer.ui.bridge.chart import show_chart
from transformer.ui.bridge.layout import RECORDED, Alignment, columns
from transformer.ui.bridge.packing import pack
from transformer.views.components.description import Description

# Every page is one level deep, so this relative address also holds behind a proxy.
# No top-level await: all the views import this at once, and WebKit would let all but the first
# go on before it had finished (https://bugs.webkit.org/show_bug.cgi?id=242740).
LOADER = """
const host = import(new URL("glassformer-js/host.js", location.href).href);
export default async (component) => (await host).mount(component);
"""
Shown = Description | Iterable["Shown"] | None
_drawn: ContextVar[Counter[str]] = ContextVar("drawn")


@cache
def _component() -> Any:
    return st.components.v2.component("glassformer", js=LOADER, isolate_styles=False)


def begin_run() -> None:
    _drawn.set(Counter())


def show(*views: Shown) -> None:
    """Draw descriptions here, one under another."""
    for view in views:
        if isinstance(view, dict):
            draw = show_chart if view["view"] == "chart" else _mount
            (draw if (recorded := RECORDED.get()) is None else recorded.append)(view)
        elif view is not None:
            for each in view:
                show(each)


def side_by_side(
    widths: int | Sequence[int], *sides: Shown, vertical_alignment: Alignment = "top"
) -> None:
    for place, views in zip(columns(widths, vertical_alignment), sides, strict=True):
        with place:
            show(views)


def _mount(description: Description) -> None:
    view, key = description["view"], description.get("key")
    if key is None:
        drawn = _drawn.get()
        drawn[view] += 1
        key = f"{view}-{drawn[view]}"
    listeners = {"on_batch_change": lambda: None} if view == "bus" else {}
    _component()(key=key, data=pack(description), **listeners)
