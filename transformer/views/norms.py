"""One norm at work on one token, and the same statistics through the whole stack."""

from transformer.analysis.quantity import Cell
from transformer.ui import charts, controls, picture, tables
from transformer.ui.bridge import Description
from transformer.ui.screen import Screen

MOST_CURVES = 12


def available(screen: Screen) -> dict[str, str]:
    """This stack's norms around the chosen layer: choice -> tensor name, less its ending."""
    inside = {kind: screen.name(f"{kind}_norm") for kind in ("attn", "cross", "mlp")}
    outside = {kind: f"{screen.stack}.{kind}_norm" for kind in ("embed", "final", "output")}
    return {
        kind: name for kind, name in (inside | outside).items() if f"{name}.out" in screen.trace
    }


def chosen(screen: Screen) -> str:
    return screen.choices.norm if screen.choices.norm in available(screen) else "attn"


def control(screen: Screen) -> Description:
    side = "Before" if screen.config.norm_place == "pre" else "After"
    titles = {
        "attn": f"{side} attention",
        "cross": f"{side} cross-attention",
        "mlp": f"{side} feed-forward",
        "embed": "After the embeddings",
        "final": "Final norm",
        "output": "Before the logits",
    }
    return controls.select(
        "Norm", "norm", chosen(screen), {kind: titles[kind] for kind in available(screen)}
    )


def show_values(screen: Screen, norm: str) -> None:
    numbers, token, entry = screen.numbers, screen.token, screen.trace.entry(f"{norm}.out")
    centred = screen.config.norm == "layer"
    standard = (
        "Minus the mean, divided by the deviation" if centred else "Divided by the root mean square"
    )
    bias = (
        [
            picture.vector(
                numbers, f"weight({entry.module}.bias)", title="The bias, which is then added"
            )
        ]
        if centred
        else []
    )
    before = picture.vector(numbers, entry.inputs[0], token, title=f"Before: {screen.token_name}")
    standardized = picture.vector(numbers, f"standardized({entry.name})", token, title=standard)
    gain = picture.vector(
        numbers, f"weight({entry.module}.gain)", title="The gain, which multiplies that"
    )
    for weights in (gain, *bias):
        weights.scale.unclip()
    after = picture.vector(numbers, entry.name, token, title="After")
    picture.show_stacked(before, standardized, gain, *bias, after, height=100 if centred else 126)


def show_statistics(screen: Screen, norm: str) -> None:
    numbers, token, entry = screen.numbers, screen.token, screen.trace.entry(f"{norm}.out")
    statistics = [
        (tables.traced(numbers, name, token), numbers[name].entry.title.lower())
        for name in entry.inputs[1:]
    ]
    tables.facts(
        *statistics, (tables.traced(numbers, f"length({entry.inputs[0]})", token), "length")
    )
    stages = (
        ("before", entry.inputs[0], charts.POSITIVE),
        ("standardized", f"standardized({entry.name})", charts.ACCENT),
    )
    histograms = [
        {
            "type": "histogram",
            "name": label,
            "x": numbers[name].read(token).tolist(),
            "marker": {"color": colour},
            "opacity": 0.65,
            "bingroup": "all",
            "nbinsx": 80,
        }
        for label, name, colour in stages
    ]
    y = {"title": "dimensions (log scale)", "type": "log", "dtick": 1}
    charts.chart(
        "spread", "How the values are spread", histograms, "value", y, 442, barmode="overlay"
    )


def show_through_layers(screen: Screen, title: str, when: str, template: str, log: bool) -> None:
    """A curve per token. {} in the template stands for the layer."""
    names = [template.format(layer) for layer in range(screen.depth)]
    by_layer = [screen.numbers[name].read().tolist() for name in names]

    def curve(position: int, colour: str, **style: object) -> charts.Series:
        label = charts.plain(screen.labels[position]) + (" (first token)" if position == 0 else "")
        values, cells = (
            [layer[position] for layer in by_layer],
            [Cell(name, (position,)) for name in names],
        )
        return charts.series(label, range(len(names)), values, colour, cells, **style)

    others = [at for at in screen.window(MOST_CURVES) if at not in (0, screen.token)]
    quiet = {
        "showlegend": False,
        "line": {"color": charts.QUIET, "width": 1},
        "marker": {"color": charts.QUIET, "size": 3},
    }
    data = [curve(position, charts.QUIET, **quiet) for position in others]
    data += [curve(0, charts.POSITIVE)] if screen.token else []
    data.append(curve(screen.token, charts.ACCENT))
    y = (
        {
            "title": f"{title.lower()} (log scale)",
            "type": "log",
            "dtick": "D2",
            "minorloglabels": "complete",
            "tickfont": {"size": 14},
        }
        if log
        else title.lower()
    )
    charts.chart(
        f"layers-{title.split()[0]}", f"{title}, {when}", data, f"layer ({screen.depth})", y, 525
    )
