"""The logit lens: each layer's best guess, and how one token's probability rises."""

import math
from collections.abc import Callable

import torch

from transformer.analysis import PROBABILITIES, Cell, lens
from transformer.analysis.goal import Goal
from transformer.lazy import cached_property
from transformer.scene.scene import Scene
from transformer.text import quoted, visible
from transformer.views.common.selected import batched_figure, selecting
from transformer.views.components import Description, Views, charts, choose, tables
from transformer.views.investigate import depths

MAX_COLUMNS, STREAMS_PER_TURN = 14, 16


def guesses(scene: Scene) -> list[Description]:
    """The logit lens: what the model would say at the chosen token if it stopped at each layer."""
    stack = scene.config.last_stack
    position = scene.predicted_at
    logits = scene.lens_logits(position)
    if not logits.isfinite().all():
        return []
    _, *layers = zip(lens.streams(scene.config, stack), logits.argmax(dim=-1).tolist(), strict=True)

    def guess(layer: str, token: int) -> Description:
        return {
            "layer": int(layer),
            "label": visible(scene.trace.output_label(token)),
            "probability": tables.traced(
                scene.numbers, f"lens({layer},{PROBABILITIES})", position, token
            ),
        }

    return [guess(*layer) for layer in layers]


class Lens:
    def __init__(self, scene: Scene, goal: Goal) -> None:
        self.scene, self.goal = scene, goal
        self.streams = lens.streams(scene.config, scene.stack)
        only = range(goal.position, goal.position + 1)  # a patch has no label of its own
        self.columns = only if scene.config.reads_images else scene.window(MAX_COLUMNS)

    def guesses(self, first: int, columns: range) -> list[torch.Tensor]:
        trace, names = self.scene.trace, [*self.streams.values()][first:][:STREAMS_PER_TURN]
        return self.scene.loaded.compute(
            ("guesses", trace.inputs, first, columns),
            lambda on: lens.best_guesses(trace.using(on), names, columns),
        )

    @cached_property
    def best(self) -> list[torch.Tensor]:
        """The likeliest tokens and their probabilities, each [depth, column]."""
        firsts = range(0, len(self.streams), STREAMS_PER_TURN)
        turns = [self.guesses(first, self.columns) for first in firsts]
        return [torch.cat(part) for part in zip(*turns, strict=True)]

    def guess_after(self, row: int) -> str | None:
        """The name of that row's guess at the goal's position, if the grid shows that position."""
        if self.goal.position not in self.columns:
            return None
        token = self.best[0][row, self.columns.index(self.goal.position)]
        return self.scene.trace.output_name(int(token))

    def ranks(self) -> list[float]:
        """The answer's place among the guesses, at each depth."""
        names = (f"lens({depth},rank({self.goal.answer}))" for depth in self.streams)
        return [self.scene.numbers.value(Cell(name, (self.goal.position, 0))) for name in names]

    def grid(self, height: int) -> Description:
        scene, columns = self.scene, self.columns
        tokens, probabilities = (part.tolist() for part in self.best)

        def guess(depth: str, position: int, token: int, p: float) -> dict[str, object]:
            label = scene.trace.output_label(token) if math.isfinite(p) else "NaN"
            cell = Cell(f"lens({depth},{PROBABILITIES})", (position, token))
            p = batched_figure(scene, p, cell)["value"]
            return tables.chip(
                label,
                event=choose(explain=str(cell)),
                shade=p,
                chosen=(position, token) == self.goal[:2],
                hint=f"{quoted(label)} has a probability of {p:.4g}. Click to see why.",
                fields={"position": position, "probability": p},
            )

        rows = [
            [guess(depth, *found) for found in zip(columns, *best, strict=True)]
            for depth, *best in zip(self.streams, tokens, probabilities, strict=True)
        ]
        text = [
            tables.chip(
                scene.labels[at],
                event=selecting(scene, at, columns),
                chosen=at == scene.token,
                hint=f"Ask about {quoted(scene.labels[at])}",
                fields={"position": at},
            )
            for at in columns
        ]
        count = len(scene.labels)
        part = f" (tokens {columns[0]}–{columns[-1]} of {count})" if len(columns) < count else ""
        return tables.chips(
            "lens",
            f"The best guess at each token{part}, from the first layer down to the last",
            text,
            *rows,
            height=height,
            legend=["probability 0", "1"],
            names=["text", *map(depths.named, self.streams)],
            look="lens",
            saved_as=("after layer", "position", "token"),
        )

    def curves(self, cell_of: Callable[[int], tuple[str, int]]) -> list[charts.Series]:
        """A curve for each token of the goal. `cell_of` gives the quantity and column to read."""
        made = []
        for token, colour in zip(self.goal.tokens, charts.SERIES, strict=False):
            name, column = cell_of(token)
            label = charts.plain(self.scene.trace.output_label(token))
            at = (self.goal.position, column)
            cells = {depth: Cell(f"lens({depth},{name})", at) for depth in self.streams}
            curve = depths.curve(self.scene.numbers, label, cells, colour)
            made.append(curve | {"showlegend": True})
        return made

    def rise(self, height: int) -> Views:
        x = depths.axis("stopped after layer", [*self.streams])
        chances = self.curves(lambda token: (PROBABILITIES, token))
        y: dict[str, object] = {"title": "probability", "rangemode": "tozero"}
        yield charts.chart("lens-probability", "How likely the answer is", chances, x, y, height)
        ranks = self.curves(lambda token: (f"rank({token})", 0))
        title = "Its place among all guesses (1 is the best)"
        worst = max(rank for curve in ranks for rank in (*curve["y"], 10))
        span = [math.log10(worst) + 0.2, -0.3]
        y = charts.log_axis("place", range=span, dtick=1)
        yield charts.chart("lens-rank", title, ranks, x, y, height)
