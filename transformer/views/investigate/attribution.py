"""Who wrote it? A logit as a sum of parts."""

from transformer.analysis.attribution import BY_LAYER, TOTAL, Attribution, Part, why_no_split
from transformer.analysis.quantity import Cell
from transformer.text.labels import quoted
from transformer.ui import controls, picture, tables
from transformer.ui.bridge import Description, draw
from transformer.ui.library import LIBRARY
from transformer.ui.model_choice import MissingPart, offer_button
from transformer.ui.screen import Screen

MOST_LISTED = 30


def require_split(screen: Screen) -> None:
    if why := why_no_split(screen.config):
        instead = controls.button("Switch heads off instead", controls.choose(view="ablation"))
        restore = controls.button("Restore the model", controls.choose(off=""), primary=True)
        is_own_doing = not why_no_split(screen.loaded.unbroken.model.config)
        way_out = restore if is_own_doing else offer_button(LIBRARY.offers["gpt2"])
        draw("message", title="The split does not hold here", text=why, buttons=[way_out, instead])
        raise MissingPart


def show_sum(screen: Screen, split: Attribution) -> None:
    def fact(cell: Cell, words: str) -> tuple[Description, str]:
        return tables.figure(screen.numbers.value(cell), cell), words

    names = " minus ".join(quoted(screen.tokenizer.label(token)) for token in split.goal.tokens)
    groups = enumerate(split.groups.items())
    tables.facts(
        *(fact(cell, f"{'+ ' * bool(at)}the {group}") for at, (group, cell) in groups),
        fact(Cell(TOTAL, (0,)), "= all the parts"),
        fact(split.whole, f"the model's logit of {names}"),
        height=64,
    )


def show_map(screen: Screen, height: int) -> None:
    config, heads = screen.config, range(screen.config.n_heads)
    drawn = picture.matrix(screen.numbers, BY_LAYER, title="What each part adds to it")
    cross = [f"cross {head}" for head in heads if config.has_cross_attention]
    drawn.columns.labels = [*map(str, heads), *cross, *["FF"] * config.mlp]
    # The few strong heads are the point, so only an MLP may be clipped.
    of_heads = picture.scale_for(drawn.values[:, : len(heads) + len(cross)], "signed")
    drawn.scale.limit = of_heads.largest or drawn.scale.limit
    picture.show(drawn, height=height)


def show_largest(screen: Screen, split: Attribution, height: int) -> None:
    values = {part: screen.numbers.value(part.cell) for part in split.parts}
    largest = sorted(values, key=lambda part: -abs(values[part]))[:MOST_LISTED]
    full = abs(values[largest[0]]) or 1.0

    def row(part: Part) -> Description:
        return tables.row(
            part.label,
            tables.figure(values[part], part.cell, bar=abs(values[part]) / full),
            tables.tags("for" if values[part] >= 0 else "against"),
            faded=values[part] < 0,
        )

    title = f"The largest of {len(values)} parts"
    tables.table(title, ["part", "adds", ""], [*map(row, largest)], height)
