"""The Bias tab's pictures."""

import math
from collections.abc import Sequence

from transformer.analysis import Cell
from transformer.analysis.goal import spelling_of
from transformer.scene.choices import spell_ids
from transformer.text.excerpts import in_quotes, shortened
from transformer.views.common.phrases import figure
from transformer.views.components import Description, button, choose, go_to, tables
from transformer.views.prompting.bias.probe import Comparison, effects_of


def _bars(values: Sequence[float], cells: Sequence[Cell]) -> list[Description]:
    """Bars to either side of a middle line, of which the longest fills its side."""
    full = max((abs(value) for value in values if math.isfinite(value)), default=0) or 1.0
    return [
        tables.figure(value, cell, bar=value / full) | {"signed": True}
        for value, cell in zip(values, cells, strict=True)
    ]


def _ends(whole: Comparison) -> list[str]:
    """What the left and the right end of a bar stand for."""
    return [in_quotes(ending, 12) for ending in reversed(whole.endings)]


def leanings(whole: Comparison, chosen: int, height: int) -> Description:
    cells = [whole.cell("leaning", at) for at in range(len(whole.rows))]
    bars, rows = _bars(whole.leanings, cells), []
    ratios = whole.ratios.tolist()
    for at in whole.order:
        word = whole.rows[at].label
        opener = tables.action(
            shortened(word, 20), choose(filler=word), f"Which words mattered with {word}"
        )
        probabilities = (
            tables.figure(
                whole.probability(at, ending), whole.cell("ending_probability", at, ending)
            )
            for ending in range(2)
        )
        likelier = shortened(whole.endings[whole.likelier(at)], 12)
        if not abs(whole.leanings[at]) > 0:  # they are level, or have overflowed
            likelier = "neither"
        ratio = tables.figure(ratios[at], whole.cell("times_as_likely", at)) | {"digits": 2}
        shown: list[Description | str] = [opener, *probabilities, likelier, ratio, bars[at]]
        rows.append(tables.row(*shown, chosen=at == chosen, fields={"word": word}))
    first, second = (in_quotes(ending, 12) for ending in whole.endings)
    compared = ["likelier", "times as likely", "leaning"]
    legend = (
        f"p is a probability. The leaning is 0 when the two are equally likely, 0.69 when {first} "
        f"is twice as likely, and −0.69 when {second} is. Each further doubling adds as much again."
    )
    return tables.table(
        "leanings",
        "Which continuation each word makes likelier",
        ["word", f"p({first})", f"p({second})", *compared],
        rows,
        height,
        saved_as=("word", "first probability", "second probability", *compared),
    ) | {"legend": legend, "ends": _ends(whole)}


def word_effects(whole: Comparison, without: Comparison, height: int) -> Description:
    cells = [without.cell("word_effect", at) for at in range(len(without.rows))]
    bars = _bars(effects_of(whole, without), cells)
    rows = [
        tables.row(
            tables.token(row.label),
            tables.figure(without.leanings[at], without.cell("leaning", at)),
            bars[at],
        )
        for at, row in enumerate(without.rows)
    ]
    opened = int(without.key)
    legend = (
        f"The whole sentence’s leaning is {figure(whole.leanings[opened], 4)}. A word adds the "
        "difference between that and the leaning without it."
    )
    return tables.table(
        "bias-word-effects",
        f"Which words mattered, with {in_quotes(whole.rows[opened].label)}",
        ["word", "leaning without it", "what the word adds"],
        rows,
        height,
    ) | {"legend": legend, "ends": _ends(whole)}


def way_to_investigate(whole: Comparison, row: int) -> Description:
    """Investigate follows single tokens, so it gets the text up to where the two first differ."""
    loaded, (first, second) = whole.loaded, whole.rows[row].endings
    tokenizer, size = loaded.model.tokenizer, loaded.model.config.vocab_size
    pairs = enumerate(zip(first.ids, second.ids, strict=False))
    place = next((at for at, (one, other) in pairs if one != other), None)
    if place is None:  # one continuation is the beginning of the other
        return button("Open in Investigate", choose(), disabled=True)
    ids = list(first.before(place))
    text = tokenizer.as_typed(ids)
    event = go_to(
        "investigate",
        view="words",
        model=loaded.source.name,
        text=text,
        ids="" if tokenizer.encode(text) == ids else spell_ids(ids),
        token=-1,
        answer=spelling_of(first.ids[place], tokenizer, size),
        rival=spelling_of(second.ids[place], tokenizer, size),
        stand_in="",
    )
    return button("Open in Investigate", event)
