"""Run the model with a tap that keeps every tensor."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from transformer.model import Config, Transformer
from transformer.trace.catalogue import catalogue
from transformer.trace.inputs import answer_position, pixels_of
from transformer.trace.intervention import Edits, Intervention, from_edits, intervening
from transformer.trace.labelled import LabelledInputs
from transformer.trace.trace import Trace

# In tokens: DINOv2's 256 patches and its class token. At 1,024, the attention weights would be half
# of a trace.
LONG_TEXT = 257


class Recorder:
    """A tap that keeps the tensors that it is shown."""

    def __init__(self, edited: Iterable[str], config: Config, length: int) -> None:
        self.tensors: dict[str, Tensor] = {}
        # These are large and quick to redo, so the trace makes them again when they are read.
        entries = catalogue(config)
        large = entries.names(step=("scores", "pattern") if length > LONG_TEXT else "scores")
        large |= entries.names(sublayer="mlp", operation="activation")
        self.left_out = large.difference(edited)

    def __call__(self, name: str, tensor: Tensor) -> Tensor:
        if name not in self.left_out:
            self.tensors[name] = tensor
        return tensor


def arguments_for(network: Transformer, labelled: LabelledInputs) -> dict[str, Tensor]:
    """The keyword arguments of `Transformer.forward`, on the network's device."""
    inputs, device = labelled.inputs, network.device

    def attention_mask(ids: tuple[int, ...], padding: int) -> Tensor:
        return torch.arange(len(ids), device=device) < len(ids) - padding

    arguments = {
        "ids": torch.tensor(inputs.ids, device=device),
        "attention_mask": attention_mask(inputs.ids, inputs.padding),
    }
    if network.config.segments > 1:
        arguments["segments"] = torch.tensor(labelled.segment_ids, device=device)
    if inputs.pixels:
        precision = network.token_table.weight.dtype
        arguments["pixels"] = pixels_of(network.config, inputs).to(device, precision)
    if inputs.target_ids:
        arguments["target_ids"] = torch.tensor(inputs.target_ids, device=device)
        arguments["target_mask"] = attention_mask(inputs.target_ids, inputs.target_padding)
    return arguments


def record(network: Transformer, labelled: LabelledInputs, edits: Edits | None = None) -> Trace:
    return _record(network, labelled, from_edits(edits or {}, network.config))


def record_again(trace: Trace, intervention: Intervention) -> Trace:
    """The same pass with one more intervention."""
    interventions = (*trace.interventions, intervention)
    return _record(trace.network, trace.labelled, interventions)


@torch.no_grad()
def _record(
    network: Transformer, labelled: LabelledInputs, interventions: Sequence[Intervention]
) -> Trace:
    inputs = labelled.inputs
    edited = {intervention.name for intervention in interventions}
    recorder = Recorder(edited, network.config, max(len(inputs.ids), len(inputs.target_ids)))
    tap = intervening(recorder, interventions, network.config)
    arguments = arguments_for(network, labelled)
    final = network(tap=tap, **arguments)
    if network.config.pools:
        network.pool(final, arguments["attention_mask"], tap)
    if network.config.predicts:
        # All the logits cost a third of a pass, so they wait until they are asked for.
        position = answer_position(network.config, inputs)
        if "logits" in edited:
            tap("next_logits", tap("logits", network.unembed(final))[position])
        else:
            tap("next_logits", network.unembed(final[position]))
    return Trace(network, labelled, recorder.tensors, interventions)


@torch.no_grad()
def record_batch(network: Transformer, batch: Sequence[LabelledInputs]) -> list[Trace]:
    """Run equally long inputs as one [B, T, D] pass, then give each its slice of every tensor."""
    rows = [arguments_for(network, labelled) for labelled in batch]
    tap = Recorder((), network.config, len(batch[0].inputs.ids))
    network(tap=tap, **{name: torch.stack([row[name] for row in rows]) for name in rows[0]})
    entries = catalogue(network.config)

    def tensors_of(row: int) -> dict[str, Tensor]:
        return {
            # What depends on position alone was made once, with no batch axis.
            name: tensor[row] if tensor.ndim > len(entries[name].axes) else tensor
            for name, tensor in tap.tensors.items()
        }

    return [Trace(network, labelled, tensors_of(row)) for row, labelled in enumerate(batch)]
