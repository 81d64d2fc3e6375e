"""The ways of telling a Transformer where each token stands."""

from functools import lru_cache
from pathlib import Path

import torch
from torch import Tensor

from transformer.analysis.derived_attention import turned_everywhere
from transformer.analysis.derived_vectors import describe_weight
from transformer.analysis.numbers import Numbers
from transformer.analysis.quantity import Cell, Quantity
from transformer.checkpoints.hub import cached_folder
from transformer.checkpoints.registry import SHORT_NAMES
from transformer.checkpoints.weights import read_weight
from transformer.errors import InputError
from transformer.model.config import Config
from transformer.model.positions import distance_buckets
from transformer.ui import charts, picture
from transformer.ui.bridge import Description
from transformer.ui.controls import slider
from transformer.ui.model_choice import does_not_apply
from transformer.ui.picture import Picture, Scale
from transformer.ui.screen import Screen

BASES = (2, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000)
DIAL_POSITIONS = 12
SLID_POSITIONS = 24
# A model to borrow a learned table from, when the current one has none of that kind.
LENDERS = {
    "learned": ("gpt2", "decoder.position_table"),
    "relative": ("t5", "encoder.distance_table"),
}


def sinusoid_controls(screen: Screen) -> list[Description]:
    choices = screen.choices
    return [
        slider("Length", "length", choices.length),
        slider("Width", "width", choices.width, step=2),
        slider("Base", "base", choices.base, stops=BASES),
    ]


def sinusoid_name(screen: Screen) -> str:
    return f"sinusoid({screen.choices.length},{screen.choices.width},{screen.choices.base})"


def sinusoid(screen: Screen) -> Picture:
    return picture.matrix(screen.numbers, sinusoid_name(screen), title="Sinusoidal (2017)")


def learned(screen: Screen, table: str, owner: str) -> Picture:
    rows = range(min(screen.choices.length, screen.numbers[table].shape[0]))
    return picture.matrix(screen.numbers, table, rows=rows, title=f"Learned ({owner})")


def rotary(screen: Screen) -> Picture:
    config, choices = screen.config, screen.choices
    is_own = config.positions == "rotary"
    name = f"turns({choices.length},{'own' if is_own else f'{choices.width},{choices.base}'})"
    title = f"Rotary ({screen.loaded.source.title})" if is_own else "Rotary"
    return picture.matrix(screen.numbers, name, title=f"{title}: cos of the angle")


def relative(screen: Screen, table: str, config: Config, causal: bool, owner: str) -> Picture:
    length = screen.choices.length
    offsets = torch.arange(length) - (length - 1 if causal else length // 2)
    buckets = distance_buckets(offsets, config, causal).tolist()
    bias = picture.matrix(screen.numbers, table, rows=buckets, title=f"Relative bias ({owner})")
    bias.rows.title, bias.rows.size, bias.rows.ticks = "key − query", length, offsets.tolist()
    return bias


def own(screen: Screen) -> Picture:
    """The current model's scheme, with positions down the side."""
    config, title = screen.config, screen.loaded.source.title
    if config.positions == "learned":
        return learned(screen, f"weight({screen.stack}.position_table.weight)", title)
    if config.positions == "relative":
        table = f"weight({screen.stack}.distance_table.weight)"
        bias = relative(screen, table, config, screen.stack == "decoder", title)
        bias.title += f", {screen.stack}" if config.has_cross_attention else ""
        return bias
    if config.positions == "rotary":
        return rotary(screen)
    name = f"sinusoid({screen.choices.length},{config.d_model},{config.position_base:.0f})"
    return picture.matrix(screen.numbers, name, title=f"Sinusoidal ({title})")


@lru_cache(maxsize=len(LENDERS))
def _stored(folder: Path, parameter: str) -> tuple[Config, Tensor]:
    return read_weight(folder, parameter)


def borrowed(screen: Screen, scheme: str) -> Picture | None:
    name, module = LENDERS[scheme]
    source, folder = SHORT_NAMES[name], cached_folder(SHORT_NAMES[name])
    if folder is None:
        return None
    try:
        config, values = _stored(folder, f"{module}.weight")
    except InputError:
        return None
    table = f"{name}.{module}"
    entry = describe_weight(table, f"{module}.weight", values.ndim, f"{source.title}’s")
    screen.numbers.borrow(Quantity(entry, lambda: values))
    if scheme == "learned":
        return learned(screen, table, source.title)
    return relative(screen, table, config, False, source.title)


def show_scheme(screen: Screen, scheme: str) -> None:
    if scheme == "sinusoidal":
        drawn: Picture | None = sinusoid(screen)
    elif scheme == screen.config.positions:
        drawn = own(screen)
    else:
        drawn = rotary(screen) if scheme == "rotary" else borrowed(screen, scheme)
    if drawn is None:
        lender = LENDERS[scheme][0]
        does_not_apply(
            scheme.capitalize(),
            f"These numbers are learned, so they come from {SHORT_NAMES[lender].title}.",
            lender,
        )
    else:
        picture.show(drawn, height=440)


def show_waves(key: str, drawn: Picture, first: int) -> None:
    """The chosen column of a picture as a curve, with three others to compare it with."""
    count = drawn.values.shape[1]
    first = min(first, count - 1)
    if drawn.name.startswith(("sinusoid", "turns")):  # its partner, and two slower ones
        others = [(first + step) % count for step in (1, max(count // 8, 2), max(count // 4, 3))]
    else:  # most learned columns are nearly flat, so take those that move most
        others = drawn.values[1:].std(dim=0, correction=0).topk(min(3, count)).indices.tolist()
    columns = dict.fromkeys([first, *others])
    x = drawn.rows.ticks or drawn.rows.places
    data = [
        charts.series(
            f"{drawn.columns.title} {column}",
            x,
            drawn.values[:, column].tolist(),
            colour,
            [Cell(drawn.name, (row, column)) for row in drawn.rows.places],
            marker={"color": colour, "size": 4},
        )
        for column, colour in zip(columns, charts.SERIES, strict=False)
    ]
    charts.chart(key, charts.escaped(drawn.title), data, drawn.rows.title, "value", 258)


def similarity(numbers: Numbers, drawn: Picture) -> Picture:
    name = f"cosine({len(drawn.rows.places)},{drawn.name})"
    cosines = picture.matrix(numbers, name, title=f"{drawn.title}: cosine similarity")
    cosines.scale = Scale("signed", 1, 1)
    return cosines


def own_similarity(screen: Screen) -> Picture:
    """With no position vectors to compare, show what two positions do to a score."""
    if screen.config.positions == "rotary":
        return slid(screen, screen.choices.length)
    if screen.config.positions == "relative":
        near, title = screen.window(), f"Bias between this text's positions, head {screen.head}"
        name = f"{screen.stack}.position_bias"
        return picture.matrix(
            screen.numbers, name, screen.head, rows=near, columns=near, title=title
        )
    return similarity(screen.numbers, own(screen))


def slid(screen: Screen, length: int = SLID_POSITIONS) -> Picture:
    name = f"slid({length},{screen.head},{screen.token},{screen.token},{screen.name('attn')})"
    scores = picture.matrix(
        screen.numbers, name, title=f"q · k of {screen.token_name} at any two positions"
    )
    scores.scale.unclip()
    return scores


def pair_of(screen: Screen) -> int:
    return min(screen.choices.dimension, screen.config.d_head // 2 - 1)


def show_dial(screen: Screen) -> None:
    config, pair = screen.config, pair_of(screen)
    data = []
    for letter, head, colour in (
        ("q", screen.head, charts.QUERY),
        ("k", screen.kv_head, charts.KEY),
    ):
        vector = screen.numbers[screen.name(f"attn.{letter}")].read(head, screen.token)
        x, y = turned_everywhere(vector, DIAL_POSITIONS, config)[
            :, pair :: config.d_head // 2
        ].T.tolist()
        across, up = ([end for value in values for end in (0, value)] for values in (x, y))
        data += [
            charts.series(
                letter,
                across,
                up,
                colour,
                opacity=0.35,
                hoverinfo="skip",
                hovertemplate=None,
                showlegend=False,
            ),
            charts.series(
                f"{letter} of {charts.plain(screen.labels[screen.token])}",
                x,
                y,
                colour,
                mode="markers+text",
                text=list(range(DIAL_POSITIONS)),
                textposition="top center",
                marker={"color": colour, "size": 9},
                hovertemplate="position %{text}: %{x:.7~g}, %{y:.7~g}<extra></extra>",
            ),
        ]
    y_axis = {"title": f"dimension {pair + config.d_head // 2}", "scaleanchor": "x"}
    title = f"Pair {pair}, turned to positions 0 to {DIAL_POSITIONS - 1}"
    charts.chart("dial", title, data, f"dimension {pair}", y_axis, 525)
