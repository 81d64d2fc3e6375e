"""Direct preference optimization: learn from pairs of a chosen and a rejected answer.

Rafailov et al. (2023), "Direct Preference Optimization: Your Language Model is Secretly a Reward
Model", equation 7. The reference is the model as it was before this training.
"""

from collections.abc import Iterator

from torch import Tensor
from torch.nn import functional

from transformer.model import Tap, Transformer, untapped
from transformer.training.batch import UNSCORED, Batch

MAX_ROWS = 256  # of logits at one time, since each is as long as the vocabulary


def next_token_logs(network: Transformer, batch: Batch, tap: Tap = untapped) -> Iterator[Tensor]:
    """For each answer, [its token, vocabulary]: ln p of every token that could stand there."""
    finals, is_scored = network(batch.ids, tap), batch.labels != UNSCORED
    at_once = max(1, MAX_ROWS // batch.ids.shape[1])
    for some, scored in zip(finals.split(at_once), is_scored.split(at_once), strict=True):
        logs = network.unembed(some[scored]).log_softmax(dim=-1)
        yield from logs.split(scored.sum(dim=-1).tolist())


def answer_log_probability(logs: Tensor, labels: Tensor) -> Tensor:
    """An answer's probability is the product of its tokens', so their logarithms add up."""
    return logs.gather(-1, labels[labels != UNSCORED].unsqueeze(-1)).sum()


def dpo_loss(now: Tensor, reference: Tensor, beta: float) -> Tensor:
    """Both are [pair, 2]: the log probabilities of the chosen answer and of the rejected one."""
    gains = now - reference  # 0 at first, when the two models are the same
    margins = gains[:, 0] - gains[:, 1]
    return -functional.logsigmoid(beta * margins).mean()


def divergence(logs: Tensor, reference_logs: Tensor) -> Tensor:
    """[token]: the Kullback-Leibler divergence, which is 0 only where the two models agree."""
    return (logs.exp() * (logs - reference_logs)).sum(dim=-1)
