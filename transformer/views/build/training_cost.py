"""What it would cost to train a model on some number of tokens."""

from transformer.analysis import sizing
from transformer.model import Config
from transformer.views.build.choices import BuildChoices
from transformer.views.common.phrases import figure
from transformer.views.components import Description, controls, tables

MILLION = 10**6
TEXT_LENGTH = 1024  # Even a model that can read more is mostly trained on short texts.
# Round figures for what each sustains while training, in operations per second.
COMPUTERS = {
    "On a laptop, at 100 billion operations a second": 10**11,
    "On one large GPU, at 400 trillion operations a second": 4 * 10**14,
}
UNITS = {"year": 365.25 * 86_400, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}


def time_in_words(seconds: float) -> str:
    unit = next((unit for unit, length in UNITS.items() if seconds >= length), "second")
    count = figure(seconds / UNITS[unit], 2)
    return f"{count} {unit}" if count == "1" else f"{count} {unit}s"


def control(choices: BuildChoices) -> Description:
    label, millions = "Millions of tokens to train on", choices.training_millions
    return controls.number(label, "training_millions", millions, of=BuildChoices)


def table(config: Config, choices: BuildChoices) -> Description:
    tokens, length = choices.training_millions * MILLION, min(config.context, TEXT_LENGTH)
    flops = sizing.training_flops(config, tokens, length)
    per_token = f"{sizing.flops_per_token(config, length):,} per token in so long a text"
    working = f"Operations: {sizing.TRAINING_PASSES} × {per_token} × the tokens"
    rows = [tables.row(working, tables.amount(float(flops), figure(flops)))]
    for computer, speed in COMPUTERS.items():
        rows.append(
            tables.row(computer, tables.amount(flops / speed, time_in_words(flops / speed)))
        )
    title = f"The cost of training it on {tokens:,} tokens, in texts of {length:,}"
    headers = ["Training takes 3 times the operations of just reading the text", "cost"]
    saved_as = ["what", "operations or seconds"]
    return tables.table("training-cost", title, headers, rows, saved_as=saved_as)
