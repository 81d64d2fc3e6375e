"""An intervention replaces a value in mid-pass, and all later steps use the replacement.

The API's edits, a head that is switched off (ablation) and a patch from another text (activation
patching) are all interventions.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from transformer.errors import InputError, did_you_mean
from transformer.model import Config, Tap, Transformer, untapped
from transformer.model.attention import AttentionContext
from transformer.model.layout import Layout
from transformer.trace.catalogue import catalogue

Edits = Mapping[str, Callable[[Tensor], Tensor]]


class Intervention(NamedTuple):
    name: str
    place: int | None  # on the tensor's first axis: a head or a position. None is all of it
    value: Any  # the tensor to put at that place, or a function that edits the whole tensor
    why: str = ""  # for the explanation of a cell that it replaced

    def apply(self, tensor: Tensor, config: Config) -> Tensor:
        axes = len(catalogue(config)[self.name].axes)  # there may be a batch axis in front of them
        if self.place is not None:
            # A clone, because the original may share memory with a weight or an earlier tensor.
            result = tensor.clone()
            result.select(-axes, self.place).copy_(self.value)
            return result
        if not tensor.numel():  # cross-attention has no new keys or values after its first step
            return tensor
        if tensor.ndim > axes:  # an edit is written for one text, and each beam is one
            return torch.stack([self._edited(text) for text in tensor])
        return self._edited(tensor)

    def _edited(self, tensor: Tensor) -> Tensor:
        try:
            result = self.value(tensor.clone())
        except Exception as error:
            error.add_note(
                f"The edit of {self.name} was handed a tensor of shape {list(tensor.shape)}. In "
                "generate, it gets the prompt at the first step, and one new token at each other."
            )
            raise
        if not isinstance(result, Tensor):
            raise InputError(
                f"The edit of {self.name} must return a tensor, not {type(result).__name__}."
            )
        if result.shape != tensor.shape:
            raise InputError(
                f"The edit of {self.name} must keep the shape {list(tensor.shape)}, "
                f"but it returned {list(result.shape)}."
            )
        return result.to(tensor, copy=True)


def from_edits(edits: Edits, config: Config) -> list[Intervention]:
    if not isinstance(edits, Mapping):
        raise InputError("edits must be a dict from tensor names to functions.")
    names = catalogue(config)
    for name, edit in edits.items():
        if name not in names:
            raise InputError(f"There is no tensor {name!r} to edit.{did_you_mean(name, names)}")
        if not callable(edit):
            raise InputError(f"The edit of {name} must be a function from a tensor to a tensor.")
    return [Intervention(name, None, edit) for name, edit in edits.items()]


def intervening(tap: Tap, interventions: Sequence[Intervention], config: Config) -> Tap:
    """The same tap, shown each tensor after the interventions on it."""
    by_name: dict[str, list[Intervention]] = {}
    for intervention in interventions:
        by_name.setdefault(intervention.name, []).append(intervention)

    def intervene(name: str, tensor: Tensor) -> Tensor:
        for intervention in by_name.get(name, ()):
            tensor = intervention.apply(tensor, config)
        return tap(name, tensor)

    return intervene if by_name else tap


class Intervened(Transformer):
    """A network with interventions in every pass. It shares all its modules with the plain one."""

    plain: Transformer
    interventions: tuple[Intervention, ...]

    def __init__(self, plain: Transformer, interventions: Sequence[Intervention]) -> None:
        # Plain assignment would make torch list `plain` among the modules, and the two networks
        # share that list.
        vars(self).update(vars(plain), plain=plain, interventions=tuple(interventions))

    def encode(
        self,
        ids: Tensor,
        layout: Layout,
        tap: Tap,
        segments: Tensor | None = None,
        pixels: Tensor | None = None,
    ) -> Tensor:
        tap = intervening(tap, self.interventions, self.config)
        return self.plain.encode(ids, layout, tap, segments, pixels)

    def decode(
        self, ids: Tensor, layout: Layout, tap: Tap, memory: AttentionContext | None = None
    ) -> Tensor:
        tap = intervening(tap, self.interventions, self.config)
        return self.plain.decode(ids, layout, tap, memory)


def last_logits(network: Transformer, final: Tensor) -> Tensor:
    """The logits of the last of these final vectors, after the network's edits of them."""
    interventions = network.interventions if isinstance(network, Intervened) else ()
    tap = intervening(untapped, interventions, network.config)
    if any(each.name == "logits" for each in interventions):
        return tap("next_logits", tap("logits", network.unembed(final))[..., -1, :])
    return tap("next_logits", network.unembed(final[..., -1, :]))


def without_interventions(network: Transformer) -> Transformer:
    return network.plain if isinstance(network, Intervened) else network
