"""What the model expects at each position, and how surprised it was by what came."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from transformer.generation import Penalties, Sampling
from transformer.model import Config, Tap, Transformer, untapped, within
from transformer.text.generation_settings import GenerationSettings
from transformer.trace import Trace

ROWS_AT_ONCE = 128  # all the logits of a long text would take hundreds of megabytes


def default_position(trace: Trace, stack: str) -> int:
    """Where a person would look first: at a [MASK] if there is one, else at the last token."""
    ids = trace.ids_of(stack)
    if trace.config.labelled != "each":
        return trace.answer_position
    if trace.vocabulary.mask_id in ids:
        return ids.index(trace.vocabulary.mask_id)
    ordinary = [at for at, token in enumerate(ids) if token not in trace.vocabulary.special_ids]
    return ordinary[-1] if stack == "encoder" and ordinary else len(ids) - 1


def logits_row(trace: Trace, position: int) -> Tensor:
    if position == trace.answer_position and "next_logits" not in trace.edited:
        return trace["next_logits"]
    return trace.logits_at(position)


@torch.no_grad()
def read_out(network: Transformer, stream: Tensor, tap: Tap = untapped) -> Tensor:
    """The steps between the last layer and the logits. The norm measures this stream afresh."""
    stack = network.config.last_stack
    stream, tap = stream.to(network.device), within(tap, stack)
    return network.prepare_output(getattr(network, stack).final_norm(stream, tap), tap)


def read_out_at(network: Transformer, streams: Sequence[Tensor], rows: int | slice) -> Tensor:
    """[stream, ...]: `read_out` of some rows of each stream, without the others if it can be."""
    if network.config.patch_mean:
        return read_out(network, torch.stack([*streams]))[:, rows]
    return read_out(network, torch.stack([stream[rows] for stream in streams]))


def entropy_bits(probabilities: Tensor) -> Tensor:
    return torch.special.entr(probabilities).sum(dim=-1) / torch.tensor(2.0).log()


def predictor_of(trace: Trace, position: int) -> int:
    """The position whose logits speak about this token. A decoder's first token has none: -1."""
    return position - 1 if trace.config.last_stack == "decoder" else position


def surprise_bits(trace: Trace) -> Tensor:
    """[position]: minus log2 of the probability that the model gave to each token."""
    ids = torch.tensor(trace.ids_of(trace.config.last_stack))
    shift = -predictor_of(trace, 0)
    # While a text is typed, the surprises of its unchanged start come from the earlier trace.
    parts = [trace.summaries.get("surprise", torch.full((1, shift), torch.nan))[0]]
    for start in range(len(parts[0]), len(ids), ROWS_AT_ONCE):
        end = min(start + ROWS_AT_ONCE, len(ids))
        log_p = trace.logits_at(slice(start - shift, end - shift)).log_softmax(dim=-1)
        parts.append(-log_p.gather(-1, ids[start:end, None])[:, 0].cpu() / math.log(2))
    trace.summaries["surprise"] = torch.cat(parts)[None]
    return trace.summaries["surprise"][0]


def can_write(config: Config) -> bool:
    return bool(config.decoder_layers) and config.predicts_tokens


def penalties_for(
    trace: Trace, settings: GenerationSettings, prompt_length: int | None = None
) -> Penalties:
    """Those that would apply if the model wrote on from a position of this trace."""
    if not can_write(trace.config):
        return Penalties()
    if trace.config.has_cross_attention:
        prompt_length = 1  # all that its decoder reads after the start token is new
    return Penalties(settings, trace.vocabulary.end_ids, prompt_length)


def tokens_kept(logits: Tensor, sampling: Sampling) -> int:
    """How many can still be drawn."""
    if not sampling.temperature:
        return 1
    return int((sampling.kept(logits)[1] & ~logits.isneginf()).sum())
