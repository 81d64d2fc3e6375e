"""What a preference run has changed: its curves, and unseen prompts and facts before and after."""

import math
from collections.abc import Callable
from typing import Any

from transformer.analysis import Cell, call
from transformer.text.byte_pairs import END_OF_TEXT
from transformer.training.history import Check, History
from transformer.training.preferences import measures
from transformer.views.components import Description, charts, tables
from transformer.views.components.charts import ACCENT, NEGATIVE, POSITIVE, QUIET, series
from transformer.views.train.curves import NO_LEGEND
from transformer.views.train.preferences.numbers import NOW, REFERENCE

MAX_PROMPT_SHOWN = 80  # characters


def on_one_line(text: str) -> str:
    return text.replace(END_OF_TEXT, " [end]").replace("\n", "↵")


def prompt_end(prompt: str, limit: int = MAX_PROMPT_SHOWN) -> str:
    """Of a long prompt, the end matters most, since that is what the answers follow."""
    return on_one_line(prompt if len(prompt) <= limit else f"…{prompt[1 - limit :]}")


def _curve(
    history: History, name: str, colour: str, value: Callable[[Check], float], **style: Any
) -> charts.Series:
    checks = history.checks[:]  # the training thread may add to them meanwhile
    steps, values = [check.step for check in checks], [value(check) for check in checks]
    return series(name, steps, values, colour, mode="lines+markers", **style)


def _steps_axis(history: History) -> dict[str, Any]:
    steps = history.plan.steps
    return {"title": "Training step", "range": [-0.02 * steps, 1.02 * steps], "zeroline": False}


def gains(history: History, step: int, height: int) -> Description:
    chosen = _curve(history, "chosen", POSITIVE, lambda check: check.measures[measures.CHOSEN])
    rejected = _curve(
        history, "rejected", NEGATIVE, lambda check: check.measures[measures.REJECTED]
    )
    return charts.chart(
        "gains",
        "What unseen answers have gained",
        [chosen, rejected],
        _steps_axis(history),
        "Mean gain",
        height,
        shapes=[charts.upright_line(step, QUIET, 1.5)],
    )


def loss(history: History, step: int, height: int) -> Description:
    losses = history.losses[:]
    training = series("taught pairs", range(1, len(losses) + 1), losses, ACCENT, opacity=0.4)
    unseen = _curve(history, "unseen pairs", ACCENT, lambda check: check.loss)
    start = {"type": "line", "name": "no preference", "xref": "paper", "x0": 0, "x1": 1}
    start |= {"y0": math.log(2), "y1": math.log(2), "line": {"color": QUIET, "dash": "dash"}}
    return charts.chart(
        "loss",
        f"The loss, which starts at {math.log(2):.4f}",
        [training, unseen],
        _steps_axis(history),
        {"title": "Loss", "rangemode": "tozero"},
        height,
        shapes=[start, charts.upright_line(step, QUIET, 1.5)],
    )


def drift(history: History, step: int, height: int) -> Description:
    return charts.chart(
        "drift",
        "The drift from the untuned model",
        [_curve(history, "drift", ACCENT, lambda check: check.measures[measures.DRIFT])],
        _steps_axis(history),
        {"title": "Drift", "rangemode": "tozero"},
        height,
        shapes=[charts.upright_line(step, QUIET, 1.5)],
        **NO_LEGEND,
    )


def unseen_prompts(history: History, check: Check, height: int) -> Description:
    together = zip(
        history.pairs,
        history.checks[0].samples,
        check.samples,
        measures.margins(check),
        strict=False,
    )
    rows = [
        tables.row(
            prompt_end(pair.prompt),
            on_one_line(before),
            on_one_line(now),
            tables.figure(margin, Cell(call("margin", at), (0,))),
        )
        for at, (pair, before, now, margin) in enumerate(together)
    ]
    headers = ["Prompt", "It wrote before", f"It writes at step {check.step:,}", "Margin"]
    return tables.table("unseen-prompts", "Prompts that it was not taught", headers, rows, height)


def plain_facts(history: History, check: Check, height: int) -> Description:
    known = [measures.fact_probabilities(each) for each in (history.checks[0], check)]
    written = check.samples[measures.unseen_count(history) :]
    rows = [
        tables.row(
            tables.excerpt(f"{fact.prompt} ", fact.answer.strip(), ""),
            *(
                tables.figure(known[model][at], Cell(call("fact_probability", at, model), (0,)))
                for model in (REFERENCE, NOW)
            ),
            on_one_line(written[at]),
        )
        for at, fact in enumerate(measures.facts_of(history))
    ]
    title = "Plain facts: the probability of the marked word"
    return tables.table("plain-facts", title, ["Fact", "Before", "Now", "It writes"], rows, height)
