"""Curves and scatters, drawn by Plotly. Clicking a point explains it."""

import html
import math
from collections.abc import Sequence
from typing import Any

from transformer.analysis import Cell
from transformer.text import visible
from transformer.views.components.description import Description, describe

# Plotly cannot read the page's CSS colours, so these are chosen to work on light and on dark.
ACCENT, POSITIVE, NEGATIVE, QUIET = "#8468f5", "#ee6a24", "#1798ad", "rgba(135,141,168,0.55)"
QUERY, KEY, GRADIENT = "#e2478f", "#d49a00", "#e03e3e"
SERIES = (ACCENT, POSITIVE, NEGATIVE, "#878da8")
GRID = "rgba(135,141,168,0.2)"
TITLE_SIZE, LETTER_WIDTH, SHORT_TITLE = 15, 0.48, 24  # in pixels, ems and letters
# The legend's blank title keeps room for the chart's own when the legend wraps onto more lines.
LEGEND = {
    "font": {"size": 13},
    "orientation": "h",
    "x": 0,
    "y": 1,
    "yanchor": "bottom",
    "bgcolor": "rgba(0,0,0,0)",
    "title": {"text": " ", "side": "top", "font": {"size": 15}},
}
NO_HOVER: dict[str, Any] = {"hoverinfo": "skip", "hovertemplate": None}
# For a series that is only a mark or a guide, and whose coordinates mean nothing.
NOT_SAVED: dict[str, Any] = {"meta": "not saved"}
# For a log axis that spans too few powers of ten to read a value by.
FINE_TICKS = {"dtick": "D2", "minorloglabels": "complete", "tickfont": {"size": 14}}
ZOOMS = {"÷": "in", "×": "out"}  # by the sign of a change of scale

Series = dict[str, Any]


def escaped(text: str) -> str:
    """Escape text for Plotly, which reads HTML tags, $...$ as maths and %{...} as a placeholder."""
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def plain(label: str) -> str:
    return escaped(visible(label))


def _shrinking(title: str) -> str:
    """Let CSS shrink a long title to fit, because Plotly does not wrap titles."""
    if (length := len(html.unescape(title))) <= SHORT_TITLE:
        return title
    share = 96 / (LETTER_WIDTH * length)
    return f'<span style="font-size:clamp(10px,{share:.2f}cqw,{TITLE_SIZE}px)">{title}</span>'


def series(
    name: str,
    x: Sequence[float],
    y: Sequence[float],
    colour: str,
    cells: Sequence[Cell] = (),
    **style: Any,
) -> Series:
    """A `line` or a `marker` in `style` need only give what differs from the usual one."""
    return {
        "type": "scatter",
        "name": name,
        "x": list(x),
        "y": list(y),
        "customdata": [str(cell) for cell in cells] or None,
        "mode": "lines+markers" if cells else "lines",
        "line": {"color": colour, "width": 2} | style.pop("line", {}),
        "marker": {"color": colour, "size": 5} | style.pop("marker", {}),
        "unselected": {"marker": {"opacity": 1}},
        "hovertemplate": "%{x}: %{y:.7~g}<extra>%{fullData.name}</extra>",
    } | style


def log_axis(title: str, **settings: Any) -> dict[str, Any]:
    return {"title": f"{title} (log scale)", "type": "log", **settings}


def upright_line(x: float, colour: str, width: float) -> dict[str, Any]:
    line = {"color": colour, "width": width}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def callout(x: float, y: float, text: str, leftwards: bool, below: bool = False) -> dict[str, Any]:
    """A label for a point that the caption quotes. On a log axis, `y` is the logarithm."""
    return {
        "x": x,
        "y": y,
        "text": escaped(text),
        "ax": -14 if leftwards else 14,
        "ay": 18 if below else -18,
        "xanchor": "right" if leftwards else "left",
        "arrowhead": 2,  # a dot would be taken for one of the data
        "arrowwidth": 1.5,
        "arrowcolor": SERIES[-1],
        "bgcolor": "white",  # the page's CSS changes this to the colour of the card
        "bordercolor": SERIES[-1],
        "borderpad": 2,
        "font": {"size": 13},
    }


def _finite(values: Sequence[Any]) -> list[Any]:
    """JSON has no NaN, and Plotly leaves a gap for null."""
    return [None if isinstance(v, float) and not math.isfinite(v) else v for v in values]


def chart(
    id: str,
    title: str,
    data: Sequence[Series],
    x: str | dict[str, Any],
    y: str | dict[str, Any],
    height: int,
    **layout: Any,
) -> Description:
    """`x` and `y` are the axes' titles, or all their settings."""

    def axis(settings: str | dict[str, Any]) -> dict[str, Any]:
        given = {"title": settings} if isinstance(settings, str) else settings
        title = {"text": given["title"], "standoff": 14, "font": {"size": 13}}
        common = {"gridcolor": GRID, "zerolinecolor": QUIET, "fixedrange": True, "automargin": True}
        return common | given | {"title": title}

    usual: dict[str, Any] = {
        "title": {
            "text": _shrinking(title),
            "font": {"size": TITLE_SIZE},
            "x": 0.01,
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 14, "l": 8},
        },
        "xaxis": axis(x),
        "yaxis": axis(y),
        "margin": {"l": 16, "r": 16, "t": 62, "b": 12},
        "legend": LEGEND,
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "hovermode": "closest",
        "dragmode": False,
    }
    data = [each | {axis: _finite(each[axis]) for axis in each.keys() & {*"xy"}} for each in data]
    across, up = (usual[name]["title"]["text"] for name in ("xaxis", "yaxis"))
    alt = html.unescape(f"{title}: {up} against {across}")
    return describe(
        "chart", id=id, key=id, data=data, layout=usual | layout, height=height, alt=alt
    )


def with_remark(chart: Description, text: str) -> Description:
    """Add a few words at the top left, inside the axes."""
    corner = {"xref": "paper", "yref": "paper", "x": 0, "y": 1, "xanchor": "left", "yanchor": "top"}
    remark = {"text": escaped(text), "showarrow": False, "font": {"size": 13}, **corner}
    layout = chart["layout"] | {"annotations": [remark]}
    return chart | {"layout": layout, "alt": f"{chart['alt']}. {text}"}


def in_two_panels(chart: Description, step: str) -> Description:
    """Draw a chart's two series side by side, each with an x axis of its own.

    `step` says how the second one's scale differs.
    """
    (first, second), layout = chart["data"], chart["layout"]
    left, right = (layout["xaxis"] | {"domain": domain} for domain in ([0, 0.46], [0.54, 1]))
    sign, _, times = step.partition(" ")
    zoom = f"zoomed {ZOOMS[sign]} {times} times" if times else "on its own scale"
    right["title"] = right["title"] | {"text": f"{right['title']['text']}, {zoom}"}
    return chart | {
        "data": [first, second | {"xaxis": "x2"}],
        "layout": layout | {"xaxis": left, "xaxis2": right | {"anchor": "y"}},
        "alt": f"{chart['alt']}. The second panel has its own scale: {step}.",
    }
