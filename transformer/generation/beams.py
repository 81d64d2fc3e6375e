"""Beam search: keep several unfinished texts, since the likeliest token may lead to a poor one.

It stops, and chooses among the finished texts, as Hugging Face's `num_beams` does by default.
"""

from typing import NamedTuple

import torch

from transformer.generation.cache import KVCache
from transformer.generation.decoding import Decoder
from transformer.generation.sampling import require_usable


class Beam(NamedTuple):
    tokens: tuple[int, ...]
    log_probability: float  # of them all
    last_probability: float

    @property
    def score(self) -> float:
        """Per token, or the shortest text would always win."""
        return self.log_probability / len(self.tokens)


class Search(NamedTuple):
    steps: list[list[Beam]]  # after each: those that go on, and any that have just ended
    best: tuple[int, ...]


@torch.no_grad()
def beam_search(decoder: Decoder, most: int, width: int, end_ids: tuple[int, ...]) -> Search:
    network, cache, memory = decoder.network, KVCache(decoder.network.config), decoder.memory
    running, finished, steps = [Beam((), 0.0, 1.0)], list[Beam](), list[list[Beam]]()
    totals = torch.zeros(1)
    while running and len(steps) < most:
        if not network.config.causal_mask:
            cache.tensors.clear()  # a new token then changes the old ones
        if memory and memory.source is not None and decoder.memory:
            memory = memory._replace(source=memory.source[:0]) if cache.tensors else decoder.memory
        texts = [(*decoder.opening, *beam.tokens)[cache.length :] for beam in running]
        final = network.decode(
            torch.tensor(texts, device=network.device), cache, cache.length, memory=memory
        )
        logits = network.unembed(final[:, -1]).cpu()  # [beam, vocabulary]
        require_usable(logits[0])
        log_p = logits.log_softmax(dim=-1)

        # Enough that `width` go on, even if every beam's likeliest tokens are end tokens.
        count = min(width * max(2, 1 + len(end_ids)), log_p.numel())
        best = (totals[:, None] + log_p).flatten().topk(count)
        kept, parents, ended = list[Beam](), list[int](), list[Beam]()
        for rank, (total, at) in enumerate(
            zip(best.values.tolist(), best.indices.tolist(), strict=True)
        ):
            parent, token = divmod(at, log_p.shape[1])
            beam = Beam((*running[parent].tokens, token), total, float(log_p[parent, token].exp()))
            if token in end_ids or len(beam.tokens) == most:
                ended += [beam] * (rank < width)
            elif len(kept) < width:
                kept.append(beam)
                parents.append(parent)
        steps.append(sorted([*kept, *ended], key=lambda beam: -beam.log_probability))
        finished = sorted([*finished, *ended], key=lambda beam: -beam.score)[:width]
        can_win = kept and (len(finished) < width or kept[0].score > finished[-1].score)
        running = kept if can_win else []
        totals = torch.tensor([beam.log_probability for beam in running])
        for name in cache.per_token & cache.tensors.keys():  # a beam carries on from its parent's
            cache.tensors[name] = cache.tensors[name][parents]
    return Search(steps, finished[0].tokens if finished else ())
