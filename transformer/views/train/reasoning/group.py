"""One group of sampled answers, and what a step of GRPO does to them.

A run's steps are seeded and its optimizer remembers nothing, so the step after any snapshot can be
taken again here, on a copy of the model.
"""

import copy
from dataclasses import dataclass, replace
from functools import cache

import torch

from transformer.api import Model
from transformer.lru import LRUCache
from transformer.model import Transformer, untapped
from transformer.scene.models import LoadedModel, Models
from transformer.training.draws import draw_for
from transformer.training.history import History
from transformer.training.reasoning import sums
from transformer.training.reasoning.rewards import GROUP_SIZE, Groups, Rewards, loss_of_groups
from transformer.training.reasoning.sums import TOKENIZER
from transformer.training.reasoning.writing import is_written
from transformer.training.starting import require_trainable
from transformer.training.step import Loss, descend, train_step
from transformer.views.train.reasoning.choices import ALIKE, MAX_GROUPS, MIXED
from transformer.work.limits import limits

MAX_KEPT, MAX_KEPT_BYTES = 32, 20_000_000

_task_for = cache(Rewards)
_sampled = LRUCache[Groups](MAX_KEPT_BYTES, MAX_KEPT, lambda kept: kept.written.nbytes)
_stepped = LRUCache[Transformer](
    MAX_KEPT_BYTES, MAX_KEPT, lambda kept: sum(weight.nbytes for weight in kept.parameters())
)


@dataclass(frozen=True)
class NextStep:
    """The step that follows a snapshot."""

    history: History
    snapshot: int
    loaded: LoadedModel

    @property
    def groups(self) -> Groups:
        if (kept := _sampled.get(self.loaded.key)) is not None:
            return kept
        plan, network = self.history.plan, self.loaded.model.network
        task = _task_for(plan.reward)
        rows = plan.batch * GROUP_SIZE  # An uploaded run may have a batch of any size.
        require_trainable(network.config, rows, limits().training_bytes, task.longest)
        batch, _, chance = draw_for(self.snapshot + 1, task, plan, network.config)
        return _sampled.put(self.loaded.key, task.answered(network, batch, GROUP_SIZE, chance))

    def find(self, wanted: str) -> int | None:
        """The number of a group, from a choice. None if this step has no such group."""
        counts = self.groups.rewards[:MAX_GROUPS].sum(dim=-1).tolist()
        if wanted not in (MIXED, ALIKE):
            return min(int(wanted), len(counts) - 1)
        fitting = [at for at, n in enumerate(counts) if (0 < n < GROUP_SIZE) == (wanted == MIXED)]
        return min(fitting, key=lambda at: abs(counts[at] - GROUP_SIZE / 2), default=None)

    def after(self, question: int | None) -> LoadedModel:
        """The model after the whole step, or after one question's part in it."""
        key = (self.loaded.key, "stepped", question)
        network = _stepped.get(key) or _stepped.put(key, self._take(question))
        return replace(self.loaded, model=Model(network, TOKENIZER), models=Models(), key=key)

    @torch.enable_grad()
    def _take(self, question: int | None) -> Transformer:
        plan, network = self.history.plan, copy.deepcopy(self.loaded.model.network)
        optimizer = _task_for(plan.reward).make_optimizer(network.requires_grad_())
        rate = self.history.rate_at(min(self.snapshot + 1, plan.steps))
        if question is None:
            train_step(
                network,
                optimizer,
                self.groups.as_batch(),
                rate,
                untapped,
                plan.balance,
                lambda network, _, tap: Loss(loss_of_groups(network, self.groups, tap)),
            )
        else:
            loss = loss_of_groups(network, self.groups.only(question), untapped) / plan.batch
            descend(network, optimizer, loss, rate)
        optimizer.zero_grad()
        return network


@dataclass(frozen=True)
class Group:
    step: NextStep
    question: int
    is_whole_step: bool  # If not, the model learns from this group alone.

    @property
    def sampled(self) -> Groups:
        return self.step.groups.only(self.question)

    @property
    def prompt(self) -> list[int]:
        return sums.prompts_for(self.sampled.digits[0]).tolist()

    @property
    def answers(self) -> list[list[int]]:
        return [row[is_written(row)].tolist() for row in self.sampled.written[0]]

    @property
    def rewards(self) -> list[float]:
        return self.sampled.rewards[0].tolist()

    @property
    def totals(self) -> list[int]:
        return sums.running_totals(self.sampled.digits[0]).tolist()

    def model(self, when: str) -> LoadedModel:
        stepped = {"before": False, "after": True}[when]
        if not stepped:
            return self.step.loaded
        return self.step.after(None if self.is_whole_step else self.question)
