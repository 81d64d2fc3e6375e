"""The fold under each picture: the step's tensors, formulas and real source code."""

import inspect
import textwrap
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import streamlit as st

from transformer.analysis.address import parse
from transformer.ui.bridge import show
from transformer.ui.bridge.layout import is_recording
from transformer.views.components import tables
from transformer.views.components.picture import shape_of
from transformer.views.scene import Scene


@cache
def source_of(function: Callable[..., Any]) -> str:
    path = function.__module__.replace(".", "/")
    return f"# {path}.py, {function.__qualname__}\n{textwrap.dedent(inspect.getsource(function))}"


def formula_and_code(
    scene: Scene, names: Sequence[str], *functions: Callable[..., Any], formula: str = ""
) -> None:
    """Names that this model does not have are passed over."""
    if is_recording():
        return
    fold = st.expander("Formula and code", key="formula", on_change="rerun")
    if not fold.open:
        return
    entries = [
        scene.numbers[n].entry for n in names if parse(n).arguments is not None or n in scene.trace
    ]
    maths, code = fold.columns([2, 3], gap="medium")
    with maths:
        if formula:
            st.latex(formula)
        for entry in entries:
            axes = " × ".join(axis.title for axis in entry.axes)
            shape = shape_of(scene.numbers, entry.name)
            show(tables.note(f"{entry.name} {shape}: {axes}. {entry.sentence}"))
            st.latex(entry.formula)
    code.code("\n".join(map(source_of, functions)), language="python")
