"""What the Set up tab shows and says for chain of thought, and for learning from a reward."""

from functools import cache

import torch

from transformer.text import counted
from transformer.training.reasoning import sums
from transformer.training.reasoning.half_trained import ENOUGH
from transformer.training.reasoning.rewards import GROUP_SIZE
from transformer.training.reasoning.sums import TOKENIZER
from transformer.views.common.phrases import percent
from transformer.views.components import Caption, Description, tables
from transformer.views.train.form import Form
from transformer.views.train.reasoning.words import HOW_A_REWARD_TEACHES, WHY_WORKING_HELPS
from transformer.views.train.set_up_words import HOW_IT_LEARNS

ROWS_SHOWN = 11
END_MARK = "end"  # The end token's own name is too wide for these narrow chips.
EARNS = {"right": "is right", "even": "is even, whether or not it is right"}


@cache
def _digits(with_short: bool) -> torch.Tensor:
    drawn = sums.training_digits(ROWS_SHOWN, torch.Generator().manual_seed(0), with_short)
    return drawn[(drawn == 0).sum(dim=-1).argsort(stable=True)]


def _chips(labels: list[str], is_scored: bool) -> list[Description]:
    shade, fields = 0.8 if is_scored else None, {"is scored": int(is_scored)}
    return [tables.chip(label, shade=shade, fields=fields) for label in labels]


def _taught(height: int) -> Description:
    rows = [
        _chips(TOKENIZER.labels(sums.prompts_for(digits).tolist()), is_scored=False)
        + _chips([*map(str, sums.running_totals(digits).tolist()), END_MARK], is_scored=True)
        for digits in _digits(with_short=True)
    ]
    title = "Each row is one example. It learns to write the shaded part"
    return tables.chips("data", title, *rows, height=height, look="examples")


def _questions(reward: str, height: int) -> Description:
    rows = []
    for digits in _digits(with_short=False):
        total = int(digits.sum())
        earning = f"{total % 10}" if reward == "right" else "0, 2, 4, 6 or 8"
        prompt = TOKENIZER.decode(sums.prompts_for(digits).tolist())
        rows.append(tables.row(tables.token(prompt), str(total), earning))
    headers = ["question", "its total", "rewarded if the last digit written is"]
    return tables.table("data", "It is given only the questions", headers, rows, height)


def data(form: Form, height: int) -> Description:
    return _questions(form.plan.reward, height) if form.task == "reward" else _taught(height)


def _chain_of_thought(form: Form) -> Caption:
    return Caption(
        finding=f"In {counted(form.plan.steps, 'step')}, a new model will learn to find the last "
        "digit of a sum by writing out its working. It will race copies of itself that must answer "
        "at once.",
        reading="After the “=” comes the last digit of each running total, so the final one is "
        "the answer. Short sums are filled up with zeros.",
        to_try="Press Start, and see which of them learns.",
        guide=[HOW_IT_LEARNS, WHY_WORKING_HELPS],
        example="In 3+9+4+1+0+7+7+2, the running totals are 3, 12, 16, 17, 17, 24, 31 and 33. "
        "Their last digits are 32677413, and the answer is the final 3.",
    )


def _reward(form: Form) -> Caption:
    plan = form.plan
    return Caption(
        finding=f"First, a new model copies worked sums until at least {percent(ENOUGH)} of its "
        f"sampled answers are right. Then, for {counted(plan.steps, 'step')}, it gets only a "
        f"reward of 1 when its last digit {EARNS[plan.reward]}.",
        reading="To sample is to draw each digit at random by its probability. Each step samples "
        f"{GROUP_SIZE} tries at each of {plan.batch} sums like these, and the rewarded tries "
        "become likelier.",
        to_try="Press Start. Afterwards, come back and change “Reward for”.",
        guide=HOW_A_REWARD_TEACHES,
        example="The digits of 3+9+4+1+0+7+7+2 add up to 33. The answer 32677413 ends in 3, so it "
        "is right. So is 99999993, because the working is never checked.",
    )


def caption(form: Form) -> Caption:
    return _reward(form) if form.task == "reward" else _chain_of_thought(form)
