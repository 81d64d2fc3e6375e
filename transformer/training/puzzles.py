"""Two tasks with one right answer, small enough to learn in seconds."""

import math

import torch
from torch import Tensor

from transformer.text.own import Numbers, Sums
from transformer.training.batch import Batch, next_token_batch
from transformer.training.task import Example, Task

HELD_OUT_SEED = 2**40  # no training step has this one


class Mirror(Task):
    """Eight random numbers, then the same eight backwards."""

    HALF, CHOICES = 8, 100
    # Of 15 predictions, 7 are blind guesses among 100 and 8 can be certain.
    floor = (HALF - 1) / (2 * HALF - 1) * math.log(CHOICES)

    def __init__(self) -> None:
        self.tokenizer = Numbers([str(number) for number in range(self.CHOICES)])
        chance = torch.Generator().manual_seed(HELD_OUT_SEED)
        self.held_out = [self.batch(256, chance) for _ in range(16)]
        halves = ["3 14 15 92 65 35 89 79", "2 71 82 81 8 28 45 90", "1 1 2 3 5 8 13 21"]
        self.examples = [Example(half, " ".join(half.split()[::-1])) for half in halves]

    def batch(self, size: int, chance: torch.Generator, turn: int = 0) -> Batch:
        half = torch.randint(self.CHOICES, (size, self.HALF), generator=chance)
        return next_token_batch(torch.cat([half, half.flip(1)], dim=1))


class Addition(Task):
    """123+456=9750. The answer is backwards, so that each carry is known before it is needed."""

    PLUS, EQUALS, QUESTION_LENGTH = 10, 11, 8
    SHOWN = ((123, 456), (758, 167), (999, 1))
    floor = 0.0

    def __init__(self) -> None:
        self.tokenizer = Sums("0123456789+=")
        chance = torch.Generator().manual_seed(HELD_OUT_SEED)
        kept_back = torch.rand(1000, 1000, generator=chance) < 0.05
        for a, b in self.SHOWN:
            kept_back[a, b] = True
        kept_back |= kept_back.T.clone()  # b + a would give a + b away
        self.trained_on, unseen = (~kept_back).nonzero().short(), kept_back.nonzero()
        unseen = unseen[torch.randperm(len(unseen), generator=chance)[:10_240]]
        self.held_out = [self.written(sums) for sums in unseen.split(512)]
        self.examples = [Example(f"{a:03}+{b:03}=", f"{a + b:04}"[::-1]) for a, b in self.SHOWN]

    def batch(self, size: int, chance: torch.Generator, turn: int = 0) -> Batch:
        rows = torch.randint(len(self.trained_on), (size,), generator=chance)
        return self.written(self.trained_on[rows].long())

    def written(self, sums: Tensor) -> Batch:
        a, b = sums[:, :1], sums[:, 1:]
        forwards, backwards = torch.tensor([100, 10, 1]), torch.tensor([1, 10, 100, 1000])
        parts = [
            *(a // forwards % 10, torch.full_like(a, self.PLUS)),
            *(b // forwards % 10, torch.full_like(a, self.EQUALS)),
            (a + b) // backwards % 10,
        ]
        return next_token_batch(torch.cat(parts, dim=1), unscored=self.QUESTION_LENGTH - 1)
