"""Choosing a task, its data and its settings."""

from functools import cache
from typing import NamedTuple

import torch

from transformer.scene.models import Models
from transformer.training.batch import UNSCORED
from transformer.training.instructions import Instructions
from transformer.training.plan import BASELINES, REASONING_TASKS, REWARDS, SIZES, TOKENS
from transformer.training.puzzles import Addition, Mirror
from transformer.training.schedules import SCHEDULES
from transformer.views.common.refusals import model_offer
from transformer.views.components import (
    Description,
    Views,
    act,
    button,
    choose,
    controls,
    describe,
    message,
    tables,
)
from transformer.views.host import Host
from transformer.views.train import own_data, tuning
from transformer.views.train.choices import (
    BETAS,
    DROPOUTS,
    EXCERPTS,
    EXPERTS,
    HEAD_SIZES,
    RANKS,
    RATES,
    TrainChoices,
)
from transformer.views.train.form import Form
from transformer.views.train.reasoning import set_up as reasoning_set_up
from transformer.work.limits import limits


class Card(NamedTuple):
    title: str
    given: str
    wanted: str
    about: str


CARDS = {
    "mirror": Card("Mirror", "3 14 15", "15 14 3", "Write numbers backwards. It takes seconds."),
    "addition": Card("Addition", "123+456=", "9750", "Add, and write the sum (0579) backwards."),
    "text": Card("Text", "To be, or not to", "be", "Learn to write words, in a minute or two."),
    "translation": Card("Translation", "red cat", "gato rojo", "Translate, and reorder the words."),
    "fine-tune": Card("Fine-tune", "a model", "new text", "Give a trained model something new."),
    "overfitting": Card(
        "Overfitting", "little text", "by heart", "Race a little text against a lot."
    ),
    "sizes": Card("Size", "larger", "better?", "Race four sizes of one model."),
    "instruct": Card(
        "LoRA", "a question", "an answer", "Teach a real model to reply to questions."
    ),
    "preference": Card(
        "Preferences", "two answers", "the better", "Teach a real model your taste."
    ),
    "reasoning": Card("Reasoning", "2+1+4=", "2, 3, 7", "Write each running total on the way."),
    "reward": Card("Reward", "a try", "0 or 1", "Learn from a check of the answer."),
}
# What each setting is for, by its choice's name.
HINTS = {
    "start_from": "The trained model that goes on learning from the new text.",
    "rank": "The thin side of the two matrices that are trained. A higher rank can learn more.",
    "beta": "With a higher β, the model is content with a smaller change, and so drifts less.",
    "reward": "Which answers earn a reward. The model learns this, whatever you meant.",
    "train_size": "How many layers the model has, and how many numbers stand for each token.",
    "train_head_size": "How many numbers an attention head uses to compare two tokens.",
    "baseline": "Train other models on the same examples, to compare them.",
    "excerpt": "How many characters the first model learns from, up to a quarter of the text.",
    "train_experts": "Split each feed-forward step into small networks. A token visits two.",
    "balance": "Add a small loss that pushes the model to use all its experts evenly.",
    "train_tokens": "What the text is cut into: single characters, or longer pieces of words.",
    "train_steps": "How many times the model guesses on a few examples and is corrected.",
    "rate": "How far the largest step moves the weights. If it is too high, training breaks down.",
    "schedule": "How the learning rate rises and falls during the run.",
    "dropout": "The share of numbers set to 0 at random in training, to make memorizing harder.",
    "train_seed": "The same seed gives the same starting weights and the same examples.",
    "train_positions": "Without this, the model is not told where each token stands.",
}


def tasks(form: Form) -> Description:
    cards = [
        card._asdict()
        | {
            "chosen": task == form.choices.task,
            "event": choose(card=task),
        }
        for task, card in CARDS.items()
    ]
    return describe("tasks", cards=cards)


def settings(form: Form, models: Models) -> Description:
    plan, choices = form.plan, form.choices
    sizes = {
        name: f"{size['layers']} layers, width {size['width']}" for name, size in SIZES.items()
    }
    fields, is_rewarded = list[Description](), form.task == "reward"
    if form.fine_tunes:
        bases = {name: name for name in form.bases()}
        bases.setdefault(form.base_name, f"{form.base_name[:40]} (not here)")
        fields.append(controls.select("Start from", "start_from", form.base_name, bases))
    elif plan.rank:
        fields.append(controls.select("Rank", "rank", plan.rank, sorted({*RANKS, plan.rank})))
    elif is_rewarded:
        fields.append(controls.select("Reward for", "reward", plan.reward, REWARDS))
    elif plan.excerpt:
        shares = {n: f"{n:,} characters" for n in sorted({*EXCERPTS, plan.excerpt})}
        fields.append(controls.select("Small share", "excerpt", plan.excerpt, shares))
    elif not form.race:
        fields.append(controls.select("Size", "train_size", plan.size, sizes))
        head_sizes = sorted({*HEAD_SIZES, plan.d_head})
        fields.append(
            controls.select("Head size (d_k)", "train_head_size", plan.d_head, head_sizes)
        )
    if form.takes_baseline:
        fields.append(controls.select("Race it against", "baseline", plan.baseline, BASELINES))
    if form.task == "preference":
        fields.append(controls.select("Restraint (β)", "beta", f"{plan.beta:g}", BETAS))
    if form.takes_experts:
        counts = {
            n: f"{n}, two per token" if n else "none" for n in sorted({0, *EXPERTS, plan.experts})
        }
        fields.append(controls.select("Experts", "train_experts", plan.experts, counts))
    if plan.experts:
        fields.append(controls.toggle("Keep the experts balanced", "balance", plan.balance))
    if choices.task == "text":
        fields.append(controls.select("Tokens", "train_tokens", plan.tokens, TOKENS))
    fields += [
        controls.number(
            "Steps", "train_steps", plan.steps, (1, limits().training_steps), of=TrainChoices
        ),
        controls.select("Peak learning rate", "rate", f"{plan.rate:g}", RATES),
    ]
    if not is_rewarded:
        fields.append(controls.select("Schedule", "schedule", plan.schedule, SCHEDULES))
        fields.append(controls.select("Dropout", "dropout", f"{plan.dropout:g}", DROPOUTS))
    fields.append(controls.number("Seed", "train_seed", plan.seed, of=TrainChoices))
    if not (form.fine_tunes or form.race or plan.rank or is_rewarded):
        fields.append(controls.toggle("Tell it the positions", "train_positions", plan.positions))
    fields = [controls.hinted(field, HINTS[field["name"]]) for field in fields]
    cannot = bool(form.data_problem or form.base_problem)
    start = button("Start", act("start_run"), primary=True, disabled=cannot)
    fields.append(model_offer(models, form.missing_model) if form.missing_model else start)
    return controls.row(*fields, key="train-settings", look="settings")


@cache
def _puzzle_rows(task: str) -> list[list[Description]]:
    puzzle = Mirror() if task == "mirror" else Addition()
    batch = puzzle.batch(14, torch.Generator().manual_seed(0))
    rows = []
    for ids, labels in zip(batch.ids.tolist(), batch.labels.tolist(), strict=True):
        scored = [False, *(label != UNSCORED for label in labels)]
        tokens = puzzle.tokenizer.labels([*ids, labels[-1]])
        knowable = [at >= Mirror.HALF and is_scored for at, is_scored in enumerate(scored)]
        rows.append(
            [
                tables.chip(token, shade=0.8 if sure else None, fields={"can be known": int(sure)})
                for token, sure in zip(tokens, knowable, strict=True)
            ]
        )
    return rows


def data(form: Form, host: Host, height: int) -> Views:
    if form.data:
        yield from own_data.preview(form, host, height)
    elif form.task in REASONING_TASKS:
        yield reasoning_set_up.data(form, height)
    else:
        title = "Each row is one example. The shaded part can be worked out from the rest"
        yield tables.chips("data", title, *_puzzle_rows(form.task), height=height, look="examples")


def scored_tokens(form: Form, height: int) -> Description:
    task = form.tokenized
    if not isinstance(task, Instructions):
        text = "The examples will appear here, cut into tokens, once the model and data are ready."
        return message("What the model is taught to write", text) | {"id": "scored-tokens"}
    return tuning.scored_tokens(task.tokenizer, task.learned, height)
