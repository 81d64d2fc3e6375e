"""The same sums, taught with their working and without it."""

import torch
from torch import Tensor

from transformer.model import Transformer
from transformer.training.batch import Batch
from transformer.training.reasoning import sums
from transformer.training.reasoning.sums import DIGITS, TOKENIZER
from transformer.training.reasoning.writing import answers_in, write_after
from transformer.training.task import Example, Task

SUMS_PER_CHECK = 200
RIVAL_DIGITS = (DIGITS, 2, 3)
GREEDY = "greedy accuracy"  # the share of right answers, with the likeliest token at each place


def total_measure(digits: int) -> str:
    """The name of the share of sums whose written total is right after so many digits."""
    return f"total {digits}"


def rival_name(digits: int) -> str:
    return f"At once, {digits} digits"


def share(is_true: Tensor) -> float:
    return int(is_true.sum()) / is_true.numel()


def example_of(digits: Tensor) -> Example:
    texts = (sums.prompts_for(digits), sums.running_totals(digits))
    return Example(*(TOKENIZER.decode(ids.tolist()) for ids in texts))


class DigitSums(Task):
    tokenizer, checks = TOKENIZER, 20

    def __init__(self) -> None:
        unseen = sums.held_out_digits()
        self.held_out = [self.taught(digits) for digits in unseen.split(SUMS_PER_CHECK)]
        self.examples = [*map(example_of, [torch.tensor(sums.FIRST_EXAMPLE), *unseen[:2]])]
        self.longest = self.held_out[0].ids.shape[1]

    def taught(self, digits: Tensor) -> Batch:
        return sums.taught(digits, sums.running_totals(digits))

    def batch(self, size: int, chance: torch.Generator, turn: int = 0) -> Batch:
        return self.taught(sums.training_digits(size, chance, with_short=True))


class ChainOfThought(DigitSums):
    """3+9+4+1+0+7+7+2=32677413: the last digit of each running total, which ends in the answer."""

    def measure(self, network: Transformer, batch: Batch) -> dict[str, float]:
        digits = sums.digits_in(batch.ids.cpu())
        written = write_after(network, sums.prompts_for(digits), DIGITS + 1)
        right = sums.running_totals(digits)
        totals = {
            total_measure(at + 1): share(written[:, at] == right[:, at]) for at in range(DIGITS - 1)
        }
        return {GREEDY: share(answers_in(written) == right[:, -1]), **totals}

    def rivals(self) -> dict[str, Task]:
        return {rival_name(digits): AtOnce(digits) for digits in RIVAL_DIGITS}


class AtOnce(DigitSums):
    """3+9+4+1+0+7+7+2=3: the answer alone. With fewer digits, it has the start of each sum."""

    def __init__(self, digits: int) -> None:
        self.digits = digits
        super().__init__()

    def taught(self, digits: Tensor) -> Batch:
        digits = digits[:, : self.digits]
        return sums.taught(digits, sums.running_totals(digits)[:, -1:])

    def measure(self, network: Transformer, batch: Batch) -> dict[str, float]:
        digits = sums.digits_in(batch.ids.cpu(), self.digits)
        written = write_after(network, sums.prompts_for(digits), 2)
        return {GREEDY: share(answers_in(written) == sums.running_totals(digits)[:, -1])}
