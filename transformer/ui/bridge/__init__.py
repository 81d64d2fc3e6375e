"""Hand a description to a view in assets/js/views/, with its arrays as raw bytes."""

import json
import zlib
from collections import Counter
from contextvars import ContextVar
from dataclasses import is_dataclass
from functools import cache
from typing import Any

import streamlit as st
import torch

Description = dict[str, Any]

# Every page is one level deep, so this relative address also holds behind a proxy.
# No top-level await: all the views import this at once, and WebKit would let all but the first
# go on before it had finished (https://bugs.webkit.org/show_bug.cgi?id=242740).
LOADER = """
const host = import(new URL("glassformer-js/host.js", location.href).href);
export default async (component) => (await host).mount(component);
"""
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


def draw(view: str, key: str | None = None, **description: Any) -> None:
    """With the same key as last time, a view keeps its DOM. The default key is its number."""
    if key is None:
        drawn = _drawn.get()
        drawn[view] += 1
        key = f"{view}-{drawn[view]}"
    listeners = {"on_batch_change": lambda: None} if view == "bus" else {}
    _component()(key=key, data=pack({"view": view, **description}), **listeners)
