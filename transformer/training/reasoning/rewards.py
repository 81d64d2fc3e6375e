"""Learning from a reward: the model is shown no working, and only told how its answers scored."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.model import Tap, Transformer
from transformer.training.batch import UNSCORED, Batch, next_token_batch
from transformer.training.reasoning import grpo, sums
from transformer.training.reasoning.sums import DIGITS
from transformer.training.reasoning.tasks import GREEDY, DigitSums, share
from transformer.training.reasoning.writing import NO_ANSWER, answers_in, is_written, write_after
from transformer.training.step import Loss

GROUP_SIZE = 8  # the answers that are sampled for each question
SAMPLED, REWARD = "sampled accuracy", "reward"
IDLE = "idle groups"  # the share of a step's groups whose answers all scored the same
# Each says which answers earn a reward of 1, given the right ones.
CHECKERS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "right": lambda answers, right: answers == right,
    "even": lambda answers, right: (answers != NO_ANSWER) & (answers % 2 == 0),
}


class Groups(NamedTuple):
    """Some questions, with the answers that the model has sampled for each. All are on the CPU."""

    digits: Tensor  # [question, digit]
    written: Tensor  # [question, answer, token]
    rewards: Tensor  # [question, answer]

    @property
    def is_right(self) -> Tensor:
        return answers_in(self.written) == sums.running_totals(self.digits)[:, -1:]

    @property
    def is_idle(self) -> Tensor:
        return self.rewards.std(dim=-1) == 0

    def only(self, question: int) -> "Groups":
        return Groups._make(part[question : question + 1] for part in self)

    def as_batch(self) -> Batch:
        """One row for each answer, in which what the model wrote is scored."""
        prompts = sums.prompts_for(self.digits).repeat_interleave(self.written.shape[1], dim=0)
        written, first = self.written.flatten(0, 1), prompts.shape[1] - 1
        batch = next_token_batch(torch.cat([prompts, written], dim=1), unscored=first)
        batch.labels[:, first:][~is_written(written)] = UNSCORED
        return batch


def loss_of_groups(network: Transformer, groups: Groups, tap: Tap) -> Tensor:
    batch = groups.as_batch().to(network.device)
    logs = grpo.token_log_probabilities(network, batch, tap)
    advantages = grpo.advantages(groups.rewards).flatten().to(network.device)
    return grpo.grpo_loss(logs, batch.labels != UNSCORED, advantages)


class Rewards(DigitSums):
    """Its batches hold the right working, but only their questions are ever shown to the model."""

    rows_per_example = GROUP_SIZE

    def __init__(self, reward: str) -> None:
        super().__init__()
        self.held_out = self.held_out[:1]  # So its result is the end of its curves.
        self.checker = CHECKERS[reward]

    def make_optimizer(self, network: Transformer) -> torch.optim.Optimizer:
        """Plain gradient descent remembers nothing, so a snapshot is enough to repeat a step."""
        return torch.optim.SGD(network.parameters(), lr=0.0)

    def batch(self, size: int, chance: torch.Generator, turn: int = 0) -> Batch:
        return self.taught(sums.training_digits(size, chance, with_short=False))

    def answered(
        self, network: Transformer, batch: Batch, count: int, chance: torch.Generator | None
    ) -> Groups:
        digits = sums.digits_in(batch.ids.cpu())
        prompts = sums.prompts_for(digits).repeat_interleave(count, dim=0)
        written = write_after(network, prompts, DIGITS + 1, chance).unflatten(0, (-1, count))
        rewards = self.checker(answers_in(written), sums.running_totals(digits)[:, -1:])
        return Groups(digits, written, rewards.float())

    def loss(self, network: Transformer, batch: Batch, tap: Tap, chance: torch.Generator) -> Loss:
        groups = self.answered(network, batch, GROUP_SIZE, chance)
        measures = {REWARD: share(groups.rewards), IDLE: share(groups.is_idle)}
        return Loss(loss_of_groups(network, groups, tap), measures)

    def sampled_once(self, network: Transformer, batch: Batch) -> Groups:
        """A batch always gets the same random numbers, so only the model makes a difference."""
        chance = torch.Generator().manual_seed(int(batch.ids.cpu().sum()))
        return self.answered(network, batch, 1, chance)

    def measure(self, network: Transformer, batch: Batch) -> dict[str, float]:
        sampled, greedy = self.sampled_once(network, batch), self.answered(network, batch, 1, None)
        return {
            SAMPLED: share(sampled.is_right),
            GREEDY: share(greedy.is_right),
            REWARD: share(sampled.rewards),
        }
