"""One pair, from its answers' tokens to its loss."""

import torch
from torch.nn import functional

from transformer.analysis import Cell, Numbers, call
from transformer.text.excerpts import shortened
from transformer.training.history import History
from transformer.training.preferences import measures
from transformer.views.components import Description, charts, controls, tables
from transformer.views.components.charts import ACCENT, POSITIVE, QUIET, series
from transformer.views.train.preferences.effects import on_one_line, prompt_end
from transformer.views.train.preferences.numbers import ANSWERS, NOW, REFERENCE, Comparison

CURVE_POINTS, MIN_REACH = 81, 3  # The curve reaches at least this far, in β × margin.
MAX_IN_TITLE = 32  # characters of the prompt, and of the answer


def picker(history: History, pair: int) -> Description:
    unseen = measures.unseen_count(history)
    titles = {
        at: f"{prompt_end(each.prompt, 44)} ({'unseen' if at < unseen else 'taught'})"
        for at, each in enumerate(history.pairs)
    }
    return controls.select("Prompt", "shown_pair", pair, titles)


def _traced(numbers: Numbers, function: str, *arguments: int, at: int = 0) -> Description:
    return tables.traced(numbers, call(function, *arguments), at)


def answer_tokens(
    numbers: Numbers, compared: Comparison, pair: int, answer: int, height: int
) -> Description:
    def row(label: Description | str, kind: str, at: int = 0) -> Description:
        scores = (
            _traced(numbers, f"{kind}_score", pair, answer, model, at=at)
            for model in (REFERENCE, NOW)
        )
        gain = _traced(numbers, f"{kind}_gain", pair, answer, at=at)
        return tables.row(label, *scores, gain, chosen=kind == "answer")

    labels, texts = compared.labels(pair, answer), compared.history.pairs[pair]
    written = shortened(on_one_line(texts.rejected if answer else texts.chosen), MAX_IN_TITLE)
    rows = [row(tables.token(label), "token", at) for at, label in enumerate(labels)]
    return tables.table(
        f"{ANSWERS[answer]}-tokens",
        f"The {ANSWERS[answer]} answer: “{prompt_end(texts.prompt, MAX_IN_TITLE)}{written}”",
        ["Token", "Log probability, untuned", "Log probability now", "Gain"],
        [row("Whole answer", "answer"), *rows],
        height,
    )


def steps_to_loss(numbers: Numbers, history: History, pair: int, height: int) -> Description:
    steps = (
        ("Margin", "the chosen answer’s gain − the rejected answer’s", "margin"),
        ("Scaled margin", f"the margin × {history.plan.beta:g} (the setting β)", "scaled_margin"),
        ("Sigmoid", "the scaled margin, turned into a probability", "preferred"),
        ("Loss", "−ln of that probability", "pair_loss"),
    )
    rows = [
        tables.row(title, words, _traced(numbers, function, pair) | {"digits": 4})
        for title, words, function in steps
    ]
    title = "From the two gains to the loss"
    return tables.table("pair-loss", title, ["Step", "What it is", "Value"], rows, height)


def loss_curve(numbers: Numbers, history: History, pair: int, height: int) -> Description:
    beta, cell = history.plan.beta, Cell(call("pair_loss", pair), (0,))
    margin, loss = numbers.value(Cell(call("margin", pair), (0,))), numbers.value(cell)
    reach = max(MIN_REACH / beta, 1.2 * abs(margin))
    margins = torch.linspace(-reach, reach, CURVE_POINTS)
    losses = -functional.logsigmoid(beta * margins)
    start = float(losses[CURVE_POINTS // 2])
    data = [
        series("the loss", margins.tolist(), losses.tolist(), QUIET, **charts.NO_HOVER),
        series("at the start", [0], [start], ACCENT, mode="markers", marker={"size": 9}),
        series("now", [margin], [loss], POSITIVE, [cell], mode="markers", marker={"size": 11}),
    ]
    title = "The loss falls as the margin grows"
    return charts.chart("loss-by-margin", title, data, "Margin", "Loss", height)
