"""Logit attribution: a logit as the sum of what each part of the model adds to it."""

import math

from transformer.analysis import Cell
from transformer.analysis.attribution import BY_LAYER, TOTAL, Attribution, Part, why_no_split
from transformer.scene.scene import Scene
from transformer.text import counted
from transformer.views.common.refusals import IMAGE_CLASSIFIER_TO_OFFER, model_offer
from transformer.views.components import CannotShow, Description, controls, picture, tables
from transformer.views.investigate import scores

MAX_LISTED = 30


def require_split(scene: Scene) -> None:
    if why := why_no_split(scene.config):
        instead = controls.button("Switch heads off instead", controls.choose(view="ablation"))
        restore = controls.button("Restore the model", controls.choose(off=""), primary=True)
        is_own_doing = not why_no_split(scene.loaded.unbroken.model.config)
        fitting = IMAGE_CLASSIFIER_TO_OFFER if scene.config.reads_images else "gpt2"
        way_out = restore if is_own_doing else model_offer(scene.loaded.models, fitting)
        raise CannotShow(
            "This model needs a different experiment",
            f"{why} You can still learn which parts matter, by switching its heads off one by one.",
            way_out,
            instead,
        )


def total(scene: Scene, split: Attribution) -> Description:
    def fact(cell: Cell, words: str) -> tuple[Description, str]:
        return tables.figure(scene.numbers.value(cell), cell), words

    name = scores.name_of(split.goal, scene.trace)
    groups = enumerate(split.groups.items())
    return tables.facts(
        *(fact(cell, f"+ the {group}" if at else f"the {group}") for at, (group, cell) in groups),
        fact(Cell(TOTAL, (0,)), "= all the parts"),
        fact(split.whole, f"the model’s own {name}"),
        height=64,
    )


def by_layer(scene: Scene, height: int) -> Description:
    config, heads = scene.config, range(scene.config.n_heads)
    drawn = picture.matrix(
        scene.numbers, BY_LAYER, title="What each part adds", id="parts-by-layer"
    )
    cross = [f"cross {head}" for head in heads if config.has_cross_attention]
    feed_forward = ["FF"] if config.mlp else []
    drawn.columns.title = "head, or FF for the feed-forward step" if config.mlp else "head"
    drawn.columns.labels = [*map(str, heads), *cross, *feed_forward]
    # The scale covers every head, as the strong ones matter most. Only feed-forward is clipped.
    of_heads = picture.scale_for(drawn.values[:, : len(heads) + len(cross)], "signed")
    drawn.scale.limit = of_heads.largest or drawn.scale.limit
    return picture.row(drawn, height=height)


def largest_parts(scene: Scene, split: Attribution, height: int) -> Description:
    values = {part: scene.numbers.value(part.cell) for part in split.parts}
    largest = sorted(values, key=lambda part: -abs(values[part]))[:MAX_LISTED]
    full, best = abs(values[largest[0]]) or 1.0, max(values, key=values.__getitem__)

    def row(part: Part) -> Description:
        return tables.row(
            part.label,
            tables.figure(values[part], part.cell, bar=abs(values[part]) / full),
            tables.tags("for" if values[part] >= 0 else "against"),
            faded=values[part] < 0,
            chosen=part == best and values[part] >= scores.NEGLIGIBLE,
        )

    cells = math.prod(scene.numbers[BY_LAYER].shape)
    title = f"The largest of {counted(len(values), 'part')} (the grid has {cells:,} of them)"
    return tables.table("largest-parts", title, ["part", "adds", ""], [*map(row, largest)], height)
