"""Rank every head by the attention between two spans of tokens, or by a measured head type."""

import torch

from transformer.analysis import heads
from transformer.analysis.address import Cell
from transformer.text.labels import visible
from transformer.views.attention import AttentionView
from transformer.views.choices import parse_span
from transformer.views.components import controls, tables
from transformer.views.components.controls import choose
from transformer.views.components.description import Description, Views, describe
from transformer.views.scene import Scene


def span_among(text: str, length: int) -> range | None:
    span = parse_span(text)
    return span if span and span[-1] < length else None


def best_head(scene: Scene) -> dict[str, int]:
    best = Finder(AttentionView.on_its_tab(scene)).ranking[:1]
    heads = scene.config.n_heads
    return {"layer": best[0][0] // heads, "head": best[0][0] % heads} if best else {}


ACTIONS = {"best_head": best_head}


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
        self.ranking = self.rank()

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
        if self.order != "pair":
            scores = self.head_types[self.order]
        elif self.queries and self.keys:
            cells = [self.pair_cell(layer, 0) for layer in range(self.scene.depth)]
            scores = torch.stack(
                [
                    self.scene.numbers.make(cell.name).read(slice(None), *cell.at[1:])
                    for cell in cells
                ]
            )
        else:
            return []
        ranked = scores.flatten().nan_to_num().sort(descending=True, stable=True)
        pairs = zip(ranked.indices.tolist(), ranked.values.tolist(), strict=True)
        return [(at, score) for at, score in pairs if self.only in ("all", *self.labels[at])]

    def options(self) -> list[Description]:
        titles = {head_type: heads.HEAD_TYPES[head_type].title for head_type in self.head_types}
        best = controls.act("best_head")
        return [
            controls.select("Rank by", "order", self.order, {"pair": "the two tokens"} | titles)
            | {"also": best},
            controls.select("Kind of head", "only", self.only, {"all": "any"} | titles)
            | {"also": best},
            controls.toggle("Set the first token aside", "aside", self.choices.aside),
        ]

    def pickers(self) -> Description:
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

        return describe(
            "spans",
            pickers=[
                picker("From", "queries", "query", self.scene.labels, self.queries),
                picker("To", "keys", "key", self.key_labels, self.keys),
            ],
        )

    def sink_warning(self) -> str:
        if self.order != "pair" or not (self.queries and self.keys) or self.keys[0]:
            return ""
        count = sum(score > 0.5 for _, score in self.ranking)
        measured = "it is set aside" if self.view.aside else f"{count} heads give it over half"
        return (
            f"Idle heads rest on the first token, whatever it is (an attention sink), so this "
            f"ranking says little: {measured}. Put a word in front of it."
        )

    def table(self, height: int) -> Views:
        count = self.scene.config.n_heads
        if not self.ranking:
            unpicked = self.order == "pair" and not (self.queries and self.keys)
            text = "Click one token in each row above. Shift-click a second one for a span."
            yield describe(
                "message",
                title="Which head links them?" if unpicked else "No head has this label",
                text=text if unpicked else "Choose another label.",
                buttons=[],
            )
            return
        if (
            self.order == "pair"
            and self.scene.config.is_causal(self.view.key_stack)
            and self.queries
            and self.keys
            and self.keys[0] > self.queries[-1]
        ):
            yield tables.note(
                "Every head gives 0: in a decoder, a token cannot look at later ones. Swap the two."
            )
        if warning := self.sink_warning():
            yield describe(
                "notices", key="sink", notices=[controls.notice(warning, tone="problem")]
            )
            height -= 70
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
                    tables.tags(
                        *(heads.HEAD_TYPES[head_type].title for head_type in self.labels[at])
                    ),
                    chosen=(layer, head) == (self.scene.layer, self.scene.head),
                )
            )
        measure = (
            "attention" if self.order == "pair" else f"{heads.HEAD_TYPES[self.order].title} score"
        )
        yield tables.table(
            f"{len(rows)} heads, best first", ["head", measure, "measured labels"], rows, height
        )

    def meanings(self) -> Views:
        for head_type in (heads.HEAD_TYPES[name] for name in self.head_types):
            score = f"a score of {head_type.threshold} or more"
            yield tables.note(f"{head_type.title.capitalize()} ({score}): {head_type.meaning}")
