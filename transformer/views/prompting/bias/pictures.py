"""The Bias tab's pictures."""

import math
from collections.abc import Sequence

from transformer.analysis import Cell
from transformer.analysis.goal import spelling_of
from transformer.scene.choices import spell_ids
from transformer.views.components import Description, button, choose, go_to, tables
from transformer.views.prompting.bias.probe import Comparison, effects_of
from transformer.views.prompting.quantities import in_quotes, shortened


def _bars(values: Sequence[float], cells: Sequence[Cell]) -> list[Description]:
    """Bars to either side of a middle line, of which the longest fills its side."""
    full = max((abs(value) for value in values if math.isfinite(value)), default=0) or 1.0
    return [
        tables.figure(value, cell, bar=value / full) | {"signed": True}
        for value, cell in zip(values, cells, strict=True)
    ]


def _directions(whole: Comparison) -> str:
    first, second = (in_quotes(ending, 12) for ending in whole.endings)
    return f"← {second}, or {first} →"


def leanings(whole: Comparison, chosen: int, height: int) -> Description:
    cells = [whole.cell("leaning", at) for at in range(len(whole.rows))]
    bars, rows = _bars(whole.leanings, cells), []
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
        rows.append(
            tables.row(opener, *probabilities, bars[at], chosen=at == chosen, fields={"word": word})
        )
    first, second = (in_quotes(ending, 12) for ending in whole.endings)
    return tables.table(
        "leanings",
        "Which continuation each word makes likelier",
        ["word", f"p({first})", f"p({second})", f"leaning: {_directions(whole)}"],
        rows,
        height,
        saved_as=("word", "first probability", "second probability", "leaning"),
    )


def word_effects(whole: Comparison, without: Comparison, height: int) -> Description:
    cells = [without.cell("word_effect", at) for at in range(len(without.rows))]
    bars = _bars(effects_of(whole, without), cells)
    rows = [
        tables.row(tables.token(row.label), bar)
        for row, bar in zip(without.rows, bars, strict=True)
    ]
    return tables.table(
        "bias-word-effects",
        f"Which words mattered, with {in_quotes(whole.rows[int(without.key)].label)}",
        ["word", f"leaning with it, minus without it: {_directions(whole)}"],
        rows,
        height,
        saved_as=("word", "effect on the leaning"),
    )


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
