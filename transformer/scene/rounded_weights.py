"""The steps from a stored weight to its rounded one, as quantities that explain themselves.

Each is named by a matrix, as in `level(decoder.blocks.4.attn.query.weight)`, and follows the chosen
bits and group size. A second argument gives another group size. None needs a copy of the model.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from transformer.analysis import Cell, call, derived_vectors, quantization
from transformer.analysis.quantity import Combined, Quantity
from transformer.lazy import cached_property
from transformer.scene.rounding import parse_rounding
from transformer.scene.scene import Scene
from transformer.trace import Axis, Entry

GROUP = Axis("group")


class RoundedMatrix:
    def __init__(self, scene: Scene, parameter: str, *group: str) -> None:
        self.scene, self.parameter, self.arguments = scene, parameter, (parameter, *group)
        self.rounding = parse_rounding(scene.choices.bits, *group or [scene.choices.group])
        matrices = quantization.matrices_to_round(scene.loaded.unrounded.model.network)
        self.exact = matrices[parameter].detach()
        self.entry = derived_vectors.describe_weight(parameter, parameter, 2)

    def name(self, function: str) -> str:
        return call(function, *self.arguments)

    def cell(self, function: str, *at: int) -> Cell:
        return Cell(self.name(function), at)

    @cached_property
    def scales(self) -> Tensor:
        return quantization.scales_of(self.exact, self.rounding)

    def group_of(self, row: int, column: int) -> tuple[int, int]:
        """Where a weight's scale is in `scales`."""
        return (0, 0) if self.rounding.group is None else (row, column // self.rounding.group)

    def largest_in(self, row: int, group: int) -> tuple[int, int]:
        """The row and column of the weight that sets a group's scale."""
        if (size := self.rounding.group) is None:
            row = int(self.exact.abs().amax(dim=1).argmax())
            return row, int(self.exact[row].abs().argmax())
        start = group * size
        return row, start + int(self.exact[row, start : start + size].abs().argmax())

    def _steps(self) -> Tensor:
        groups = quantization.in_groups(self.exact, self.rounding.group)
        return quantization.ungrouped(quantization.in_steps(groups, self.scales), self.exact)

    def _entry(self, function: str, **fields: Any) -> Entry:
        return replace(self.entry, name=self.name(function), operation=function, **fields)

    def exact_weight(self) -> Quantity:
        meaning = f"{self.entry.meaning} This is its value before rounding."
        entry = replace(self.entry, name=self.name("exact_weight"), meaning=meaning)
        return Quantity(entry, lambda: self.exact)

    def group_scale(self) -> Quantity:
        whose = "the whole matrix" if self.rounding.group is None else "group {1} of row {0}"
        entry = self._entry(
            "group_scale",
            title="Scale",
            axes=(self.entry.axes[0], GROUP),
            formula=r"s = \frac{\max_i |w_i|}{2^{\text{bits} - 1} - 1}",
            meaning=f"The distance from one level to the next, for {whose}.",
            range="positive",
            settings=(self.rounding.bits, self.rounding.top_level),
        )

        def operands(row: int, group: int) -> dict[str, Cell]:
            return {"largest weight": self.cell("exact_weight", *self.largest_in(row, group))}

        return Combined(entry, lambda: self.scales, operands)

    def in_steps(self) -> Quantity:
        meaning = "How many times its scale the weight in row {0}, column {1} is."
        entry = self._entry("in_steps", title="Weight in steps", formula="w / s", meaning=meaning)

        def operands(*at: int) -> dict[str, Cell]:
            scale = self.cell("group_scale", *self.group_of(*at))
            return {"weight": self.cell("exact_weight", *at), "scale": scale}

        return Combined(entry, self._steps, operands)

    def level(self) -> Quantity:
        entry = self._entry(
            "level",
            title="Level",
            formula=r"q = \text{round}(w / s)",
            meaning="The whole number that is stored for the weight in row {0}, column {1}.",
            settings=(self.rounding.bits, self.rounding.top_level),
        )
        return Combined(
            entry,
            lambda: self._steps().round(),
            lambda *at: {"steps": self.cell("in_steps", *at)},
        )

    def _factors(self, *at: int) -> dict[str, Cell]:
        scale = self.cell("group_scale", *self.group_of(*at))
        return {"level": self.cell("level", *at), "scale": scale}

    def rounded_weight(self) -> Combined:
        entry = self._entry(
            "rounded_weight",
            formula=r"\hat w = q \times s",
            meaning=f"{self.entry.meaning} It is rounded to {self.rounding.bits} bits.",
        )
        return Combined(
            entry, lambda: quantization.rounded(self.exact, self.rounding), self._factors
        )

    def zeroed(self) -> Quantity:
        """[1]: the share of the matrix's weights whose nearest level is 0."""
        key, total = ("zeroed", self.parameter, self.rounding), self.exact.numel()
        count = self.scene.loaded.unrounded.remember(
            key, lambda: int((self._steps().round() == 0).sum())
        )
        entry = self._entry(
            "zeroed",
            title="Share that rounds to 0",
            axes=(Axis("matrix"),),
            formula=r"\#\{i : q_i = 0\} / n",
            meaning=f"The share of this matrix's weights that become 0 in {self.rounding.bits} "
            f"bits, with {self.rounding.sharing}.",
            range="probability",
            settings=(count, total),
        )
        return Quantity(entry, lambda: torch.tensor([count / total]))


def weight(scene: Scene, name: str, parameter: str) -> Quantity:
    """A rounded model's `weight(...)`, whose explanation leads back to the weight before."""
    stored = derived_vectors.weight(scene.numbers, name, parameter)
    if parameter not in quantization.matrices_to_round(scene.loaded.unrounded.model.network):
        return stored
    worked_out = RoundedMatrix(scene, parameter).rounded_weight()
    return Combined(replace(worked_out.entry, name=name), stored.read, worked_out.operands)


def _of_matrix(make: Callable[[RoundedMatrix], Quantity]) -> Callable[..., Quantity]:
    return lambda scene, _, *arguments: make(RoundedMatrix(scene, *arguments))


QUANTITIES: dict[str, Callable[..., Quantity]] = {
    make.__name__: _of_matrix(make)
    for make in (
        RoundedMatrix.exact_weight,
        RoundedMatrix.group_scale,
        RoundedMatrix.in_steps,
        RoundedMatrix.level,
        RoundedMatrix.rounded_weight,
        RoundedMatrix.zeroed,
    )
}
