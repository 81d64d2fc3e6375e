"""What a model writes by itself after many prompts at once, and the answer in it."""

import torch
from torch import Tensor
from torch.nn import functional

from transformer.generation.cache import KVCache
from transformer.model import Transformer
from transformer.model.layout import make_layout
from transformer.training.reasoning.sums import END

NO_ANSWER = -1


@torch.no_grad()
def write_after(
    network: Transformer, prompts: Tensor, max_tokens: int, chance: torch.Generator | None = None
) -> Tensor:
    """[prompt, max_tokens], on the CPU. A row that has ended is filled up with end tokens.

    With `chance`, each token is sampled by its probability. Without, it is the likeliest.
    """
    cache, unread = KVCache(network.config), prompts
    written = torch.empty(len(prompts), 0, dtype=torch.long)
    for _ in range(max_tokens):
        unread = unread.to(network.device)
        layout = make_layout(unread, network.config, cached=cache.length)
        logits = network.unembed(network.decode(unread, layout, cache)[:, -1]).cpu()
        if chance:  # The largest logit after adding Gumbel noise is a sample from the softmax.
            logits -= torch.empty_like(logits).exponential_(generator=chance).log()
        has_ended = (written == END).any(dim=-1, keepdim=True)
        unread = logits.argmax(dim=-1, keepdim=True).masked_fill(has_ended, END)
        written = torch.cat([written, unread], dim=1)
    return written


def answers_in(written: Tensor) -> Tensor:
    """The digit before the end token. A row with no such digit has no answer."""
    is_end = written == END
    before_each = functional.pad(written, (1, 0), value=END)
    last = before_each.gather(-1, is_end.int().argmax(dim=-1, keepdim=True)).squeeze(-1)
    return last.where(is_end.any(dim=-1) & (last < 10), NO_ANSWER)


def is_written(written: Tensor) -> Tensor:
    """True up to and including each row's first end token, and False for the filling after it."""
    is_end = (written == END).long()
    return is_end.cumsum(dim=-1) - is_end == 0
