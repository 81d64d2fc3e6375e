"""What rounding saves, and what it does to the model's vectors, its guesses and its loss."""

from collections.abc import Mapping
from typing import NamedTuple

from torch import Tensor

from transformer.analysis import PROBABILITIES, Cell, call
from transformer.analysis.quantization import FULL_BITS, Rounding
from transformer.scene.choices import Choices
from transformer.scene.rounding import chosen_rounding
from transformer.scene.scene import Scene, top
from transformer.views.build.quantization.addresses import PARTS, at_point
from transformer.views.build.quantization.losses import Point
from transformer.views.build.quantization.sample import Sample
from transformer.views.build.quantization.weights import USUAL_GROUP
from transformer.views.components import Description, Provenance, charts, stamped, tables
from transformer.views.components.probability_bars import full_bar, with_full_bar

BEFORE, AFTER = call("unrounded", PROBABILITIES), call("rounded", PROBABILITIES)
FEWEST_BITS, MOST_BITS = map(int, Choices.range_of("bits"))
BITS = range(FEWEST_BITS, MOST_BITS + 1)
LISTED = 7  # how many of each model's likeliest tokens are listed
LUCK = "One guess can get better with fewer bits, by luck. “Memory and loss” is a fairer test."
THE_REST = "The rest is not rounded: embeddings (a vector for each token), output, norms, biases."


class Guesses(NamedTuple):
    """The probabilities at the chosen position."""

    before: Tensor
    after: Tensor


def compared(scene: Scene) -> Provenance:
    rounding = chosen_rounding(scene.choices)
    title = scene.loaded.unrounded.full_title
    return Provenance(model=f"{title}, before and after rounding to {rounding.bits} bits")


def guesses(scene: Scene) -> Guesses:
    return Guesses(*(scene.numbers[name].read(scene.predicted_at) for name in (BEFORE, AFTER)))


def guess_table(scene: Scene, height: int) -> Description:
    (before, after), position = guesses(scene), scene.predicted_at
    if not (before.isfinite().all() and after.isfinite().all()):
        return tables.table("rounded-guess", "No guess: the numbers overflow", [], [], height)
    # Both first choices lead, because the finding quotes them. The others go by the higher of their
    # two probabilities, so that a token which the rounding has raised is not out of sight.
    likely, higher = [*top(before, LISTED), *top(after, LISTED)], before.maximum(after)
    likely.sort(key=lambda token: -float(higher[token]))
    tokens = dict.fromkeys([*top(before, 1), *top(after, 1), *likely])
    full = full_bar(max(float(before.max()), float(after.max())))
    rows = [
        tables.row(
            tables.token(scene.trace.output_label(token)),
            tables.traced(scene.numbers, BEFORE, position, token, full=full),
            tables.traced(scene.numbers, AFTER, position, token, full=full),
        )
        for token in tokens
    ]
    headers = ["label" if scene.config.labels else "token", "before", "after"]
    title = f"Probabilities {scene.predicted_for}"
    table = tables.table("rounded-guess", title, headers, rows, height)
    legend = " ".join(filter(None, [LUCK, with_full_bar(table, full).get("legend")]))
    return stamped(table | {"legend": legend}, compared(scene))


def error_cells(scene: Scene) -> list[Cell]:
    streams = (f"{scene.stack}.{layer}.resid_post" for layer in range(scene.depth))
    return [Cell(call("rounding_error", name), (scene.token,)) for name in streams]


def error_chart(scene: Scene, height: int) -> Description:
    cells = error_cells(scene)
    errors = [*map(scene.numbers.value, cells)]
    curve = charts.series("error", range(len(cells)), errors, charts.POSITIVE, cells)
    title = f"The error in the vector of {charts.escaped(scene.token_name)}"
    x = {"title": "layer", "dtick": 1 + len(cells) // 12, "range": [-0.5, len(cells) - 0.5]}
    y = {
        "title": "how far it moved, as a share of its length",
        "rangemode": "tozero",
        "tickformat": ".3~%",
    }
    chart = charts.chart("rounding-error", title, [curve], x, y, height)
    return stamped(chart, compared(scene))


def memory_of(scene: Scene, point: Point) -> float:
    """In bytes."""
    return 1e6 * scene.numbers.value(Cell(at_point("all_megabytes", point), (0,)))


def memory_table(scene: Scene) -> Description:
    numbers, rounding = scene.numbers, chosen_rounding(scene.choices)
    full = max(memory_of(scene, point) for point in (None, rounding)) / 1e6

    def row(title: str, function: str, at: int) -> Description:
        names = (at_point(function, point) for point in (None, rounding))
        return tables.row(title, *(tables.traced(numbers, name, at, full=full) for name in names))

    rows = [row(title, "megabytes", at) for at, title in enumerate(PARTS)]
    rows.append(row("In all", "all_megabytes", 0) | {"chosen": True})
    headers = ["part", f"{FULL_BITS} bits", f"{rounding.bits} bits"]
    table = tables.table("rounded-memory", "The memory it would take, in MB", headers, rows)
    return stamped(table | {"legend": THE_REST}, compared(scene))


def groups_compared(chosen: Rounding) -> tuple[int | None, int | None]:
    """The chosen group size, and one of the other kind."""
    return chosen.group, None if chosen.group else USUAL_GROUP


def loss_points(chosen: Rounding) -> list[Point]:
    """In the order of measuring: the curves grow outwards from the chosen number of bits."""
    nearest_first = sorted(BITS, key=lambda bits: abs(bits - chosen.bits))
    groups = groups_compared(chosen)
    return [None, *(Rounding(bits, group) for bits in nearest_first for group in groups)]


def loss_chart(
    scene: Scene, sample: Sample, known: Mapping[Point, float], progress: str, height: int
) -> Description:
    chosen, ends = chosen_rounding(scene.choices), [BITS[0], BITS[-1]]

    def cell(point: Point) -> Cell:
        return Cell(at_point("sample_loss", point), (0,))

    data = []
    if None in known:
        level, dashed = [known[None]] * len(ends), {"dash": "dash"}
        data.append(
            charts.series("not rounded", ends, level, charts.ACCENT, [cell(None)] * 2, line=dashed)
        )
    for group, colour in zip(
        groups_compared(chosen), (charts.POSITIVE, charts.NEGATIVE), strict=True
    ):
        points = [point for bits in BITS if (point := Rounding(bits, group)) in known]
        x, y = [point.bits for point in points], [known[point] for point in points]
        name, marker = Rounding(chosen.bits, group).sharing, {"size": 8}
        data.append(charts.series(name, x, y, colour, [*map(cell, points)], marker=marker))
    chart = charts.chart(
        "rounding-loss",
        f"The loss on {sample.title}. {progress}" if progress else f"The loss on {sample.title}",
        data,
        {"title": "bits for each weight", "dtick": 1, "range": [ends[0] - 0.3, ends[1] + 0.3]},
        {"title": "loss (lower is better)", "rangemode": "tozero"},
        height,
        shapes=[charts.upright_line(chosen.bits, charts.QUIET, 1)],
    )
    return stamped(chart, Provenance(model=scene.loaded.unrounded.full_title))
