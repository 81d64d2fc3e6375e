"""Logit attribution. The stream is a sum of parts, so a logit is a sum of their shares."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from transformer.analysis.address import Cell
from transformer.analysis.goal import Goal
from transformer.analysis.numbers import Numbers
from transformer.analysis.quantity import Combined, Quantity
from transformer.model import Config
from transformer.trace.entry import DIMENSION, HEAD, Axis, Entry, literal

# The keys are the names by which addresses call the groups.
GROUPS = {
    "embeddings": "embeddings",
    "heads": "heads",
    "MLPs": "feed-forward layers",
    "biases": "biases",
}
AIM, READOUT, TOTAL, BY_LAYER = "aim()", "readout()", "credits(all)", "credits(by_layer)"
ONE = (Axis("part"),)
CREDIT = r"c = \frac{w \cdot r}{\sigma}"


class Part(NamedTuple):
    label: str
    group: str
    cell: Cell
    layer: int | None = None  # set for heads and MLPs


def why_no_split(config: Config) -> str:
    if not config.residual:
        return (
            "Without residuals, each layer replaces a token’s numbers instead of adding to them. "
            "So the score is no longer a sum that can be taken apart."
        )
    if config.norm_place == "post" and config.norm != "none":
        return (
            "This model rescales a token’s numbers after every addition, which is called "
            "post-norm. So its score is not simply the sum of what its parts added."
        )
    if config.output_transform or config.pooler:
        return (
            "This model sends a token’s final numbers through one more layer before it scores the "
            "answers. So a score is not simply the sum of what its parts added."
        )
    if config.patch_mean:
        return (
            "This model scores the labels from the mean of all its patches, as well as from the "
            "class token. So a score is not simply the sum of what was added to one token."
        )
    return ""


class Attribution:
    """Adds to `numbers` a quantity for every part, and for their totals."""

    def __init__(self, numbers: Numbers, goal: Goal) -> None:
        self.numbers, self.goal, self.trace = numbers, goal, numbers.trace
        self.config, self.stack = self.trace.config, self.trace.config.last_stack
        self.whole = goal.score if goal.rival is not None else Cell("logits", goal[:2])
        names = (literal(numbers.place(self.trace.outputs, token)) for token in goal.tokens)
        self.subject = f"the logit of {' minus '.join(names)}"
        self.parts: list[Part] = []
        self.add_readout()
        self._add_parts()
        self._add_totals()

    def _weight(self, path: str) -> str | None:
        module, _, part = path.rpartition(".")
        exists = getattr(self.trace.network.get_submodule(module), part, None) is not None
        return f"weight({path})" if exists else None

    def _read(self, name: str, *index: int) -> Tensor:
        return self.numbers[name].read(*index)

    def _add(self, compute: Callable[[], Tensor], *description: Any, **details: Any) -> str:
        entry = Entry(*description, **details)
        self.numbers.add(Quantity(entry, compute))
        return entry.name

    def _between_tokens(self, name: str, title: str, weight: str, meaning: str) -> None:
        """Add a quantity: the answer's row of a weight, minus the rival's row if there is one."""
        tokens, is_table = self.goal.tokens, len(self.numbers[weight].shape) == 2

        def compute() -> Tensor:
            answer, *rival = (self._read(weight, token) for token in tokens)
            return (answer - sum(rival)).reshape(-1)

        def operands(at: int) -> dict[str, Cell]:
            cells = (Cell(weight, (token, at) if is_table else (token,)) for token in tokens)
            return dict(zip(("answer's", "rival's"), cells, strict=False))

        operation, formula = ("difference", "u_a - u_b") if tokens[1:] else ("same", "u_a")
        axes = (DIMENSION,) if is_table else ONE
        entry = Entry(name, title, axes, operation, (weight,), formula, meaning, role="output")
        self.numbers.add(Combined(entry, compute, operands))

    def add_readout(self) -> None:
        """Fold the final norm and the output table into one vector.

        Only the norm's division by the standard deviation is left to do.
        """
        config, table = self.config, f"weight({self.trace.entry('logits').module}.weight)"
        meaning = f"Dimension {{0}} of the direction in which a final vector raises {self.subject}."
        self._between_tokens(AIM, "Direction in the table", table, meaning)
        gain = self._weight(f"{self.stack}.final_norm.gain") if config.norm != "none" else None

        def compute() -> Tensor:
            direction = self._read(AIM) * config.output_scale * (self._read(gain) if gain else 1)
            return direction - direction.mean() if config.norm == "layer" else direction

        self._add(
            compute,
            READOUT,
            "Direction in the stream",
            (DIMENSION,),
            "readout",
            (AIM, gain) if gain else (AIM,),
            r"r = \gamma \odot u"
            + (r" - \overline{\gamma \odot u}" if config.norm == "layer" else ""),
            f"Dimension {{0}} of the direction in which the stream raises {self.subject}.",
            role="output",
        )

    def credit(self, source: str, who: str, is_before_norm: bool = True) -> str:
        position, axes = self.goal.position, self.numbers[source].entry.axes
        direction, scale = (READOUT, 1.0) if is_before_norm else (AIM, self.config.output_scale)
        is_normed = is_before_norm and self.config.norm != "none"
        spread = (f"{self.stack}.final_norm.std",) if is_normed else ()

        def compute() -> Tensor:
            vectors = self._read(source, *([position] if axes[0].stack else []))
            credit = (vectors @ self._read(direction) * scale).reshape(-1)
            return credit / self._read(*spread, position) if spread else credit

        return self._add(
            compute,
            f"credit({source})",
            "Direct contribution",
            (HEAD,) if axes[0] == HEAD else ONE,
            "credit",
            (source, direction, *spread),
            CREDIT,
            f"How much {who} adds directly to {self.subject}.",
            role="output",
            settings=(position, scale),
        )

    def written(self, attention: str, who: str) -> str:
        """[head, dimension]: each head's z, through its own columns of the output matrix."""
        z, module = f"{attention}.z", self.trace.entry(f"{attention}.out").module

        def compute() -> Tensor:
            gathered = self.trace[z][:, self.goal.position]  # [head, d_head]
            matrix = self.numbers[f"weight({module}.weight)"].values.unflatten(1, gathered.shape)
            return (matrix * gathered).sum(dim=-1).T

        return self._add(
            compute,
            f"written({attention})",
            "What one head writes",
            (HEAD, DIMENSION),
            "written",
            (z,),
            r"w_h = Z_h\,W_{O,h}^\top",
            f"Dimension {{1}} of what {who} adds to the stream here.",
            role="attention",
            module=module,
            settings=(self.goal.position,),
        )

    def _add_parts(self) -> None:
        config, stack = self.config, self.stack

        def add(label: str, group: str, source: str | None, layer: int | None = None) -> None:
            if source:
                cell = Cell(self.credit(source, f"the {label}"), (0,))
                self.parts.append(Part(label, group, cell, layer))

        for source in self.trace.entry(f"{stack}.0.resid_pre").inputs:
            entry = self.trace.entry(source)
            title = "Class token’s embedding" if entry.operation == "prepend" else entry.title
            add(title.lower(), "embeddings", source)
        for layer in range(config.stacks[stack]):
            for kind in ("attn", "cross") if config.has_cross_attention else ("attn",):
                head = f"{'cross ' * (kind == 'cross')}head {layer}.{{0}}"
                name = self.credit(self.written(f"{stack}.{layer}.{kind}", head), head)
                self.parts += [
                    Part(head.format(number), "heads", Cell(name, (number,)), layer)
                    for number in range(config.n_heads)
                ]
                bias = self._weight(f"{stack}.blocks.{layer}.{kind}.output.bias")
                add(
                    f"{'cross-' * (kind == 'cross')}attention bias of layer {layer}", "biases", bias
                )
            if config.mlp:
                add(f"feed-forward {layer}", "MLPs", f"{stack}.{layer}.mlp.out", layer)
        if config.norm == "layer":
            bias = f"weight({stack}.final_norm.bias)"
            name = self.credit(bias, "the final norm's bias", is_before_norm=False)
            self.parts.append(Part("final norm's bias", "biases", Cell(name, (0,))))
        if config.output_bias:
            name, meaning = "credit(output_bias)", f"What the output bias adds to {self.subject}."
            self._between_tokens(name, "Direct contribution", "weight(output_bias)", meaning)
            self.parts.append(Part("output bias", "biases", Cell(name, (0,))))

    def _add_totals(self) -> None:
        def total(name: str, who: str, cells: dict[str, Cell]) -> None:
            def compute() -> Tensor:
                return torch.tensor([sum(map(self.numbers.value, cells.values()))])

            meaning = f"How much {who} add to {self.subject}, together."
            entry = Entry(name, "Total", ONE, "total", (), r"\textstyle\sum c", meaning, "output")
            self.numbers.add(Combined(entry, compute, lambda _: cells))

        self.groups = {}
        for group, words in GROUPS.items():
            if members := {part.label: part.cell for part in self.parts if part.group == group}:
                self.groups[words] = Cell(f"credits({group})", (0,))
                total(self.groups[words].name, f"the {words}", members)
        total(TOTAL, "all the parts", self.groups)

        rows: list[list[Cell]] = [[] for _ in range(self.config.stacks[self.stack])]
        for part in self.parts:
            if part.layer is not None:
                rows[part.layer].append(part.cell)
        meaning = f"What one part of layer {{0}} adds directly to {self.subject}."
        axes = (Axis("layer"), Axis("head, then feed-forward" if self.config.mlp else "head"))
        self.numbers.add(
            Combined(
                Entry(
                    BY_LAYER, "Direct contributions", axes, "same", (), CREDIT, meaning, "output"
                ),
                lambda: torch.tensor([[*map(self.numbers.value, row)] for row in rows]),
                lambda layer, column: {"part": rows[layer][column]},
            )
        )
