"""The ways of telling a Transformer where each token stands."""

import math
from dataclasses import replace
from typing import NamedTuple

import torch

from transformer.analysis import Cell, Numbers, parse
from transformer.analysis.derived_vectors import describe_weight, position_count
from transformer.analysis.quantity import Quantity
from transformer.checkpoints.registry import SHORT_NAMES
from transformer.errors import InputError
from transformer.model import Config
from transformer.model.positions import distance_buckets
from transformer.scene.scene import Scene, top
from transformer.views.common.phrases import figure
from transformer.views.common.refusals import model_offer
from transformer.views.components import Description, charts, message, picture
from transformer.views.components.controls import slider
from transformer.views.components.picture import Picture, Scale
from transformer.views.components.provenance import NO_MODEL, Provenance, of_tensor, stamped
from transformer.views.positions.choices import PositionChoices

BASES = (2, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000)
SLID_POSITIONS = 24
SCHEME_HEIGHT, STORED_HEIGHT = 515, 300
FLAT = 0.1  # a curve looks flat if it moves less than this share of what the liveliest one does
WAVES, MAX_WAVE_ROWS = 64, 256  # how many columns of a learned table are drawn, and rows


class Lender(NamedTuple):
    """A model to borrow a learned table from, when the current one has none of that kind."""

    model: str
    module: str

    @property
    def table(self) -> str:
        return f"{self.model}.{self.module}"


LENDERS = {
    "learned": Lender("gpt2", "decoder.position_table"),
    "relative": Lender("t5", "encoder.distance_table"),
}
BORROWED = {lender.table: lender for lender in LENDERS.values()}


def sinusoid_controls(choices: PositionChoices) -> list[Description]:
    return [
        slider("Length", "length", choices.length, of=PositionChoices),
        slider("Wave count", "width", choices.width, step=2, of=PositionChoices),
        slider("Slowness", "base", choices.base, stops=BASES, of=PositionChoices),
    ]


def sinusoid_name(choices: PositionChoices) -> str:
    return f"sinusoid({choices.length},{choices.width},{choices.base})"


def sinusoid(scene: Scene, choices: PositionChoices) -> Picture:
    drawn = picture.matrix(
        scene.numbers, sinusoid_name(choices), title="Sinusoidal waves (2017)", id="sinusoidal"
    )
    return replace(drawn, provenance=NO_MODEL)


def learned(scene: Scene, choices: PositionChoices, table: str, owner: str) -> Picture:
    rows = range(min(choices.length, position_count(scene.numbers, table)))
    return picture.matrix(scene.numbers, table, rows=rows, title=f"Learned ({owner})", id="learned")


def learned_waves(scene: Scene, table: str, owner: str) -> Picture:
    """A learned position table, rescaled and sorted by frequency so that its waves show.

    As it is stored, a few large columns hide the rest, and similar columns lie far apart.
    """
    stored = scene.numbers[table].read()[: position_count(scene.numbers, table)]
    name = f"rescaled({table})"
    moving = torch.tensor(top(stored[1:].nan_to_num().std(dim=0, correction=0), WAVES))
    spectrum = torch.fft.rfft(scene.numbers[name].read()[1:, moving].nan_to_num(), dim=0)
    frequency = spectrum.abs().argmax(dim=0)
    phase = spectrum.angle().gather(0, frequency[None])[0]
    # Fastest first. Phases span 2π, which is under 7, so they only break ties.
    columns = moving[(phase / 7 - frequency).argsort()].tolist()
    rows = range(1, len(stored), math.ceil(len(stored) / MAX_WAVE_ROWS))
    title = f"Learned, with its columns sorted ({owner})"
    drawn = picture.matrix(
        scene.numbers, name, rows=rows, columns=columns, title=title, id="learned-waves"
    )
    # The columns are numbered by rank, and the colours are relative, so neither has a true size.
    drawn.shape, drawn.rows.labels, drawn.rows.ticks = "", [*map(str, rows)], rows
    drawn.rows.chosen = scene.token if scene.token in rows else None
    drawn.columns.title, drawn.columns.size = "the columns that vary most", len(columns)
    drawn.columns.ticks = [*range(len(columns))]
    drawn.scale.limit, drawn.scale.words = 2.0, ("low for its column", "high")
    return drawn


def with_token_marked(scene: Scene, drawn: Picture) -> Picture:
    """Outline the row of the chosen token's position. Rows with ticks are distances instead."""
    if not drawn.rows.ticks and scene.token in drawn.rows.places:
        drawn.rows.chosen = scene.token
    return drawn


def own_with_waves(scene: Scene, choices: PositionChoices) -> list[Picture]:
    drawn = with_token_marked(scene, own(scene, choices))
    if scene.config.positions != "learned":
        return [drawn]
    drawn.title += ", as stored"
    return [drawn, learned_waves(scene, drawn.name, scene.loaded.source.title)]


def rotary(scene: Scene, choices: PositionChoices) -> Picture:
    config = scene.config
    is_own = config.positions == "rotary"
    name = f"turns({choices.length},{'own' if is_own else f'{choices.width},{choices.base}'})"
    title = f"Rotary turns ({scene.loaded.source.title})" if is_own else "Rotary turns (RoPE)"
    drawn = picture.matrix(scene.numbers, name, title=title, id="rotary")
    drawn.scale.words = ("half a turn", "not turned")
    return drawn if is_own else replace(drawn, provenance=NO_MODEL)


def relative(
    scene: Scene, choices: PositionChoices, table: str, config: Config, causal: bool, owner: str
) -> Picture:
    length = choices.length
    offsets = torch.arange(length) - (length - 1 if causal else length // 2)
    buckets = distance_buckets(offsets, config, causal).tolist()
    bias = picture.matrix(
        scene.numbers, table, rows=buckets, title=f"Relative bonus ({owner})", id="relative"
    )
    bias.shape = ""  # far distances share a row of the table, so it has fewer than are drawn
    bias.rows.title, bias.rows.size, bias.rows.ticks = (
        "distance to the token read",
        length,
        offsets.tolist(),
    )
    return bias


def own(scene: Scene, choices: PositionChoices) -> Picture:
    """The current model's scheme, with positions down the side."""
    config, title = scene.config, scene.loaded.source.title
    if config.positions == "learned":
        return learned(scene, choices, f"weight({scene.stack}.position_table.weight)", title)
    if config.positions == "relative":
        table = f"weight({scene.stack}.distance_table.weight)"
        bias = relative(scene, choices, table, config, scene.stack == "decoder", title)
        bias.title += f", {scene.stack}" if config.has_cross_attention else ""
        return bias
    if config.positions == "rotary":
        return rotary(scene, choices)
    name = f"sinusoid({choices.length},{config.d_model},{config.position_base:.0f})"
    return picture.matrix(scene.numbers, name, title=f"Sinusoidal ({title})", id="own")


def borrowed_table(scene: Scene, name: str) -> Quantity:
    lender, models = BORROWED[name], scene.loaded.models
    source, weight = models.on_disk()[lender.model], f"{lender.module}.weight"
    values = models.weight_of(source, weight)
    return Quantity(describe_weight(name, weight, values.ndim, f"{source.title}’s"), lambda: values)


def borrowed(scene: Scene, choices: PositionChoices, scheme: str) -> Description:
    lender, models = LENDERS[scheme], scene.loaded.models
    source = SHORT_NAMES[lender.model]
    try:
        scene.numbers[lender.table]
    except InputError:
        why = f"These numbers come from training, so {source.title} is needed to show them."
        return message(scheme.capitalize(), why, model_offer(models, lender.model)) | {"id": scheme}
    lent = Provenance(model=source.title)
    if scheme == "learned":
        waves = learned_waves(scene, lender.table, source.title)
        return picture.row(replace(waves, provenance=lent), height=SCHEME_HEIGHT)
    bias = relative(scene, choices, lender.table, models.config_of(source), False, source.title)
    return picture.row(replace(bias, provenance=lent), height=SCHEME_HEIGHT)


def scheme_of(scene: Scene, choices: PositionChoices, scheme: str) -> Description:
    if scheme in LENDERS and scheme != scene.config.positions:
        return borrowed(scene, choices, scheme)
    if scheme == "learned":
        return picture.row(own_with_waves(scene, choices)[-1], height=SCHEME_HEIGHT)
    draw = {"sinusoidal": sinusoid, "rotary": rotary}.get(scheme, own)
    return picture.row(with_token_marked(scene, draw(scene, choices)), height=SCHEME_HEIGHT)


def stored_table(scene: Scene, choices: PositionChoices) -> Description | None:
    """The learned table that Four schemes shows sorted, if there is one."""
    if scene.config.positions == "learned":
        return picture.row(own_with_waves(scene, choices)[0], height=STORED_HEIGHT)
    lender = LENDERS["learned"]
    owner = SHORT_NAMES[lender.model].title
    try:
        drawn = learned(scene, choices, lender.table, owner)
    except InputError:
        return None
    drawn.title, drawn.provenance = f"{drawn.title}, as stored", Provenance(model=owner)
    return picture.row(drawn, height=STORED_HEIGHT)


def _is_formula(drawn: Picture) -> bool:
    return parse(drawn.name).function in ("sinusoid", "turns")


def _movement(drawn: Picture) -> torch.Tensor:
    """How much each column changes. Position 0 is left out, as it is often unlike the rest."""
    return drawn.values[1:].std(dim=0, correction=0)


def _is_flat(drawn: Picture, column: int) -> bool:
    movement = _movement(drawn)
    is_learned_vector = not _is_formula(drawn) and not drawn.rows.ticks
    return is_learned_vector and bool(movement[column] < FLAT * movement.max())


def curves_of(drawn: Picture, first: int) -> list[int]:
    """The chosen column, and three to compare it with. A flat one comes last, to be drawn grey."""
    count = drawn.values.shape[1]
    first = min(first, count - 1)
    if _is_formula(drawn):  # the next column, and two slower ones
        others = [(first + step) % count for step in (1, max(count // 8, 2), max(count // 4, 3))]
    else:  # most learned columns are nearly flat, so take those that move most
        others = top(_movement(drawn), 3)
    return [*dict.fromkeys([*others, first] if _is_flat(drawn, first) else [first, *others])]


def _largest_of(drawn: Picture, column: int) -> dict[str, object]:
    """A chart's marks for the distance with the largest bonus."""
    curve = drawn.values[:, column]
    if not drawn.rows.ticks or not curve.isfinite().all():
        return {}
    row = int(curve.argmax())
    x, y = drawn.rows.ticks[row], float(curve[row])
    return {
        "shapes": [charts.upright_line(x, charts.QUIET, 1.5)],
        "annotations": [charts.callout(x, y, figure(y), leftwards=row > len(curve) / 2)],
    }


def waves(scene: Scene, id: str, drawn: Picture, first: int) -> Description:
    """A few columns of a picture as curves, with large dots at the chosen token's position."""
    columns, x = curves_of(drawn, first), drawn.rows.ticks or drawn.rows.places
    marked = None if drawn.rows.ticks else scene.token
    data = []
    for rank, (column, colour) in enumerate(zip(columns, charts.SERIES, strict=False)):
        flat = " (nearly flat)" if _is_flat(drawn, column) else ""
        # A wave's neighbour is about as fast, and the two would tangle if both were strong.
        is_faint = rank == 1 and _is_formula(drawn)
        data.append(
            charts.series(
                f"{drawn.columns.title} {column}{flat}",
                x,
                drawn.values[:, column].tolist(),
                colour,
                [Cell(drawn.name, (row, column)) for row in drawn.rows.places],
                line={"width": 0.6 if is_faint else 2},
                marker={"size": [11 if at == marked else 3 for at in x], "line": {"width": 0}},
            )
        )
    across, marks = drawn.rows.title, _largest_of(drawn, columns[0])
    if marked is not None and marked in x:
        across += f" (the large dots are at {marked}, where {scene.token_name} stands)"
        marks = {"shapes": [charts.upright_line(marked, charts.QUIET, 1.5)]}
    title, across = charts.escaped(drawn.title), charts.escaped(across)
    return stamped(charts.chart(id, title, data, across, "value", 258, **marks), drawn.provenance)


def similarity(numbers: Numbers, drawn: Picture) -> Picture:
    name = f"cosine({len(drawn.rows.places)},{drawn.name})"
    cosines = picture.matrix(
        numbers, name, title=f"{drawn.title}: how alike two positions are", id=drawn.id
    )
    cosines.scale, cosines.provenance = Scale("signed", 1, 1), drawn.provenance
    return cosines


def _near_and_far(at: int, last: int) -> list[tuple[int, int]]:
    """The cells that compare a position with its neighbour, and with the furthest one."""
    near = at + 1 if at < last else max(at - 1, 0)
    far = last if at <= last / 2 else 0
    return [(at, other) for other in dict.fromkeys((near, far))] if at <= last else []


def _largest_bonus(scene: Scene, bias: Picture) -> tuple[int, int]:
    row, places = bias.values[bias.rows.places.index(scene.token)], bias.columns.places
    if scene.config.is_causal(scene.stack):  # it cannot read the later ones
        row = row[: places.index(scene.token) + 1]
    return scene.token, places[int(row.argmax())]


def own_similarity(scene: Scene, choices: PositionChoices) -> Picture:
    """How alike the model's positions are.

    Rotary and relative schemes have no position vectors, so their effect on a score is shown.
    """
    if scene.config.positions == "rotary":
        return slid(scene, choices.length)
    if scene.config.positions == "relative":
        near, title = scene.window(), f"The bonus for distance, in head {scene.head}"
        name = f"{scene.stack}.position_bias"
        bias = picture.matrix(
            scene.numbers,
            name,
            scene.head,
            rows=near,
            columns=near,
            title=title,
            chosen=scene.token,
        )
        return replace(bias, framed=[_largest_bonus(scene, bias)])
    cosines = with_token_marked(scene, similarity(scene.numbers, own(scene, choices)))
    return replace(cosines, framed=_near_and_far(scene.token, len(cosines.values) - 1))


def of_chosen_head(scene: Scene) -> Provenance:
    """The chosen head in self-attention. Rotary positions do not apply to cross-attention."""
    return of_tensor(scene.numbers, scene.name("attn", "q"), scene.head)


def slid(scene: Scene, length: int = SLID_POSITIONS) -> Picture:
    """The chosen token's q · k, with its query and its key moved to every pair of positions."""
    name = f"slid({length},{scene.head},{scene.token},{scene.token},{scene.name('attn', '')})"
    title = f"The score of two copies of {scene.token_name}, at any two positions"
    scores = picture.matrix(scene.numbers, name, title=title, id="scores")
    scores.scale.unclip()
    scores.rows.title = "position of the copy that reads"
    scores.columns.title = "position of the copy that is read"
    scores.framed = [(at, at - 1) for at in sorted({1, len(scores.values) - 1})]
    scores.provenance = of_chosen_head(scene)
    return scores


def pair_of(scene: Scene, choices: PositionChoices) -> int:
    return min(choices.dimension, scene.config.d_rotary // 2 - 1)
