"""Hand a description to a view in assets/js/views/, with its arrays as raw bytes."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from dataclasses import is_dataclass
from functools import cache
from typing import Any

import streamlit as st
import torch

from transformer.ui.bridge.chart import show_chart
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


def pack(description: Description) -> bytes:
    """[checksum][JSON length][JSON][arrays]. See `unpack` in assets/js/host.js."""
    arrays = bytearray()

    def encode(value: object) -> object:
        if isinstance(value, torch.Tensor):
            small = value.dtype in (torch.bool, torch.uint8)
            array = value.detach().cpu().to(torch.uint8 if small else torch.float32).numpy()
            place = {"$array": "u8" if small else "f32", "at": len(arrays), "bytes": array.nbytes}
            arrays.extend(array.tobytes())
            return place
        if is_dataclass(value):
            return vars(value)
        if isinstance(value, range):
            return list(value)
        raise TypeError(f"cannot send a {type(value).__name__} to the browser")

    header = json.dumps(description, default=encode, separators=(",", ":"))
    body = len(header).to_bytes(4, "little") + header.encode() + arrays
    return zlib.crc32(body).to_bytes(4, "little") + body


@cache
def _component() -> Any:
    return st.components.v2.component("glassformer", js=LOADER, isolate_styles=False)


def begin_run() -> None:
    _drawn.set(Counter())


def show(*views: Shown) -> None:
    """Draw descriptions here, one under another."""
    for view in views:
        if isinstance(view, dict):
            (show_chart if view["view"] == "chart" else _mount)(view)
        elif view is not None:
            for each in view:
                show(each)


def side_by_side(widths: int | Sequence[int], *columns: Shown, **alignment: Any) -> None:
    for place, views in zip(st.columns(widths, **alignment), columns, strict=True):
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
