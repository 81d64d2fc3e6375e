"""A network that replaces some of its own values in every pass: a head off, or a patch."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from torch import Tensor

from transformer.model.tap import Tap
from transformer.model.transformer import Transformer


class Swap(NamedTuple):
    """One head of a `z`, or one position of a tensor of vectors, and what takes its place."""

    name: str
    place: int
    value: Tensor
    why: str  # for the explanation of a cell that it replaced


def first_axis(name: str) -> int:
    """Counted from the end, as there may be a batch axis in front."""
    return -3 if name.endswith(".z") else -2


def swapping(tap: Tap, swaps: Sequence[Swap]) -> Tap:
    """The same tap, shown each tensor after the swaps."""
    by_name: dict[str, list[Swap]] = {}
    for swap in swaps:
        by_name.setdefault(swap.name, []).append(swap)

    def swapped(name: str, tensor: Tensor) -> Tensor:
        if name in by_name:
            tensor = tensor.clone()
            for swap in by_name[name]:
                tensor.select(first_axis(name), swap.place).copy_(swap.value)
        return tap(name, tensor)

    return swapped


class Swapped(Transformer):
    """It shares every module with the plain network, so it costs nothing to make or to keep."""

    plain: Transformer
    swaps: tuple[Swap, ...]

    def __init__(self, plain: Transformer, swaps: Sequence[Swap]) -> None:
        # Not by assignment: torch would list `plain` among the modules, which are its own.
        vars(self).update(vars(plain), plain=plain, swaps=tuple(swaps))

    def encode(self, ids: Tensor, tap: Tap, *more: Any, **named: Any) -> Tensor:
        return super().encode(ids, swapping(tap, self.swaps), *more, **named)

    def decode(self, ids: Tensor, tap: Tap, *more: Any, **named: Any) -> Tensor:
        return super().decode(ids, swapping(tap, self.swaps), *more, **named)


def unswapped(network: Transformer) -> Transformer:
    return network.plain if isinstance(network, Swapped) else network
