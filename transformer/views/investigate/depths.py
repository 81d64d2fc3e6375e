"""Curves that follow one number from the embeddings up through the layers."""

from transformer.analysis import Cell, Numbers
from transformer.views.components import charts

MAX_TICKS = 8


def named(depth: str) -> str:
    """A depth as it is shown. The embeddings are what the first layer starts from."""
    return "start" if depth == "embed" else depth


def curve(numbers: Numbers, name: str, cells: dict[str, Cell], colour: str) -> charts.Series:
    """A curve through these cells, which are keyed by the name of their depth."""
    return charts.series(
        name,
        range(len(cells)),
        [*map(numbers.value, cells.values())],
        colour,
        [*cells.values()],
        text=[*map(named, cells)],
        hovertemplate="%{text}: %{y:.7~g}<extra>%{fullData.name}</extra>",
    )


def axis(title: str, depths: list[str]) -> dict[str, object]:
    """An axis of depths that always labels the first and the last.

    The first label is a word, so no other is put within a step of it.
    """
    step = 1 + len(depths) // MAX_TICKS
    ticks = [0, *range(len(depths) - 1, step - 1, -step)]
    return {"title": title, "tickvals": ticks, "ticktext": [named(depths[at]) for at in ticks]}
