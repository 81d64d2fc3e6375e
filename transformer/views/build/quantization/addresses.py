"""The passes and quantities of this tab, by the functions that name them in an address.

Where one takes BITS and GROUP, it is about the model before rounding if both are left out.
"""

from dataclasses import replace
from functools import partial

import torch

from transformer.analysis import Cell, Numbers, call
from transformer.analysis.quantity import Combined, Quantity
from transformer.analysis.quantization import FULL_BITS, Counts, counts_of
from transformer.scene.addresses import other_pass
from transformer.scene.rounding import (
    chosen_rounding,
    parse_rounding,
    rounded,
    spell_group,
)
from transformer.scene.scene import Addresses, Scene
from transformer.trace import Axis, Entry
from transformer.views.build.choices import BuildChoices
from transformer.views.build.quantization.losses import Point, losses_at
from transformer.views.build.quantization.sample import sample_of

PARTS = ("Matrices", "Their scales", "The rest")
MODEL = Axis("model")


def at_point(function: str, point: Point, *more: object) -> str:
    return call(function, *([point.bits, spell_group(point)] if point else []), *more)


def _point(*arguments: str) -> Point:
    return parse_rounding(*arguments) if arguments else None


def _when(point: Point) -> str:
    return f"in {point.bits} bits, with {point.sharing}" if point else "before rounding"


def unrounded_pass(scene: Scene) -> Numbers:
    loaded = scene.loaded.unrounded
    return other_pass(scene, loaded, scene.trace.inputs, "Before rounding", own_weights=True)


def rounded_pass(scene: Scene) -> Numbers:
    loaded = rounded(scene.loaded.unrounded, chosen_rounding(scene.choices))
    return other_pass(scene, loaded, scene.trace.inputs, "After rounding", own_weights=True)


def sample_pass(choices: BuildChoices, scene: Scene, *arguments: str) -> Numbers:
    """`sample(BITS,GROUP,NAME)`: the pass over the text on which the loss is measured."""
    point, sample = _point(*arguments), sample_of(scene, choices.loss_text)
    loaded = scene.loaded.unrounded
    if point:  # its weights explain themselves by the choices, so those must be the point's
        loaded = rounded(loaded, point)
        shared = replace(scene.choices, bits=point.bits, group=spell_group(point))
        scene = replace(scene, choices=shared)
    where = f"On {sample.title}, {_when(point)}"
    return other_pass(scene, loaded, sample.inputs, where, own_weights=True)


def rounding_change(scene: Scene, name: str, source: str) -> Quantity:
    after, before = call("rounded", source), call("unrounded", source)
    own, numbers = scene.numbers[source].entry, scene.numbers
    entry = replace(
        own,
        name=name,
        title="Change",
        operation="difference",
        formula=r"\Delta = x_{\text{rounded}} - x",
        meaning=f"{own.meaning} This is how much the rounding of the weights changed it.",
        range="signed",
    )
    return Combined(
        entry,
        lambda: numbers[after].read() - numbers[before].read(),
        lambda *at: {"after": Cell(after, at), "before": Cell(before, at)},
    )


def rounding_error(scene: Scene, name: str, source: str) -> Quantity:
    """[position]: how far each token's vector has moved, as a share of its length."""
    moved = call("length", call("rounding_change", source))
    length, numbers = call("unrounded", call("length", source)), scene.numbers
    entry = Entry(
        name,
        "Error",
        numbers[source].entry.axes[:1],
        "ratio",
        (source,),
        r"\frac{\lVert x_{\text{rounded}} - x \rVert}{\lVert x \rVert}",
        f"How far rounding has moved the vector for {{0}} in {source}, as a share of its length.",
        range="positive",
    )
    return Combined(
        entry,
        lambda: numbers[moved].read() / numbers[length].read(),
        lambda *at: {"distance moved": Cell(moved, at), "length before": Cell(length, at)},
    )


def megabytes(scene: Scene, name: str, *arguments: str) -> Quantity:
    """`megabytes(BITS,GROUP)`: the memory that each of `PARTS` would take."""
    point, whole = _point(*arguments), scene.loaded.whole
    counts = counts_of(whole.model.network, point or chosen_rounding(scene.choices))
    if point is None:
        counts = Counts(counts.rounded, 0, counts.others)
    rows = list(
        zip(counts, (point.bits if point else FULL_BITS, FULL_BITS, FULL_BITS), strict=True)
    )
    entry = Entry(
        name,
        "Memory",
        (Axis("part"),),
        "megabytes",
        (),
        r"\text{MB} = \text{numbers} \times \text{bits} / 8{,}000{,}000",
        f"The megabytes that this part of the model would take {_when(point)}.",
        range="positive",
        settings=tuple(number for row in rows for number in row),
    )
    return Quantity(entry, lambda: torch.tensor([count * bits / 8e6 for count, bits in rows]))


def all_megabytes(scene: Scene, name: str, *arguments: str) -> Quantity:
    parts = call("megabytes", *arguments)
    meaning = f"The megabytes that the whole model would take {_when(_point(*arguments))}."
    entry = Entry(name, "Memory", (MODEL,), "total", (parts,), "", meaning, range="positive")
    return Combined(
        entry,
        lambda: scene.numbers[parts].read().sum()[None],
        lambda _: {title: Cell(parts, (at,)) for at, title in enumerate(PARTS)},
    )


def sample_losses(choices: BuildChoices, scene: Scene, name: str, *arguments: str) -> Quantity:
    """`sample_losses(BITS,GROUP)`: the loss of each guess."""
    point, sample = _point(*arguments), sample_of(scene, choices.loss_text)
    positions, answers, _ = sample.objective
    meaning = f"The loss of guess {{0}} on {sample.title}, {_when(point)}."
    entry = Entry(name, "Loss", (Axis("guess"),), "same", (), "", meaning, range="positive")

    def operands(at: int) -> dict[str, Cell]:
        there = at_point("sample", point, call("loss", answers[at]))
        return {"loss": Cell(there, (positions[at], 0))}

    return Combined(entry, lambda: losses_at(scene, sample, point), operands)


def sample_loss(choices: BuildChoices, scene: Scene, name: str, *arguments: str) -> Quantity:
    """`sample_loss(BITS,GROUP)`: their mean."""
    point, sample = _point(*arguments), sample_of(scene, choices.loss_text)
    each = call("sample_losses", *arguments)
    entry = Entry(
        name,
        "Loss",
        (MODEL,),
        "mean_loss",
        (each,),
        r"L = \frac{1}{n} \sum_i -\ln p_i",
        f"How badly the model guesses {sample.task} in {sample.title}, {_when(point)}.",
        role="output",
        range="positive",
        settings=sample.objective.answers,
    )
    return Quantity(entry, lambda: scene.numbers[each].read().mean()[None])


def addresses(choices: BuildChoices) -> Addresses:
    return Addresses(
        passes={
            "unrounded": unrounded_pass,
            "rounded": rounded_pass,
            "sample": partial(sample_pass, choices),
        },
        quantities={
            "rounding_change": rounding_change,
            "rounding_error": rounding_error,
            "megabytes": megabytes,
            "all_megabytes": all_megabytes,
            "sample_losses": partial(sample_losses, choices),
            "sample_loss": partial(sample_loss, choices),
        },
    )
