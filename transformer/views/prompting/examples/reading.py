"""Which examples the last token of one prompt reads, head by head."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.analysis import Cell, call
from transformer.analysis.continuations import open_ended
from transformer.analysis.heads import HEAD_TYPES, probe_inputs, probe_scores
from transformer.analysis.quantity import Combined
from transformer.scene.models import LoadedModel
from transformer.text import quoted
from transformer.trace import HEAD, Axis, Entry, Inputs, tensor_name
from transformer.views.prompting.examples.curve import Curve

INDUCTION, ALL = "induction", "all"
PART = Axis("part of the prompt")


class Head(NamedTuple):
    layer: int
    number: int

    def __str__(self) -> str:
        return f"{self.layer}.{self.number}"

    @property
    def in_words(self) -> str:
        return f"layer {self.layer}, head {self.number}"


def induction_heads(loaded: LoadedModel) -> list[Head]:
    """The heads that the Attention page gives that label, by the same test on random tokens."""

    def probe() -> Tensor:
        trace = loaded.trace(probe_inputs(loaded.model.config, loaded.model.tokenizer))
        return probe_scores(trace, "decoder")[INDUCTION]

    known = loaded.head_types.get("decoder")
    scores = known[INDUCTION] if known else loaded.remember("induction scores", probe)
    return [Head(*at) for at in (scores >= HEAD_TYPES[INDUCTION].threshold).nonzero().tolist()]


class Reading:
    """The prompt's parts are its examples, then its query, and last its very first token.

    An idle head rests on that token, which would swell the share of the first example.
    """

    def __init__(self, curve: Curve, shots: int, query: int) -> None:
        self.curve, self.shots, self.query = curve, shots, query
        self.ids, loaded = curve.asked[shots][query].prompt, curve.loaded
        self.labels = loaded.model.tokenizer.labels(self.ids)
        self.lines = self._lines()
        self.parts = [range(max(line.start, 1), line.stop) for line in self.lines] + [range(1)]
        config = loaded.model.config
        self.heads = [
            Head(*at) for at in product(*map(range, (config.decoder_layers, config.n_heads)))
        ]
        self.induction = induction_heads(loaded)
        self.weights = loaded.remember(("last token’s attention", self.ids), self._last_rows)
        by_part = [self.weights[..., part.start : part.stop].sum(dim=-1) for part in self.parts]
        self.shares = torch.stack(by_part, dim=-1)  # [layer, head, part]

    def _lines(self) -> list[range]:
        """The positions of each example, with its line break, and of the query."""
        examples, tokenizer = self.curve.examples, self.curve.loaded.model.tokenizer
        starts = [0]
        for count in range(1, self.shots + 1):
            so_far = "".join(f"{example}\n" for example in examples[:count])
            starts.append(min(len(open_ended(tokenizer, so_far)), len(self.ids)))
        return [*map(range, starts, [*starts[1:], len(self.ids)])]

    def _last_rows(self) -> Tensor:
        """[layer, head, key]"""
        trace, last = self.curve.loaded.trace(Inputs(self.ids)), len(self.ids) - 1
        names = [entry.name for entry in trace.select(step="pattern")]
        return torch.stack(
            [trace.attention_rows(name, range(last, last + 1))[:, 0] for name in names]
        )

    def group(self, readers: str) -> list[Head]:
        """The heads that a name stands for: "induction", "all" or one such as 18.6."""
        named = {INDUCTION: self.induction, ALL: self.heads}
        return named.get(readers, [head for head in self.heads if str(head) == readers])

    def mean_over(self, readers: str, values: Tensor) -> Tensor:
        layers, numbers = zip(*self.group(readers), strict=True)
        return values[list(layers), list(numbers)].mean(dim=0)

    def on_examples(self, readers: str) -> float:
        return float(self.mean_over(readers, self.shares)[: self.shots].sum())

    def keenest(self, count: int) -> list[Head]:
        """The heads that give the most to the examples, with the keenest first."""
        shares = self.shares[..., : self.shots].sum(dim=-1).flatten().nan_to_num()
        return [self.heads[at] for at in shares.argsort(descending=True, stable=True)[:count]]

    def _name(self, function: str, *more: object) -> str:
        return call(function, self.curve.treatment, self.shots, self.query, *more)

    def share_cell(self, readers: str, part: int) -> Cell:
        if readers in (INDUCTION, ALL):
            return Cell(self._name("mean_part_read", readers), (part,))
        return Cell(self._name("part_read"), (*self.group(readers)[0], part))

    def examples_cell(self, readers: str) -> Cell:
        return Cell(self._name("examples_read", readers), (0,))

    def by_head(self, name: str) -> Combined:
        entry = _share_entry(
            name,
            (Axis("layer"), HEAD, PART),
            "total",
            r"\textstyle\sum_{j \in \text{part}} A_{\text{last},j}",
            "The share of the last token’s attention that head {1} of layer {0} gives to this part "
            "of the prompt.",
        )

        def operands(layer: int, head: int, part: int) -> dict[str, Cell]:
            pattern = tensor_name("decoder", layer, "attn", "pattern")
            there, last = self.curve.in_pass(self.shots, self.query, 0, pattern), len(self.ids) - 1
            return {
                f"{key}: {quoted(self.labels[key])}": Cell(there, (head, last, key))
                for key in self.parts[part]
            }

        return Combined(entry, lambda: self.shares, operands)

    def by_group(self, name: str, readers: str) -> Combined:
        entry = _share_entry(
            name,
            (PART,),
            "average",
            r"\operatorname{mean}_h \textstyle\sum_{j \in \text{part}} A^h_{\text{last},j}",
            "The share of the last token’s attention that goes to this part of the prompt, "
            "averaged over the heads.",
        )
        values = self.mean_over(readers, self.shares)

        def operands(part: int) -> dict[str, Cell]:
            every = self._name("part_read")
            return {head.in_words: Cell(every, (*head, part)) for head in self.group(readers)}

        return Combined(entry, lambda: values, operands)

    def all_examples(self, name: str, readers: str) -> Combined:
        entry = _share_entry(
            name,
            (PART,),
            "total",
            r"\textstyle\sum_{e \in \text{examples}} \text{share}_e",
            "The share of the last token’s attention that goes to all the examples together.",
        )
        value = self.on_examples(readers)

        def operands(_: int) -> dict[str, Cell]:
            return {f"example {at + 1}": self.share_cell(readers, at) for at in range(self.shots)}

        return Combined(entry, lambda: torch.tensor([value]), operands)


def _share_entry(
    name: str, axes: Sequence[Axis], operation: str, formula: str, meaning: str
) -> Entry:
    described = (name, "Share of attention", tuple(axes), operation, (), formula, meaning)
    return Entry(*described, role="attention", range="probability")
