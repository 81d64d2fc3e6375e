"""Group relative policy optimization: make the better answers to a question likelier.

Shao et al. (2024), "DeepSeekMath", equation 3, with one update for each batch of answers and no
KL term. The probability ratio is then always 1, so that nothing needs clipping.
"""

from torch import Tensor

from transformer.model import Tap, Transformer, untapped
from transformer.training.batch import UNSCORED, Batch
from transformer.training.step import logits_for


def advantages(rewards: Tensor) -> Tensor:
    """[question, answer]: how much better each answer did than the others to the same question."""
    mean, deviation = rewards.mean(dim=-1, keepdim=True), rewards.std(dim=-1, keepdim=True)
    # If a group's rewards are all alike, no answer is better than another.
    return ((rewards - mean) / deviation).where(deviation > 0, 0)


def token_log_probabilities(network: Transformer, batch: Batch, tap: Tap = untapped) -> Tensor:
    """[answer, position]: ln p of each token that was written, and 0 at every other position."""
    logs = logits_for(network, batch, tap).log_softmax(dim=-1)
    chosen = logs.gather(-1, batch.labels.clamp(min=0).unsqueeze(-1)).squeeze(-1)
    return chosen * (batch.labels != UNSCORED)


def grpo_loss(logs: Tensor, is_scored: Tensor, advantage: Tensor) -> Tensor:
    """Its value is 0, since a group's advantages add up to 0. It is its gradient that teaches."""
    ratios = (logs - logs.detach()).exp()  # p now / p when the token was sampled
    mean_ratios = (ratios * is_scored).sum(dim=-1) / is_scored.sum(dim=-1)
    return -(advantage * mean_ratios).mean()
