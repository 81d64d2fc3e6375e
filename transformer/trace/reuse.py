"""Typing changes the end of a text. Under a causal mask, all that came before it stays true."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn import functional

from transformer.generation.cache import KVCache
from transformer.model.transformer import Transformer
from transformer.trace.inputs import Inputs
from transformer.trace.recording import Recorder
from transformer.trace.trace import Trace


def shared_tokens(earlier: Trace, inputs: Inputs) -> int:
    """How many first tokens need not be run again. The last always is."""
    config = earlier.config
    is_plain = not (earlier.edited or earlier.inputs.padding or inputs.padding)
    # With relative positions, an old row's bias has a real value for each new key.
    only_looks_back = config.kind == "decoder" and config.causal_mask
    if not (is_plain and only_looks_back) or config.positions == "relative" or config.segments > 1:
        return 0
    pairs = list(zip(earlier.ids, inputs.ids[:-1], strict=False))
    return next((at for at, (old, new) in enumerate(pairs) if old != new), len(pairs))


def closest(traces: Iterable[Trace], inputs: Inputs) -> tuple[Trace | None, int]:
    found = ((trace, shared_tokens(trace, inputs)) for trace in traces)
    return max((pair for pair in found if pair[1]), key=lambda pair: pair[1], default=(None, 0))


@torch.no_grad()
def record_from(earlier: Trace, shared: int, network: Transformer, inputs: Inputs) -> Trace:
    """Run the new tokens alone, and put each tensor's old rows in front of its new ones."""
    recorder, length = Recorder({}, earlier.config, len(inputs.ids)), len(inputs.ids)
    read_by_later_tokens = KVCache(earlier.config).growing
    device = network.token_table.weight.device
    latest = {"new": torch.empty(0)}

    def tap(name: str, new: Tensor) -> Tensor:
        if not recorder.keeps(name):
            return new
        if new is latest["new"]:  # one layer's output is the next one's input: one copy serves
            recorder(name, latest["whole"])
            return new
        axis = [each.counts for each in earlier.entry(name).axes].index("tokens")
        old = earlier[name].narrow(axis, 0, shared).to(device)
        if name.endswith(".pattern"):  # an old token gives nothing to a new one
            old = functional.pad(old[..., :shared], (0, length - shared))
        whole = recorder(name, torch.cat([old, new], dim=axis))
        latest.update(new=new, whole=whole)
        return whole if name.endswith(read_by_later_tokens) else new

    network.decode(torch.tensor(inputs.ids[shared:], device=device), tap, start=shared)
    return Trace(network, earlier.tokenizer, inputs, recorder.tensors)
