"""Rank every head by the attention between two spans of tokens, or by a measured habit."""

import re

import torch

from transformer.analysis import heads
from transformer.analysis.quantity import Cell
from transformer.text.labels import visible
from transformer.ui import controls, tables
from transformer.ui.bridge import Description, draw
from transformer.ui.controls import choose
from transformer.ui.views.attention import AttentionView


def parse_span(text: str, length: int) -> range | None:
    match = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", text, re.ASCII)
    if not match:
        return None
    first, last = sorted((int(match[1]), int(match[2] or match[1])))
    return range(first, last + 1) if last < length else None


class Finder:
    def __init__(self, view: AttentionView) -> None:
        self.view, self.screen, self.choices = view, view.screen, view.choices
        self.key_labels = self.screen.trace.labels_of(view.key_stack)
        self.queries = parse_span(self.choices.queries, len(self.screen.labels))
        self.keys = parse_span(self.choices.keys, len(self.key_labels))
        self.habits = view.habits()
        self.labels = heads.labels_of(self.habits)
        self.order = self.choices.order if self.choices.order in self.habits else "pair"
        self.only = self.choices.only if self.choices.only in self.habits else "all"
        self.ranking = self.rank()
        if self.queries:
            self.screen.focus = self.queries[-1]
        if self.screen.session.take("best_head") and self.ranking:
            self.choices.layer, self.choices.head = divmod(
                self.ranking[0][0], self.screen.config.n_heads
            )

    def pair_cell(self, layer: int, head: int) -> Cell:
        assert self.queries and self.keys
        pattern = f"{self.screen.stack}.{layer}.{self.view.kind}.pattern"
        pattern = f"aside({pattern})" if self.choices.aside else pattern
        if len(self.queries) == len(self.keys) == 1:
            return Cell(pattern, (head, self.queries[0], self.keys[0]))
        ends = f"{self.queries[0]},{self.queries[-1]},{self.keys[0]},{self.keys[-1]}"
        return Cell(f"between({ends},{pattern})", (head,))

    def rank(self) -> list[tuple[int, float]]:
        """(layer × heads + head, score), best first."""
        if self.order != "pair":
            scores = self.habits[self.order]
        elif self.queries and self.keys:
            cells = [self.pair_cell(layer, 0) for layer in range(self.screen.depth)]
            scores = torch.stack(
                [
                    self.screen.numbers.make(cell.name).read(slice(None), *cell.at[1:])
                    for cell in cells
                ]
            )
        else:
            return []
        ranked = scores.flatten().nan_to_num().sort(descending=True, stable=True)
        pairs = zip(ranked.indices.tolist(), ranked.values.tolist(), strict=True)
        return [(at, score) for at, score in pairs if self.only in ("all", *self.labels[at])]

    def options(self) -> list[Description]:
        titles = {habit: heads.HABITS[habit].title for habit in self.habits}
        best = controls.act("best_head")
        return [
            controls.select("Rank by", "order", self.order, {"pair": "the two tokens"} | titles)
            | {"also": best},
            controls.select("Kind of head", "only", self.only, {"all": "any"} | titles)
            | {"also": best},
            controls.toggle("Set the first token aside", "aside", self.choices.aside),
        ]

    def show_pickers(self) -> None:
        def picker(
            title: str, name: str, role: str, labels: list[str], span: range | None
        ) -> Description:
            ends = [span[0], span[-1]] if span else None
            return {
                "title": title,
                "name": name,
                "role": role,
                "labels": [*map(visible, labels)],
                "span": ends,
            }

        draw(
            "spans",
            pickers=[
                picker("From", "queries", "query", self.screen.labels, self.queries),
                picker("To", "keys", "key", self.key_labels, self.keys),
            ],
        )

    def show_ranking(self, height: int) -> None:
        count = self.screen.config.n_heads
        if not self.ranking:
            unpicked = self.order == "pair" and not (self.queries and self.keys)
            text = "Click one token in each row above. Shift-click a second one for a span."
            draw(
                "message",
                title="Which head links them?" if unpicked else "No head has this label",
                text=text if unpicked else "Choose another label.",
                buttons=[],
            )
            return
        if (
            self.order == "pair"
            and self.screen.config.is_causal(self.view.key_stack)
            and self.queries
            and self.keys
            and self.keys[0] > self.queries[-1]
        ):
            tables.note(
                "Every head gives 0: in a decoder, a token cannot look at later ones. Swap the two."
            )
        rows = []
        for at, score in self.ranking:
            layer, head = divmod(at, count)
            rows.append(
                tables.row(
                    tables.action(
                        f"{layer}.{head}",
                        choose(layer=layer, head=head),
                        f"Show head {layer}.{head}",
                    ),
                    tables.figure(
                        score,
                        self.pair_cell(layer, head) if self.order == "pair" else None,
                        bar=score,
                    ),
                    tables.tags(*(heads.HABITS[habit].title for habit in self.labels[at])),
                    chosen=(layer, head) == (self.screen.layer, self.screen.head),
                )
            )
        measure = "attention" if self.order == "pair" else f"{heads.HABITS[self.order].title} score"
        tables.table(
            f"{len(rows)} heads, best first", ["head", measure, "measured labels"], rows, height
        )

    def show_meanings(self) -> None:
        for habit in (heads.HABITS[name] for name in self.habits):
            tables.note(
                f"{habit.title.capitalize()} (a score of {habit.threshold} or more): "
                f"{habit.meaning}"
            )
