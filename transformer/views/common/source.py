"""The fold under each picture: the step's tensors, formulas and real source code."""

import inspect
import textwrap
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from transformer.analysis import parse
from transformer.scene.scene import Scene
from transformer.views.components import Description, Views, describe, side_by_side, tables
from transformer.views.components.formulas import mathml
from transformer.views.components.picture import shape_of
from transformer.views.host import Host, fold

FORMULA_FOLD, FORMULA_TITLE = "formula", "Formula and code"


def source_of(function: Callable[..., Any]) -> str:
    path = function.__module__.replace(".", "/")
    return f"# {path}.py, {function.__qualname__}\n{textwrap.dedent(inspect.getsource(function))}"


@cache
def highlighted(function: Callable[..., Any]) -> list[tuple[str, str]]:
    """A function's source as (kind, text) pairs, with kinds such as Keyword and Comment."""
    from pygments.lexers.python import PythonLexer  # imported late, as most visits never need it

    return [(" ".join(kind), text) for kind, text in PythonLexer().get_tokens(source_of(function))]


def formula_and_code(
    scene: Scene,
    host: Host,
    names: Sequence[str],
    *functions: Callable[..., Any],
    formula: str = "",
) -> Description | None:
    """The fold with these tensors' formulas and these functions' source.

    Tensors that the model does not have are skipped. A saved file has no such fold.
    """

    def content() -> Views:
        known = [name for name in names if parse(name).arguments is not None or name in scene.trace]
        maths = [describe("formula", mathml=mathml(formula))] if formula else []
        for entry in (scene.numbers[name].entry for name in known):
            axes = " × ".join(axis.title for axis in entry.axes)
            shape = shape_of(scene.numbers, entry.name)
            maths.append(tables.note(f"{entry.name} {shape}: {axes}. {entry.sentence}"))
            maths.append(describe("formula", mathml=mathml(entry.formula)))
        yield side_by_side([2, 3], maths, describe("code", pieces=[*map(highlighted, functions)]))

    return None if host.is_recording else fold(host, FORMULA_TITLE, FORMULA_FOLD, content())


def closed_formula_and_code(host: Host) -> Description:
    """The same fold, for a page that makes its scene only once the fold is open."""
    return fold(host, FORMULA_TITLE, FORMULA_FOLD, iter(()))
