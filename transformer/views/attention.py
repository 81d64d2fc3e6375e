"""Attention patterns: all the heads at once, and one of them as a matrix and as lines."""

import torch
from torch import Tensor
from torch.nn.functional import adaptive_max_pool2d

from transformer.analysis import heads
from transformer.analysis.words import word_of_each_token
from transformer.trace.entry import Axis
from transformer.ui import controls, picture
from transformer.ui.bridge import Description, draw
from transformer.ui.picture import Picture
from transformer.ui.screen import Screen, window

THUMBNAIL = 32  # cells a side; a longer text is pooled down to this
MOST_LINES = 24
POOLS = {
    "one": "One head",
    "heads": "All heads of this layer",
    "layers": "This head in all layers",
    "all": "Every head, combined",
}
SINK_NOTE = (
    "The first token is set aside and each row rescaled. It draws attention because softmax must "
    "hand out all of it, even when a head has nothing to look for. The first token is always in "
    "view and its value carries little, so heads learn to rest there."
)


class AttentionView:
    """The chosen head's pattern, seen through the visitor's options."""

    def __init__(self, screen: Screen) -> None:
        self.screen, self.numbers, self.choices = screen, screen.numbers, screen.choices
        self.kind = "cross" if screen.part == "cross" else "attn"
        self.key_stack = "encoder" if self.kind == "cross" else screen.stack

    def name(self, step: str) -> str:
        return self.screen.name(f"{self.kind}.{step}")

    def in_layer(self, layer: int | str) -> str:
        name = f"{self.screen.stack}.{layer}.{self.kind}.pattern"
        name = f"aside({name})" if self.choices.aside else name
        return f"words({name})" if self.choices.words else name

    def options(self) -> list[Description]:
        choices = self.choices
        how = controls.segments("Combine by", "by", choices.by, {"mean": "Mean", "max": "Max"})
        return [
            controls.select("Show", "pool", choices.pool, POOLS),
            *([how] if choices.pool != "one" else []),
            controls.toggle("Merge pieces into words", "words", choices.words),
            controls.toggle("Set the first token aside", "aside", choices.aside),
        ]

    def places_of_tokens(self, axis: Axis) -> list[int]:
        """For each token, its row or column in the picture."""
        if axis.counts == "tokens":
            return list(range(len(self.numbers.labels(axis))))
        return word_of_each_token(self.screen.trace, axis.stack)

    def pattern(self, pool: str | None = None) -> Picture:
        screen, pool = self.screen, pool or self.choices.pool
        if pool == "one":
            name, title = self.in_layer(screen.layer), f"Head {screen.layer}.{screen.head}"
            drawn = picture.matrix(self.numbers, name, screen.head, title=title)
        else:
            layer = screen.layer if pool == "heads" else "all"
            head = screen.head if pool == "layers" else "all"
            name = f"pooled({self.choices.by},{layer},{head},{self.in_layer('*')})"
            among = {
                "heads": f"layer {layer}",
                "layers": f"head {head} in all layers",
                "all": "every head",
            }
            drawn = picture.matrix(
                self.numbers, name, title=f"{self.choices.by.capitalize()} of {among[pool]}"
            )
        row_of, column_of = map(self.places_of_tokens, self.numbers[name].entry.axes[-2:])
        visible = screen.trace.visible(screen.stack, self.key_stack)
        if self.choices.aside:
            visible[:, 0] = False
            drawn.hidden_as = "masked or set aside"
        seen = torch.zeros(drawn.values.shape, dtype=torch.bool)
        queries, keys = visible.nonzero().T
        seen[torch.tensor(row_of)[queries], torch.tensor(column_of)[keys]] = True
        picture.with_mask(drawn, seen)

        if self.choices.token < 0 and screen.focus is None:
            # Chosen once per text, so that the marked row holds still while heads are scrubbed.
            about = (screen.loaded.key, screen.trace.inputs, screen.stack)
            if screen.session.kept.get("focus", (None,))[0] != about:
                screen.session.kept["focus"] = (
                    about,
                    row_of.index(heads.strongest_link(drawn.values)[0]),
                )
            screen.focus = screen.session.kept["focus"][1]
        drawn.rows.chosen = row_of[screen.token]
        drawn.lights = {
            "queries": screen.stack,
            "keys": self.key_stack,
            "row_of": row_of,
            "column_of": column_of,
            "selects": True,
        }
        return drawn

    def habits(self) -> heads.HeadScores:
        on_text = heads.text_scores(self.screen.trace, self.screen.stack, self.kind)
        return (
            on_text
            if self.kind == "cross"
            else self.screen.loaded.habits[self.screen.stack] | on_text
        )

    def thumbnails(self) -> Tensor:
        """[layer, head, query, key] in 255 shades, and 255 for NaN. They are never printed."""

        def of_layer(layer: int) -> Tensor:
            pattern = self.numbers.make(self.in_layer(layer)).read()
            size = [min(side, THUMBNAIL) for side in pattern.shape[1:]]
            return adaptive_max_pool2d(pattern, size).mul(254).round().nan_to_num(255).byte()

        return self.screen.trace.remember(
            ("thumbnails", self.in_layer("*")),
            lambda: torch.stack([of_layer(layer) for layer in range(self.screen.depth)]),
        )

    def all_heads(self, height: int) -> Description:
        thumbnails, scores = self.thumbnails(), self.habits()
        layers, count, rows, columns = thumbnails.shape
        labels = [
            [heads.HABITS[habit].title for habit in found] for found in heads.labels_of(scores)
        ]
        return {
            "name": self.in_layer("*"),
            "shades": thumbnails,
            "shape": [layers, count, rows, columns],
            "chosen": [self.screen.layer, self.screen.head],
            "causal": self.screen.config.is_causal(self.key_stack),
            "labels": labels,
            "height": height,
        }

    def show_all_heads(self, height: int) -> None:
        draw("heads", **self.all_heads(height))


def show_lines(drawn: Picture, height: int, left: str = "Query", right: str = "Key") -> None:
    """Of a long text: the queries near the chosen one, and the keys that they read most."""
    assert drawn.lights and drawn.rows.labels and drawn.columns.labels
    queries = window(len(drawn.rows.labels), drawn.rows.chosen or 0, MOST_LINES)
    values = drawn.values[list(queries)].nan_to_num()
    interest = values.amax(dim=0) + values[(drawn.rows.chosen or 0) - queries.start]
    keys = sorted(interest.topk(min(MOST_LINES, len(interest))).indices.tolist())

    def end(side: picture.Side, places: list[int], stack: str, place_of: list[int]) -> picture.Side:
        labels = [str((side.labels or [])[at]) for at in places]
        tokens = [place_of.index(at) for at in places]
        return picture.Side(side.title, side.size, places, labels, stack, side.chosen, tokens)

    draw(
        "lines",
        values=values[:, keys],
        queries=end(drawn.rows, list(queries), drawn.lights["queries"], drawn.lights["row_of"]),
        keys=end(drawn.columns, keys, drawn.lights["keys"], drawn.lights["column_of"]),
        titles=[left, right],
        name=drawn.name,
        index=drawn.index,
        height=height,
    )
