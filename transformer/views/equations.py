"""Every step of a small model as an equation between whole matrices, read off the catalogue."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from transformer.analysis.derived_output import PROBABILITIES
from transformer.analysis.numbers import Numbers
from transformer.model.attention import concatenate_heads
from transformer.trace.entry import Entry
from transformer.views.components import picture
from transformer.views.components.picture import Picture, Side
from transformer.views.components.provenance import of_tensor

# Which of an operand's cells go into the result's cell at (row, column).
Feeds = Literal["row", "column", "cell", "joined", "result", "none"]


@dataclass
class Matrix:
    picture: Picture
    feeds: Feeds
    editable: bool = False
    given: bool = False  # a worksheet prints it, as it does a weight
    shift: int = 0  # for "joined": the result's column at which this one starts


Items = list[Matrix | str]  # matrices, and the signs between them


@dataclass
class Equation:
    step: str
    text: str
    items: Items
    flag: str = ""  # what is not as usual at this step


def _is_input(entry: Entry) -> bool:
    return (entry.layer, entry.step) == (0, "resid_pre")


class Equations:
    def __init__(self, numbers: Numbers) -> None:
        self.numbers, self.trace, self.config = numbers, numbers.trace, numbers.trace.config

    def write(self, names: Sequence[str]) -> list[Equation]:
        """Heads are written one after the other, each from its Q to its Z."""
        entries = [self.trace.entry(name) for name in names]
        written: list[Equation] = []
        waiting: list[Entry] = []
        for entry in entries:
            if len(entry.axes) == 3:
                waiting.append(entry)
                continue
            for head in range(self.config.n_heads if waiting else 0):
                written += [equation for step in waiting for equation in self.of_head(step, head)]
            waiting = []
            written += self.of(entry)
        return written

    def title(self, name: str) -> str:
        entry = self.trace.entry(name)
        if entry.operation == "sum" and len(entry.inputs) == 1:
            return self.title(entry.inputs[0])
        return "Input" if _is_input(entry) else entry.title

    def matrix(self, name: str, feeds: Feeds, *head: int, title: str = "") -> Matrix:
        return Matrix(
            picture.matrix(self.numbers, name, *head, title=title or self.title(name)), feeds
        )

    def weights(self, entry: Entry, title: str, outputs: range | None = None) -> Matrix:
        name = f"weight({entry.module}.weight)"
        drawn = picture.matrix(self.numbers, name, rows=outputs, flip=True, title=title)
        return Matrix(drawn, "column", editable=True)

    def row(self, parameter: str, title: str) -> Matrix:
        drawn = picture.vector(self.numbers, f"weight({parameter})", title=title)
        return Matrix(drawn, "column", editable=True)

    def per_token(self, name: str, feeds: Feeds) -> Matrix:
        drawn = picture.vector(self.numbers, name)
        return Matrix(
            replace(
                drawn, values=drawn.values.T, rows=drawn.columns, columns=drawn.rows, index=["row"]
            ),
            feeds,
        )

    def looked_up(self, entry: Entry) -> Matrix:
        """The table's own rows, so that editing them edits the model."""
        stack = entry.axes[0].stack
        ids = self.trace.ids_of(stack)
        rows = ids if entry.module == "token_table" else range(len(ids))
        title = "Embedding" if entry.module == "token_table" else "Position"
        drawn = picture.matrix(
            self.numbers, f"weight({entry.module}.weight)", rows=rows, title=title
        )
        drawn.rows.labels = self.trace.labels_of(stack)
        return Matrix(drawn, "cell", editable=True)

    def of_head(self, entry: Entry, head: int) -> Iterator[Equation]:
        items: Items
        config, which = self.config, f" {head}" if self.config.n_heads > 1 else ""
        where = ("Cross-attention" if entry.sublayer == "cross" else "Attention") + (
            f", head{which}" if which else ""
        )

        def own(name: str, feeds: Feeds, title: str) -> Matrix:
            return self.matrix(name, feeds, head, title=title + which)

        if entry.operation == "linear":
            letter, outputs = (
                entry.role[0].upper(),
                range(head * config.d_head, (head + 1) * config.d_head),
            )
            source = self.matrix(entry.inputs[0], "row")
            if source.picture.rows.stack != entry.stack:
                source.picture.title = "Encoder's output"
            items = [
                source,
                "×",
                self.weights(entry, f"W{letter}{which}", outputs),
                "=",
                own(entry.name, "result", letter),
            ]
            yield Equation(f"{where}: {entry.role}", "Each row times each column, added up.", items)
        elif entry.operation == "scores":
            q, k = entry.inputs
            keys = picture.matrix(self.numbers, k, head, flip=True, title=f"K{which} transposed")
            dots = own(f"dots({entry.name})", "result", "Dot products")
            yield Equation(
                f"{where}: scores",
                "Every query meets every key.",
                [own(q, "row", "Q"), "×", Matrix(keys, "column"), "=", dots],
            )
            divisor = (
                f"√{config.d_head}"
                if config.scale_scores and not config.fixed_divisor
                else f"{config.score_divisor:g}"
            )
            items = [
                replace(dots, feeds="cell"),
                f"÷ {divisor} =",
                own(entry.name, "result", "Scores"),
            ]
            yield Equation(
                f"{where}: scaling",
                "Smaller scores keep softmax gentle." if config.scale_scores else "Switched off.",
                items,
                self.odd_divisor(),
            )
        elif entry.operation == "softmax":
            scores = own(entry.inputs[0], "row", "Scores")
            picture.with_mask(
                scores.picture, self.trace.visible(entry.axes[1].stack, entry.axes[2].stack)
            )
            scores.picture.hidden_name = self.numbers.address(entry.name)
            is_masked = scores.picture.hidden is not None
            text = (
                "Later tokens are masked with −∞. " if is_masked else ""
            ) + "Raise e to each score, and divide by the row's total."
            items = ["softmax", scores, "=", own(entry.name, "result", "Attention")]
            yield Equation(f"{where}: {'mask and ' if is_masked else ''}softmax", text, items)
        else:
            pattern, v = entry.inputs
            items = [
                own(pattern, "row", "Attention"),
                "×",
                own(v, "column", "V"),
                "=",
                own(entry.name, "result", "Z"),
            ]
            off = self.trace.intervention_at(entry.name, head)
            text = "Each token takes its blend of the values."
            yield Equation(f"{where}: values, blended", text, items, off.why if off else "")

    def odd_divisor(self) -> str:
        config = self.config
        if not (config.scale_scores and config.fixed_divisor):
            return ""
        return (
            f"The tutorial divides by {config.fixed_divisor:g}. A real Transformer divides by "
            f"√d_k, here √{config.d_head} = {config.d_head**0.5:.2f}: choose “As in the paper” to "
            "see that."
        )

    def joined(self, z: str) -> Matrix:
        first = self.matrix(
            z, "result", 0, title="Heads concatenated" if self.config.n_heads > 1 else "Z"
        )
        values = concatenate_heads(self.numbers[z].read())
        across = Side("", values.shape[1], range(values.shape[1]))
        first.picture = replace(
            first.picture,
            values=values,
            columns=across,
            heads_across=self.config.d_head,
            provenance=of_tensor(self.numbers, z),
        )
        return first

    def of(self, entry: Entry) -> Iterator[Equation]:
        items: Items
        name, source = entry.name, entry.inputs[0] if entry.inputs else ""
        if (entry.operation == "sum" and len(entry.inputs) > 1) or _is_input(entry):
            parts = [self.trace.entry(part) for part in entry.inputs]
            is_input = parts[0].operation == "lookup"
            added = [
                self.looked_up(part) if is_input else self.matrix(part.name, "cell")
                for part in parts
            ]
            items = [added[0], "+", added[1]] if len(added) > 1 else [added[0]]
            items += ["=", self.matrix(name, "result", title="Input" if is_input else "")]
            if is_input:
                yield Equation(
                    "Embedding and positions",
                    "Each word's row of the table"
                    + (", plus the row for its position." if len(added) > 1 else "."),
                    items,
                )
            else:
                yield Equation(
                    "Residual", "The skip connection: the result is added to what went in.", items
                )
        elif entry.operation == "linear":
            yield from self.linear(entry)
        elif entry.operation == "mean":
            yield Equation(
                "Layer norm: mean",
                "One per row.",
                ["mean", self.matrix(source, "row"), "=", self.per_token(name, "result")],
            )
        elif entry.operation == "std":
            text = "The root of the mean of (value − mean)²."
            yield Equation(
                "Layer norm: standard deviation",
                text,
                ["std", self.matrix(source, "row"), "=", self.per_token(name, "result")],
            )
        elif entry.operation == "norm":
            mean, std = (self.per_token(statistic, "row") for statistic in entry.inputs[1:])
            gain, bias = (
                self.row(f"{entry.module}.{part}", part.capitalize()) for part in ("gain", "bias")
            )
            items = [
                "(",
                self.matrix(source, "cell"),
                "−",
                mean,
                ") ÷",
                std,
                "×",
                gain,
                "+",
                bias,
                "=",
                self.matrix(name, "result"),
            ]
            yield Equation(
                "Layer norm",
                "Every row gets mean 0 and standard deviation 1, then a gain and a bias.",
                items,
            )
        elif entry.operation == "activation":
            yield Equation(
                "Feed-forward: ReLU",
                "Negative numbers become 0.",
                ["ReLU", self.matrix(source, "cell"), "=", self.matrix(name, "result")],
            )
        elif entry.operation == "unembed":
            yield from self.prediction(entry)

    def linear(self, entry: Entry) -> Iterator[Equation]:
        items: Items
        source, result = entry.inputs[0], self.matrix(entry.name, "result")
        if entry.sublayer == "mlp":
            part, matrix = ("down", "W2") if entry.step == "out" else ("up", "W1")
            bias: Items = (
                ["+", self.row(f"{entry.module}.bias", "Bias")] if self.config.mlp_bias else []
            )
            items = [
                self.matrix(source, "row"),
                "×",
                self.weights(entry, matrix),
                *bias,
                "=",
                result,
            ]
            yield Equation(
                f"Feed-forward: {part} projection", "Each row times each column, added up.", items
            )
            return
        joined = self.joined(source)
        heads = [
            self.matrix(source, "joined", head, title=f"Z {head}")
            for head in range(self.config.n_heads)
        ]
        for head, z in enumerate(heads):
            z.shift = head * self.config.d_head
        if len(heads) > 1:
            yield Equation(
                "Concatenating the heads", "They are laid side by side.", [*heads, "→", joined]
            )
        items = [replace(joined, feeds="row"), "×", self.weights(entry, "WO"), "=", result]
        yield Equation("Output matrix", "It brings the result back to d_model numbers.", items)

    def prediction(self, entry: Entry) -> Iterator[Equation]:
        """Only the last position chooses the next word."""
        last, words = (
            self.numbers["logits"].shape[0] - 1,
            list(map(self.trace.tokenizer.label, range(self.config.vocab_size))),
        )

        def scores(name: str, feeds: Feeds, title: str) -> Matrix:
            drawn = picture.vector(self.numbers, name, last, title=title)
            drawn.columns.labels = words
            return Matrix(drawn, feeds)

        final = Matrix(
            picture.vector(self.numbers, entry.inputs[0], last, title="Last final vector"), "row"
        )
        table = self.weights(entry, "W output")
        table.picture.columns.labels = words
        items: Items = [
            final,
            "×",
            table,
            "+",
            self.row("output_bias", "Bias"),
            "=",
            scores("logits", "result", "Logits"),
        ]
        yield Equation("Linear layer", "One score for each word of the vocabulary.", items)
        items = [
            "softmax",
            scores("logits", "row", "Logits"),
            "=",
            scores(PROBABILITIES, "result", "Probabilities"),
        ]
        yield Equation("Softmax", "The likeliest word is chosen.", items)
