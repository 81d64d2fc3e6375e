"""The chart of some shares of right answers during a run."""

from collections.abc import Sequence

from transformer.training.history import History
from transformer.views.components import Description, charts

SHARE_AXIS = {"range": [0, 1.06], "tickformat": ".0%", "dtick": 0.25}
GUESSING = 0.1
GUESSING_LINE = {
    "type": "line",
    "name": "blind guessing",
    "xref": "paper",
    "x0": 0,
    "x1": 1,
    "y0": GUESSING,
    "y1": GUESSING,
    "line": {"color": charts.QUIET, "width": 1.5, "dash": "dash"},
}


def curve(
    name: str, steps: Sequence[int], shares: Sequence[float], colour: str, dash: str = "solid"
) -> charts.Series:
    hover = "step %{x}: %{y:.1%}<extra>%{fullData.name}</extra>"
    style = {"mode": "lines+markers", "line": {"dash": dash}, "hovertemplate": hover}
    return charts.series(name, steps, shares, colour, (), **style)


def during_the_run(
    id: str, title: str, curves: Sequence[charts.Series], history: History, step: int, height: int
) -> Description:
    place = {"xref": "paper", "x": 1, "y": 0, "yanchor": "bottom", "showarrow": False}
    return charts.chart(
        id,
        title,
        curves,
        {"title": "Training step", "range": [0, history.plan.steps * 1.01]},
        {"title": "Share of unseen sums", **SHARE_AXIS},
        height,
        shapes=[GUESSING_LINE, charts.upright_line(step, charts.QUIET, 1.5)],
        annotations=[{"text": "dashed: a blind guess gets 10%", **place}],
        showlegend=True,
    )
