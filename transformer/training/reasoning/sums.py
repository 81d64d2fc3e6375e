"""Sums of digits as token ids: 3+9+4+1+0+7+7+2=, and what is written after them.

A digit's id is the digit itself.
"""

import torch
from torch import Tensor

from transformer.text.own import RunningTotals
from transformer.text.whole_words import END as END_TOKEN
from transformer.training.batch import Batch, next_token_batch
from transformer.training.puzzles import HELD_OUT_SEED

TOKENIZER = RunningTotals([*"0123456789+=", END_TOKEN])
PLUS, EQUALS, END = 10, 11, 12
DIGITS = RunningTotals.DIGITS
PLACES = 10 ** torch.arange(DIGITS).flip(0)
# A sum is held out if its digits, read as one number, leave this remainder. 39410772 does.
DIVISOR, REMAINDER = 97, 60
FIRST_EXAMPLE = (3, 9, 4, 1, 0, 7, 7, 2)
HELD_OUT_SUMS = 2000
# Half the training sums are short ones, filled up with zeros. They show the model the way: with
# long ones alone, it may stay at chance for many hundreds of steps.
LENGTHS = torch.tensor([1, 2, 2, 3, 3, 4, *[DIGITS] * 6])


def is_held_out(digits: Tensor) -> Tensor:
    return (digits * PLACES).sum(dim=-1) % DIVISOR == REMAINDER


def held_out_digits() -> Tensor:
    """[sum, digit]"""
    chance = torch.Generator().manual_seed(HELD_OUT_SEED)
    multiples = torch.randint(10**DIGITS // DIVISOR, (HELD_OUT_SUMS, 1), generator=chance)
    return (multiples * DIVISOR + REMAINDER) // PLACES % 10


def training_digits(size: int, chance: torch.Generator, with_short: bool) -> Tensor:
    """[sum, digit]: fresh sums, none of which is held out."""
    digits = torch.empty(0, DIGITS, dtype=torch.long)
    while len(digits) < size:
        drawn = torch.randint(10, (size, DIGITS), generator=chance)
        if with_short:
            lengths = LENGTHS[torch.randint(len(LENGTHS), (size, 1), generator=chance)]
            drawn *= torch.arange(DIGITS) < lengths
        digits = torch.cat([digits, drawn[~is_held_out(drawn)]])
    return digits[:size]


def running_totals(digits: Tensor) -> Tensor:
    """The last digit of the total so far. The last of these is the answer."""
    return digits.cumsum(dim=-1) % 10


def prompts_for(digits: Tensor) -> Tensor:
    prompts = torch.stack([digits, torch.full_like(digits, PLUS)], dim=-1).flatten(-2)
    prompts[..., -1] = EQUALS
    return prompts


def digits_in(ids: Tensor, count: int = DIGITS) -> Tensor:
    """The digits that are to be added, from ids that begin with a prompt."""
    return ids[..., : 2 * count : 2]


def taught(digits: Tensor, written: Tensor) -> Batch:
    """A batch in which only what is written after the prompt, and the end token, are scored."""
    prompts, ends = prompts_for(digits), torch.full_like(digits[:, :1], END)
    return next_token_batch(torch.cat([prompts, written, ends], dim=1), prompts.shape[1] - 1)
