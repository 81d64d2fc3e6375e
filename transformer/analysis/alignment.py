"""Which cross-attention head of a translator follows the word that is being written.

No dictionary is needed. A written token depends on the source token that it translates, so it
loses probability when that one is hidden.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.model import Transformer
from transformer.trace import Inputs
from transformer.trace.catalogue import catalogue


class Translated(NamedTuple):
    inputs: Inputs
    written: Sequence[int]  # what each row of the decoder writes
    words: Sequence[int]  # where the source's words are, as against its task prefix and punctuation


@torch.no_grad()
def agreement(network: Transformer, sentence: Translated) -> Tensor:
    """[layer, head]: its attention to the source tokens on which each written token depends."""
    device, words = network.device, list(sentence.words)
    names, patterns = catalogue(network.config).names(sublayer="cross", step="pattern"), []

    def watch(name: str, tensor: Tensor) -> Tensor:
        if name in names:
            patterns.append(tensor[0].cpu())
        return tensor

    # The first row of the batch is the whole sentence. Each of the others hides one token.
    is_visible = torch.ones(1 + len(words), len(sentence.inputs.ids), dtype=torch.bool)
    for row, word in enumerate(words, start=1):
        is_visible[row, word] = False
    ids, target_ids = (
        torch.tensor([each] * len(is_visible), device=device)
        for each in (sentence.inputs.ids, sentence.inputs.target_ids)
    )
    final = network(ids, watch, attention_mask=is_visible.to(device), target_ids=target_ids)
    written = torch.tensor(sentence.written)[None, :, None].expand(len(final), -1, -1)
    log_p = network.unembed(final).cpu().log_softmax(dim=-1).gather(-1, written)[..., 0]
    lost = (log_p[0] - log_p[1:]).clamp(min=0).T  # [written token, word]
    # Each word has one vote, which it shares among the tokens that need it.
    votes = (lost / lost.sum(dim=0)).nan_to_num()
    return (torch.stack(patterns)[..., words] * votes).sum(dim=(-2, -1)).nan_to_num()


def aligning_head(network: Transformer, sentences: Sequence[Translated]) -> tuple[int, int]:
    """The layer and the head that agree best over all these sentences."""
    total = torch.stack([agreement(network, each) for each in sentences]).sum(dim=0)
    return divmod(int(total.argmax()), network.config.n_heads)
