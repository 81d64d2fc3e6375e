"""Rank every head by the attention between two spans of tokens, or by a measured head type."""

import torch

from transformer.analysis import Cell, heads
from transformer.scene.choices import parse_span
from transformer.scene.scene import Scene
from transformer.scene.selection import token_choice
from transformer.text import counted, visible
from transformer.views.attention.choices import AttentionChoices
from transformer.views.attention.patterns import AttentionView
from transformer.views.components import (
    Description,
    Views,
    choose,
    controls,
    describe,
    message,
    tables,
)

RANKING_ID = "ranked-heads"  # of the table, and of the messages that stand in for it


def span_among(text: str, length: int) -> range | None:
    span = parse_span(text)
    return span if span and span[-1] < length else None


def _span_in_use(scene: Scene, text: str, stack: str) -> str:
    return text if span_among(text, len(scene.trace.ids_of(stack))) else ""


def queries_in_use(scene: Scene, choices: AttentionChoices) -> str:
    return _span_in_use(scene, choices.queries, scene.stack)


def keys_in_use(scene: Scene, choices: AttentionChoices) -> str:
    return _span_in_use(scene, choices.keys, scene.selection.key_stack)


def best_head(scene: Scene, choices: AttentionChoices) -> dict[str, object]:
    best = Finder(AttentionView(scene, choices)).ranking[:1]
    heads = scene.config.n_heads
    return {"layer": best[0][0] // heads, "head": best[0][0] % heads} if best else {}


def pick(scene: Scene, choices: AttentionChoices) -> dict[str, object]:
    """Show the best head for the picks. The query is the chosen token on the other pages too."""
    queries = span_among(choices.queries, len(scene.labels))
    marked = token_choice(scene.stack, queries[-1]) if queries else {}
    return {**best_head(scene, choices), **marked}


ACTIONS = {"best_head": best_head, "pick": pick}


class Finder:
    def __init__(self, view: AttentionView) -> None:
        self.view, self.scene, self.choices = view, view.scene, view.choices
        self.key_labels = self.scene.trace.labels_of(view.key_stack)
        self.queries = span_among(self.choices.queries, len(self.scene.labels))
        self.keys = span_among(self.choices.keys, len(self.key_labels))
        self.head_types = view.head_types()
        self.labels = heads.labels_of(self.head_types)
        self.order = self.choices.order if self.choices.order in self.head_types else "pair"
        self.only = self.choices.only if self.choices.only in self.head_types else "all"
        self.is_by_pair = self.order == "pair"
        self.ranking = self.rank()

    @property
    def reads_ahead(self) -> bool:
        """Whether the mask hides all of the picked keys from all of the picked queries."""
        is_causal = self.scene.config.is_causal(self.view.key_stack)
        return bool(is_causal and self.queries and self.keys and self.keys[0] > self.queries[-1])

    def pair_cell(self, layer: int, head: int) -> Cell:
        assert self.queries and self.keys
        pattern = f"{self.scene.stack}.{layer}.{self.view.kind}.pattern"
        pattern = f"aside({pattern})" if self.view.aside else pattern
        if len(self.queries) == len(self.keys) == 1:
            return Cell(pattern, (head, self.queries[0], self.keys[0]))
        ends = f"{self.queries[0]},{self.queries[-1]},{self.keys[0]},{self.keys[-1]}"
        return Cell(f"between({ends},{pattern})", (head,))

    def rank(self) -> list[tuple[int, float]]:
        """(layer × heads + head, score), best first."""
        if not self.is_by_pair:
            scores = self.head_types[self.order]
        elif self.queries and self.keys:
            cells = [self.pair_cell(layer, 0) for layer in range(self.scene.depth)]
            make = self.scene.numbers.make
            scores = torch.stack([make(name).read(slice(None), *at[1:]) for name, at in cells])
        else:
            return []
        ranked = scores.flatten().nan_to_num().sort(descending=True, stable=True)
        pairs = zip(ranked.indices.tolist(), ranked.values.tolist(), strict=True)
        return [(at, score) for at, score in pairs if self.only in ("all", *self.labels[at])]

    def options(self) -> list[Description]:
        titles = {head_type: heads.HEAD_TYPES[head_type].title for head_type in self.head_types}
        orders, kinds = {"pair": "the two tokens"} | titles, {"all": "any"} | titles
        best = {"also": controls.act("best_head")}
        return [
            controls.select("Rank by", "order", self.order, orders) | best,
            controls.select("Kind of head", "only", self.only, kinds) | best,
            controls.toggle("Set the first token aside", "aside", self.choices.aside),
        ]

    def pickers(self) -> Description:
        def picker(
            title: str, name: str, role: str, labels: list[str], span: range | None
        ) -> Description:
            ends, shown = [span[0], span[-1]] if span else None, [*map(visible, labels)]
            return {"title": title, "name": name, "role": role, "labels": shown, "span": ends}

        queries = picker("From", "queries", "query", self.scene.labels, self.queries)
        keys = picker("To", "keys", "key", self.key_labels, self.keys)
        return describe("spans", pickers=[queries, keys])

    def sink_warning(self) -> Description:
        count = sum(score > 0.5 for _, score in self.ranking)
        measured = f"It gets over half of the attention in {counted(count, 'head')}."
        if self.view.aside:
            measured = "Here it is set aside."
        text = (
            "This ranking says little, because a head with nothing to look for rests on the first "
            f"token, whatever it is. {measured} Type another word in front of it."
        )
        return controls.notices(controls.problem(text))

    def row(self, at: int, score: float) -> Description:
        layer, head = divmod(at, self.scene.config.n_heads)
        name, cell = f"{layer}.{head}", self.pair_cell(layer, head) if self.is_by_pair else None
        return tables.row(
            tables.action(name, choose(layer=layer, head=head), f"Show head {name}"),
            tables.figure(score, cell, bar=score),
            tables.tags(*(heads.HEAD_TYPES[head_type].title for head_type in self.labels[at])),
            chosen=(layer, head) == (self.scene.layer, self.scene.head),
            fields={"layer": layer, "head in its layer": head},
        )

    def table(self, height: int) -> Views:
        if self.is_by_pair and not (self.queries and self.keys):
            text = (
                "In the From row, click the token that reads. In the To row, click the token that "
                "it should read. Hold Shift and click to pick several tokens in a row."
            )
            yield message("Which head links two tokens?", text) | {"id": RANKING_ID}
            return
        if not self.ranking:
            text = "Choose another under Kind of head."
            yield message("No head has this label", text) | {"id": RANKING_ID}
            return
        if self.is_by_pair and self.keys and self.keys[0] == 0:
            yield self.sink_warning()
            height -= 70
        rows = [self.row(at, score) for at, score in self.ranking]
        measure = "attention" if self.is_by_pair else f"{heads.HEAD_TYPES[self.order].title} score"
        headers = ["head", measure, "kind of head"]
        yield tables.table(
            RANKING_ID, f"{counted(len(rows), 'head')}, best first", headers, rows, height
        )

    def meanings(self) -> Views:
        """A note on each label that is in the list, or that was asked for."""
        in_view = {self.order, self.only}.union(*(self.labels[at] for at, _ in self.ranking))
        for head_type in (heads.HEAD_TYPES[name] for name in self.head_types if name in in_view):
            label = f"A head is labelled “{head_type.title}” from a score of {head_type.threshold}."
            yield tables.note(f"{label} {head_type.meaning}")
