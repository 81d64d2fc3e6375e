"""One norm at work on one token, and the same statistics through the whole stack."""

import math

import torch
from torch import Tensor

from transformer.analysis import Cell
from transformer.scene.scene import Scene
from transformer.trace import Entry
from transformer.views.common.phrases import figure
from transformer.views.components import (
    Description,
    Views,
    charts,
    controls,
    of_tensor,
    picture,
    stamped,
    tables,
)
from transformer.views.components.shared_scales import Extent, share_scale, shared, step_between
from transformer.views.layernorm.choices import NormChoices

MAX_CURVES = 12
HEIGHT, GAP = 525, 7
TOWERING = 3  # how many times as long as every other a vector must be to need a word about it
TABS = {"one": "One norm", "layers": "Through the layers"}
IN_EACH_LAYER, OUTSIDE = ("attn", "cross", "mlp"), ("embed", "final", "output")


def available(scene: Scene) -> dict[str, Entry]:
    """The output of each norm that this tab can show, by its value of the `norm` choice."""
    kinds = IN_EACH_LAYER + (OUTSIDE if scene.tab(TABS) == "one" else ())
    found = scene.trace.select(stack=scene.stack, layer=(scene.layer, None), step="out")
    by_sublayer = {entry.sublayer: entry for entry in found}
    return {kind: by_sublayer[name] for kind in kinds if (name := f"{kind}_norm") in by_sublayer}


def chosen(scene: Scene, choices: NormChoices) -> str:
    return choices.norm if choices.norm in available(scene) else "attn"


def control(scene: Scene, choices: NormChoices) -> Description:
    side = "Before" if scene.config.norm_place == "pre" else "After"
    titles = {
        "attn": f"{side} attention",
        "cross": f"{side} cross-attention",
        "mlp": f"{side} feed-forward",
        "embed": "After the embeddings",
        "final": "Final norm",
        "output": "Before the logits",
    }
    return controls.select(
        "Norm", "norm", chosen(scene, choices), {kind: titles[kind] for kind in available(scene)}
    )


def size_word(scene: Scene) -> str:
    return "spread" if scene.config.norm == "layer" else "size"


def typical_size(scene: Scene, vector: Tensor) -> str:
    """As this model's norm measures it: the standard deviation, or the root mean square."""
    centred = vector - vector.mean() if scene.config.norm == "layer" else vector
    return figure(centred.square().mean().sqrt())


def typical_gain(scene: Scene, entry: Entry) -> str:
    return figure(scene.numbers[f"weight({entry.module}.gain)"].read().median(), 2)


def values(scene: Scene, entry: Entry) -> Description:
    numbers, token, centred = scene.numbers, scene.token, scene.config.norm == "layer"

    def learned(part: str, title: str) -> picture.Picture:
        drawn = picture.vector(numbers, f"weight({entry.module}.{part})", title=title, id=part)
        drawn.scale.unclip()
        return drawn

    standard = "Step 1: divided by the old size"
    gains = f"Step 2: times these learned gains, typically {typical_gain(scene, entry)}"
    weights = [learned("gain", gains)]
    if centred:
        standard = "Step 1: minus the mean, and divided by the old spread"
        weights.append(learned("bias", "Step 3: plus these learned shifts, called the bias"))
    before = picture.vector(
        numbers, entry.inputs[0], token, title=f"Before: {scene.token_name}", id="before"
    )
    standardized = picture.vector(
        numbers, f"standardized({entry.name})", token, title=standard, id="standardized"
    )
    after = picture.vector(numbers, entry.name, token, title="After", id="after")
    for drawn in (before, standardized, after):
        now = "now " if drawn is standardized else ""
        drawn.title += f" ({size_word(scene)} {now}{typical_size(scene, drawn.values)})"
    share_scale(before, standardized, after)
    return picture.stack(before, standardized, *weights, after, height=100 if centred else 126)


def statistics(scene: Scene, entry: Entry) -> Views:
    numbers, token = scene.numbers, scene.token
    statistics = [
        (tables.traced(numbers, name, token), numbers[name].entry.title.lower())
        for name in entry.inputs[1:]
    ]
    divisor, term = statistics[-1]
    yield tables.facts(
        *statistics[:-1],
        (divisor, f"{size_word(scene)} ({term})"),
        (tables.traced(numbers, f"length({entry.inputs[0]})", token), "length"),
    )
    yield stamped(spread(scene, entry), of_tensor(numbers, entry.name))


def spread(scene: Scene, entry: Entry) -> Description:
    """Histograms from before the norm and after it. If one would be a spike, each has a panel."""
    names = {"before": entry.inputs[0], "after step 1": f"standardized({entry.name})"}
    vectors = [scene.numbers[name].read(scene.token) for name in names.values()]
    step = step_between(*shared([*map(Extent.of, vectors)]))
    histograms = [
        {
            "type": "histogram",
            "name": label,
            "x": vector.tolist(),
            "marker": {"color": colour},
            "opacity": 0.65,
            "bingroup": label if step else "all",
            "nbinsx": 80,
        }
        for label, vector, colour in zip(
            names, vectors, (charts.POSITIVE, charts.ACCENT), strict=True
        )
    ]
    y = charts.log_axis("dimensions", dtick=1)
    chart = charts.chart(
        "spread",
        "How many of the numbers have each value",
        histograms,
        "value",
        y,
        442,
        barmode="overlay",
    )
    return charts.in_two_panels(chart, step["brief"]) if step else chart


def first_token(scene: Scene) -> str:
    return "class token" if scene.config.reads_images else "first token"


def drawn_tokens(scene: Scene) -> list[int]:
    if scene.config.reads_images:  # neighbours in the list would all be from one row
        spread_out = torch.linspace(1, len(scene.labels) - 1, MAX_CURVES).int().tolist()
        longest = int(lengths(scene).nan_to_num().amax(dim=0).argmax())
        return sorted({0, scene.token, longest, *spread_out})
    return sorted({0, *scene.window(MAX_CURVES)})


def _of_each_layer(scene: Scene, sublayer: str, step: str) -> list[str]:
    return [e.name for e in scene.trace.select(stack=scene.stack, sublayer=sublayer, step=step)]


def length_names(scene: Scene) -> list[str]:
    return [f"length({name})" for name in _of_each_layer(scene, "", "resid_post")]


def lengths(scene: Scene) -> Tensor:
    """[layer, token]"""
    return torch.stack([scene.numbers[name].read() for name in length_names(scene)])


def towering_token(scene: Scene, lengths: Tensor) -> int | None:
    """The token whose line lies far above all the others, if there is one."""
    drawn = drawn_tokens(scene)
    if len(drawn) < 2 or not lengths.isfinite().all():
        return None
    longest, places = lengths[:, drawn].topk(2)
    layer = int((longest[:, 0] - TOWERING * longest[:, 1]).argmax())
    is_towering = longest[layer, 0] > TOWERING * longest[layer, 1]
    return drawn[int(places[layer, 0])] if is_towering else None


def quoted_layer(scene: Scene, lengths: Tensor, towering: int) -> int:
    """Where a towering line peaks or, if the marked one catches up, where it is furthest ahead."""
    line, marked = lengths[:, towering], lengths[:, scene.token]
    return int((line if line.max() > TOWERING * marked.max() else line / marked).argmax())


def _cancelling(scene: Scene, line: Tensor) -> list[Description]:
    """A label for the fall of a huge vector, which would look like a fault.

    Where layers only add, a vector can shrink this much only if nearly its opposite is added.
    """
    only_adds = scene.config.residual and scene.config.norm_place == "pre"
    falls = (line[:-1] > TOWERING * line[1:]) & (line[1:] > 0)
    if not only_adds or not falls.any():
        return []
    layer = int(falls.int().argmax()) + 1
    midway = float(line[layer - 1 : layer + 1].log10().mean())
    text = f"Layer {layer} cancels most of it, by adding nearly its opposite"
    if layer == scene.depth - 1 and scene.stack == scene.config.last_stack:
        text = "The last layer cancels most of it. No token reads it after that"
    return [charts.callout(layer - 0.5, midway, text, leftwards=layer > scene.depth / 2)]


def _quoted_lengths(scene: Scene) -> list[Description]:
    """Labels for both ends of the marked token's line, and for the peak of a towering one."""
    table, last = lengths(scene), scene.depth - 1
    points = {(0, scene.token), (last, scene.token)}
    towering = towering_token(scene, table)
    if towering is not None and towering != scene.token:
        points.add((quoted_layer(scene, table, towering), towering))
    labels = [
        charts.callout(layer, math.log10(length), figure(length), leftwards=layer > last / 2)
        for layer, token in sorted(points)
        if 0 < (length := float(table[layer, token])) < math.inf
    ]
    return labels if towering is None else labels + _cancelling(scene, table[:, towering])


def through_layers(
    scene: Scene, id: str, title: str, when: str, names: list[str], log: bool
) -> Description:
    """A chart with a curve for each token. `names` has one quantity for each layer."""
    by_layer = [scene.numbers[name].read().tolist() for name in names]

    def curve(position: int, colour: str, **style: object) -> charts.Series:
        role = {scene.token: " (marked token)", 0: f" ({first_token(scene)})"}.get(position, "")
        label = charts.plain(scene.labels[position]) + role
        values = [layer[position] for layer in by_layer]
        cells = [Cell(name, (position,)) for name in names]
        return charts.series(label, range(len(names)), values, colour, cells, **style)

    others = [at for at in drawn_tokens(scene) if at not in (0, scene.token)]
    quiet = {"showlegend": False, "line": {"width": 1}, "marker": {"size": 3}}
    data = [curve(position, charts.QUIET, **quiet) for position in others]
    data += [curve(0, charts.POSITIVE)] if scene.token else []
    data.append(curve(scene.token, charts.ACCENT))
    y = charts.log_axis(title.lower(), **charts.FINE_TICKS) if log else title.lower()
    return charts.chart(id, f"{title} {when}", data, f"layer ({scene.depth})", y, HEIGHT)


def through_the_stack(scene: Scene, choices: NormChoices) -> list[Description]:
    norm, is_centred = f"{chosen(scene, choices)}_norm", scene.config.norm == "layer"
    spread, arriving = size_word(scene).capitalize(), "on arriving at the norm, which"
    curves = [
        ("residual-norm", "Length", "of the vector after each layer", length_names(scene), True),
        (
            "deviation",
            spread,
            f"{arriving} divides by it",
            _of_each_layer(scene, norm, "std"),
            True,
        ),
    ]
    if is_centred:
        means = _of_each_layer(scene, norm, "mean")
        curves.append(("mean", "Mean", f"{arriving} subtracts it", means, False))
    first, *others = (through_layers(scene, *curve) for curve in curves)
    others = [chart | {"height": (HEIGHT + GAP) // len(others) - GAP} for chart in others]
    return [first | {"layout": first["layout"] | {"annotations": _quoted_lengths(scene)}}, *others]
