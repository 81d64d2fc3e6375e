"""All that is random in one step. It is seeded by the step's number.

So no pause, change of device or other run can alter it, and a page can take the step again.
"""

from typing import NamedTuple

import torch

from transformer.model import Config, Tap
from transformer.training.batch import Batch
from transformer.training.plan import Plan
from transformer.training.step import dropout
from transformer.training.task import Task


class Draw(NamedTuple):
    batch: Batch
    dropout: Tap
    chance: torch.Generator  # for the task's loss


def draw_for(step: int, task: Task, plan: Plan, config: Config) -> Draw:
    seed = (plan.seed * 1_000_003 + step) % 2**32
    for_batch, for_dropout, for_loss = (
        torch.Generator().manual_seed(seed ^ bit) for bit in (0, 2**31, 2**30)
    )
    batch = task.batch(plan.batch, for_batch, seed % 2**24)
    return Draw(batch, dropout(plan.dropout, for_dropout, config), for_loss)
