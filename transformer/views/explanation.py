"""The panel that says where a number came from."""

from dataclasses import replace

from transformer.analysis.explain import Explanation, explain
from transformer.analysis.explain.working import Line, Operand, Terms
from transformer.analysis.numbers import Numbers
from transformer.analysis.quantity import Cell
from transformer.errors import InputError
from transformer.ui.bridge import Description, draw
from transformer.ui.explaining import in_trace, split_trace
from transformer.ui.hand_edits import cells_of, parse_edits
from transformer.ui.picture import bars_of, vector
from transformer.ui.screen import Screen
from transformer.ui.tables import figure, sendable


def show(screen: Screen) -> None:
    session = screen.session
    for action, value in session.take("follow", "term"):
        if action == "follow":
            # A link in the panel stays within the trace that is being explained.
            session.follow(
                in_trace(split_trace(screen.choices.explain)[0], split_trace(str(value))[1])
            )
        elif isinstance(value, int) and value >= 0:
            session.term = value
    if not screen.choices.explain:
        return
    which, cell = split_trace(screen.choices.explain)
    try:
        numbers = screen.traces[which]()
        explanation = explain(numbers, Cell.parse(cell), session.term)
    except (InputError, IndexError):  # the text or the model has changed, and that cell is gone
        screen.choices.explain = ""
        return
    if screen.loaded.source.name == "by-hand" and cell in cells_of(
        parse_edits(screen.choices.edits)
    ):
        explanation = replace(explanation, edited=True)
    trail = [[cell, _short_name(cell)] for cell in session.trail]
    draw("explanation", trail=trail, cell=screen.choices.explain, **_describe(numbers, explanation))


def _short_name(cell: str) -> str:
    name = split_trace(cell)[1].split("[")[0]
    return (
        name.split("(")[0]
        if "(" in name
        else name.removeprefix("decoder.").removeprefix("encoder.")
    )


def _line(line: Line) -> list[Description | str]:
    return [
        figure(part.value, part.cell) | {"symbol": part.symbol}
        if isinstance(part, Operand)
        else part
        for part in line
    ]


def _terms(terms: Terms) -> Description:
    picture = bars_of(f"All {len(terms.values):,} terms", terms.over, terms.values)
    return {
        "over": terms.over,
        "shown": [
            {"label": term.label, "line": _line(term.line), "value": sendable(term.value)}
            for term in terms.shown
        ],
        "others": len(terms.values) - len(terms.shown),
        "rest": sendable(terms.rest),
        "total": sendable(terms.total),
        "picture": picture,
    }


def _describe(numbers: Numbers, explanation: Explanation) -> Description:
    working, entry = explanation.working, explanation.entry
    row = None
    if working.row is not None:
        *fixed, column = working.row.at
        row = vector(numbers, working.row.name, *fixed, title="The whole row" if fixed else "")
        row.outline = (column, column + 1)
    return {
        "title": entry.title,
        "role": entry.role,
        "sentence": explanation.sentence,
        "value": sendable(explanation.value),
        "edited": explanation.edited,
        "line": _line(working.line),
        "result": None if working.result is None else sendable(working.result),
        "terms": working.terms and _terms(working.terms),
        "row": row,
        "note": working.note,
    }
