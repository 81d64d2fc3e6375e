"""Run the model with a tap that keeps, and perhaps edits, every tensor."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor

from transformer.errors import InputError, did_you_mean
from transformer.model.config import Config
from transformer.model.transformer import Transformer
from transformer.text.tokenizer import Tokenizer
from transformer.trace.catalogue import catalogue
from transformer.trace.inputs import Inputs
from transformer.trace.swaps import Swap, Swapped
from transformer.trace.trace import Trace

LONG_TEXT = 256  # tokens. At 1,024, the attention patterns would be half of a trace

Edits = Mapping[str, Callable[[Tensor], Tensor]]


class Recorder:
    def __init__(self, edits: Edits, config: Config, length: int) -> None:
        self.edits = edits
        self.tensors: dict[str, Tensor] = {}
        # These are large and quick to redo, so the trace makes them again when they are read.
        self.left_out: tuple[str, ...] = (".scores", ".mlp.gate" if config.gated else ".mlp.post")
        if length > LONG_TEXT:
            self.left_out += (".pattern",)

    def keeps(self, name: str) -> bool:
        return not name.endswith(self.left_out)

    def __call__(self, name: str, tensor: Tensor) -> Tensor:
        if name in self.edits:
            tensor = self.edited(name, tensor)
        elif not self.keeps(name):
            return tensor
        self.tensors[name] = tensor
        return tensor

    def edited(self, name: str, original: Tensor) -> Tensor:
        # A clone, because the original may share memory with a weight or an earlier tensor.
        result = self.edits[name](original.clone())
        if not isinstance(result, Tensor):
            raise InputError(
                f"The edit of {name} must return a tensor, not {type(result).__name__}."
            )
        if result.shape != original.shape:
            raise InputError(
                f"The edit of {name} must keep the shape {list(original.shape)}, "
                f"but it returned {list(result.shape)}."
            )
        return result.to(original, copy=True)


def check_edits(network: Transformer, edits: Edits) -> None:
    if not isinstance(edits, Mapping):
        raise InputError("edits must be a dict from tensor names to functions.")
    names = catalogue(network.config)
    for name, edit in edits.items():
        if name not in names:
            raise InputError(f"There is no tensor {name!r} to edit.{did_you_mean(name, names)}")
        if not callable(edit):
            raise InputError(f"The edit of {name} must be a function from a tensor to a tensor.")


def _arguments(network: Transformer, tokenizer: Tokenizer, inputs: Inputs) -> dict[str, Tensor]:
    device = network.device

    def real(ids: tuple[int, ...], padding: int) -> Tensor:
        return torch.arange(len(ids), device=device) < len(ids) - padding

    arguments = {
        "ids": torch.tensor(inputs.ids, device=device),
        "real": real(inputs.ids, inputs.padding),
    }
    if network.config.segments > 1:
        arguments["segments"] = torch.tensor(tokenizer.segments(inputs.ids), device=device)
    if inputs.target_ids:
        arguments["target_ids"] = torch.tensor(inputs.target_ids, device=device)
        arguments["target_real"] = real(inputs.target_ids, inputs.target_padding)
    return arguments


@torch.no_grad()
def record(network: Transformer, tokenizer: Tokenizer, inputs: Inputs, edits: Edits) -> Trace:
    check_edits(network, edits)
    tap = Recorder(edits, network.config, max(len(inputs.ids), len(inputs.target_ids)))
    final = network(tap=tap, **_arguments(network, tokenizer, inputs))
    if network.config.predicts:
        # All the logits cost a third of a pass, so they wait until they are asked for.
        last = tap("logits", network.unembed(final))[-1] if "logits" in edits else None
        tap("next_logits", network.unembed(final[-1]) if last is None else last)
    return Trace(network, tokenizer, inputs, tap.tensors, frozenset(edits))


def record_again(trace: Trace, swap: Swap) -> Trace:
    """The same pass with one more value replaced."""
    return record(Swapped(trace.network, (*trace.swaps, swap)), trace.tokenizer, trace.inputs, {})


@torch.no_grad()
def record_batch(network: Transformer, tokenizer: Tokenizer, batch: list[Inputs]) -> list[Trace]:
    """Run equally long inputs as one [B, T, D] pass, then give each its slice of every tensor."""
    rows = [_arguments(network, tokenizer, inputs) for inputs in batch]
    tap = Recorder({}, network.config, len(batch[0].ids))
    network(tap=tap, **{name: torch.stack([row[name] for row in rows]) for name in rows[0]})
    entries = catalogue(network.config)

    def share(row: int) -> dict[str, Tensor]:
        return {
            # What depends on position alone was made once, with no batch axis.
            name: tensor[row] if tensor.ndim > len(entries[name].axes) else tensor
            for name, tensor in tap.tensors.items()
        }

    return [Trace(network, tokenizer, inputs, share(row)) for row, inputs in enumerate(batch)]
