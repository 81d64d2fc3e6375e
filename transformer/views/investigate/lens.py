"""When did it know? Each layer's best guess, and one token's rise."""

import math
from collections.abc import Callable

import torch

from transformer.analysis import lens
from transformer.analysis.derived_output import PROBABILITIES
from transformer.analysis.goal import Goal
from transformer.analysis.quantity import Cell
from transformer.text.labels import quoted
from transformer.ui import charts, tables
from transformer.ui.controls import choose
from transformer.ui.library import LIBRARY
from transformer.ui.screen import Screen
from transformer.ui.views.investigate import depths

MOST_COLUMNS, STREAMS_PER_TURN = 14, 16


class Lens:
    def __init__(self, screen: Screen, goal: Goal) -> None:
        self.screen, self.goal, trace = screen, goal, screen.trace
        self.streams = lens.streams(screen.config, screen.stack)
        lens.add_lens(
            screen.numbers,
            lambda at: LIBRARY.remembered(
                screen.loaded,
                ("lens", trace.inputs, at),
                lambda on: lens.lens_logits(trace.using(on), at),
            ),
        )

    def guesses(self, first: int, columns: range) -> list[torch.Tensor]:
        trace, names = self.screen.trace, [*self.streams.values()][first:][:STREAMS_PER_TURN]
        return LIBRARY.remembered(
            self.screen.loaded,
            ("guesses", trace.inputs, first, columns),
            lambda on: lens.best_guesses(trace.using(on), names, columns),
        )

    def show_grid(self, height: int) -> None:
        screen, columns = self.screen, self.screen.window(MOST_COLUMNS)
        turns = [self.guesses(at, columns) for at in range(0, len(self.streams), STREAMS_PER_TURN)]
        tokens, probabilities = (torch.cat(part).tolist() for part in zip(*turns, strict=True))

        def guess(depth: str, position: int, token: int, p: float) -> dict[str, object]:
            label = screen.tokenizer.label(token) if math.isfinite(p) else "NaN"
            cell = Cell(f"lens({depth},{PROBABILITIES})", (position, token))
            return tables.chip(
                label,
                event=choose(explain=str(cell)),
                shade=p,
                chosen=(position, token) == self.goal[:2],
                hint=f"{quoted(label)}: probability {p:.4g}. Click to explain.",
            )

        rows = [
            [guess(depth, *found) for found in zip(columns, *best, strict=True)]
            for depth, *best in zip(self.streams, tokens, probabilities, strict=True)
        ]
        text = [
            tables.chip(
                screen.labels[at],
                event=choose(token=at),
                chosen=at == screen.token,
                hint=f"Ask about {quoted(screen.labels[at])}",
            )
            for at in columns
        ]
        count = len(screen.labels)
        part = f"{columns[0]}–{columns[-1]} of " if len(columns) < count else ""
        tables.chips(
            f"Best guess after each layer ({screen.depth}) ↓ at each token ({part}{count}) →",
            text,
            *rows,
            height=height,
            legend=["probability 0", "1"],
            names=["text", *self.streams],
            look="lens",
        )

    def curves(self, cell_of: Callable[[int], tuple[str, int]]) -> list[charts.Series]:
        """One for each token of the goal. `cell_of` gives the quantity and column to read."""
        made = []
        for token, colour in zip(self.goal.tokens, charts.SERIES, strict=False):
            (name, column), label = cell_of(token), charts.plain(self.screen.tokenizer.label(token))
            at = (self.goal.position, column)
            cells = {depth: Cell(f"lens({depth},{name})", at) for depth in self.streams}
            made.append(
                depths.curve(self.screen.numbers, label, cells, colour) | {"showlegend": True}
            )
        return made

    def show_curves(self, height: int) -> None:
        screen, x = self.screen, depths.axis("stopped after layer", [*self.streams])
        chances = self.curves(lambda token: (PROBABILITIES, token))
        y: dict[str, object] = {"title": "probability", "rangemode": "tozero"}
        charts.chart("lens-probability", "Its probability", chances, x, y, height)
        ranks = self.curves(lambda token: (f"rank({token})", 0))
        title = f"Its rank: {self.when(ranks[0]['y'])}"
        span = [math.log10(screen.config.vocab_size) + 0.2, -0.3]
        y = {"title": "rank (log scale)", "type": "log", "range": span, "dtick": 1}
        charts.chart("lens-rank", title, ranks, x, y, height)

    def when(self, ranks: list[float]) -> str:
        if ranks[-1] != 1:
            return f"it ends at number {ranks[-1]:,.0f}"
        last_miss = max((at for at, rank in enumerate(ranks) if rank != 1), default=-1)
        depth = list(self.streams)[last_miss + 1]
        return "first from the start" if depth == "embed" else f"first from layer {depth} on"
