"""One step of learning: guess, measure how wrong the guess was, and nudge every weight."""

import torch
from torch import Tensor
from torch.nn import functional

from transformer.model.tap import Tap, untapped
from transformer.model.transformer import Transformer
from transformer.training.task import UNSCORED, Batch

DROPPED = ("embed.token", "attn.out", "cross.out", "mlp.out")  # all that is added to the stream
LARGEST_GRADIENT = 1.0


def make_optimizer(network: Transformer) -> torch.optim.AdamW:
    matrices = [weight for weight in network.parameters() if weight.ndim == 2]
    others = [weight for weight in network.parameters() if weight.ndim != 2]
    groups = [{"params": matrices, "weight_decay": 0.1}, {"params": others, "weight_decay": 0.0}]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)


def dropout(share: float, chance: torch.Generator) -> Tap:
    """A tap that zeroes a random share of the numbers, so that the model leans on none."""

    def tap(name: str, tensor: Tensor) -> Tensor:
        if not name.endswith(DROPPED):
            return tensor
        kept = torch.rand(tensor.shape, generator=chance, device=tensor.device) >= share
        return tensor * (kept / (1 - share))

    return tap if share else untapped


def logits_for(network: Transformer, batch: Batch, tap: Tap = untapped) -> Tensor:
    final = network(
        batch.ids, tap, real=batch.real, target_ids=batch.target_ids, target_real=batch.target_real
    )
    return network.unembed(final)  # [example, position, vocabulary]


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """The mean of -ln(the probability given to the right token)."""
    return functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), ignore_index=UNSCORED)


def learn(
    network: Transformer, optimizer: torch.optim.Optimizer, batch: Batch, rate: float, tap: Tap
) -> float:
    loss = cross_entropy(logits_for(network, batch, tap), batch.labels)
    optimizer.zero_grad()
    loss.backward()  # how the loss would change with each weight
    torch.nn.utils.clip_grad_norm_(network.parameters(), LARGEST_GRADIENT)
    for group in optimizer.param_groups:
        group["lr"] = rate
    optimizer.step()
    return loss.item()
