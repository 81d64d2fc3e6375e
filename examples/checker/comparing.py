"""Say where a learner's result first differs from the engine's."""

from typing import Any

import torch
from torch import Tensor

from examples.checker.cases import Wanted


def differences(result: Any, wanted: list[Wanted]) -> list[str]:
    """Lines to print: none if it is right."""
    if result is None or (isinstance(result, list) and any(each is None for each in result)):
        return ["It returned nothing. End the function with `return`."]
    if len(wanted) == 1:
        return _difference(result, wanted[0])
    if not isinstance(result, tuple | list) or len(result) != len(wanted):
        return [f"Return {len(wanted)} things: {', '.join(each.name for each in wanted)}."]
    return next(filter(None, map(_difference, result, wanted)), [])


def _agrees(yours: Tensor, theirs: Tensor, wanted: Wanted) -> Tensor:
    return torch.isclose(yours, theirs.double(), 1e-4, wanted.tolerance, equal_nan=True)


def _difference(result: Any, wanted: Wanted) -> list[str]:
    try:
        yours = torch.as_tensor(result, dtype=torch.float64, device="cpu").detach()
    except (TypeError, ValueError, RuntimeError):
        return [
            f"For {wanted.name}, it gave a {type(result).__name__} that is not a table of numbers."
        ]
    hints = [
        f"Hint: {hint}"
        for hint, slip in wanted.slips.items()
        if slip.shape == yours.shape and _agrees(yours, slip, wanted).all()
    ]
    if yours.shape != wanted.values.shape:
        shape = f"{list(wanted.values.shape)}: {', '.join(wanted.axes)}"
        return [
            f"The shape of {wanted.name} is {list(yours.shape)}. It should be {shape}.",
            *hints[:1],
        ]
    wrong = (~_agrees(yours, wanted.values, wanted)).nonzero()
    if not len(wrong):
        return []
    cell = tuple(wrong[0].tolist())
    place = ", ".join(
        f"{axis} {at + wanted.first}" for axis, at in zip(wanted.axes, cell, strict=True)
    )
    if not yours.isfinite().all():
        hints.append("Hint: NaN and inf come from dividing by 0, or from a power that overflows.")
    return [
        f"The first difference is in {wanted.name}, at {place}:",
        f"  yours   {yours[cell]:.6g}",
        f"  engine  {wanted.values[cell]:.6g}  ({wanted.source})",
        f"{len(wrong):,} of {yours.numel():,} numbers differ.",
        *hints[:1],
    ]
