"""Typing changes the end of a text. Under a causal mask, all that came before it stays true."""

from collections.abc import Iterable

import torch
from torch import Tensor

from transformer.model.transformer import Transformer
from transformer.trace.catalogue import catalogue, kv_steps
from transformer.trace.inputs import Inputs
from transformer.trace.recording import Recorder
from transformer.trace.rows import Rows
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
    config = earlier.config
    left_out = Recorder((), config, len(inputs.ids)).left_out
    read_by_later_tokens = catalogue(config).names(sublayer="attn", step=kv_steps(config))
    home = earlier.network.device  # where the old rows lie, and so the new ones too
    tensors: dict[str, Rows] = {}
    made: dict[int, tuple[Tensor, Rows]] = {}

    def tap(name: str, new: Tensor) -> Tensor:
        if name in left_out:
            return new
        # One layer's output is the next one's input, and one copy serves both.
        if id(new) not in made:
            made[id(new)] = new, earlier.rows(name).then(shared, new.to(home))
        rows = tensors[name] = made[id(new)][1]
        return rows.whole().to(new.device) if name in read_by_later_tokens else new

    network.decode(torch.tensor(inputs.ids[shared:], device=network.device), tap, start=shared)
    return carrying_on(earlier, shared, network, inputs, tensors)


def carrying_on(
    earlier: Trace, shared: int, network: Transformer, inputs: Inputs, tensors: dict[str, Rows]
) -> Trace:
    trace = Trace(network, earlier.tokenizer, inputs, tensors)
    trace.summaries = {key: rows[:, :shared] for key, rows in dict(earlier.summaries).items()}
    return trace
