"""Every step of a small model as an equation between whole matrices, read off the catalogue."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from transformer.analysis import PROBABILITIES, Numbers
from transformer.trace import Entry
from transformer.views.components import Picture, picture

# Which of an operand's cells go into the result's cell at (row, column).
Feeds = Literal["row", "column", "cell", "joined", "result", "none"]
PLACES = {"attn": "Attention", "cross": "Cross-attention", "mlp": "Feed-forward"}
# What each multiplication by a matrix of weights is for.
PURPOSES = {
    "query": "A query is what a word looks for.",
    "key": "A key is what a word offers.",
    "value": "A value is what a word hands over.",
    "up": "Each column is a neuron, which tests the word for a pattern.",
    "down": "The neurons are mixed back into a vector of the word’s own size.",
}
STATISTICS = {
    "mean": ("Layer norm: mean", "Add up each row, and divide by how many numbers it has."),
    "std": (
        "Layer norm: standard deviation",
        "A row’s spread: the square root of the mean of (value − mean)².",
    ),
}


@dataclass
class Matrix:
    picture: Picture
    feeds: Feeds
    editable: bool = False
    given: bool = False  # a worksheet prints it, as it does a weight
    shift: int = 0  # for "joined": the result's column at which this one starts
    marked: Sequence[tuple[int, int]] = ()  # the rows and columns of cells that the caption quotes


Items = list[Matrix | str]  # matrices, and the signs between them


@dataclass
class Equation:
    id: str
    step: str
    text: str
    items: Items
    flag: str = ""  # a remark, if this step departs from the usual Transformer


def is_input(entry: Entry) -> bool:
    return (entry.layer, entry.step) == (0, "resid_pre")


def id_at(entry: Entry, *words: str | int) -> str:
    """An equation's id within its layer, such as `attn-0-query` or `mlp-norm-mean`."""
    return "-".join(map(str, (entry.sublayer, *words))).strip("-").replace("_", "-").lower()


def mark_result(equation: Equation, *cells: tuple[int, int]) -> None:
    result = equation.items[-1]
    assert isinstance(result, Matrix)
    result.marked = cells


def with_prefix(prefix: str, equations: list[Equation]) -> list[Equation]:
    """Prefix the equations' ids, which would otherwise be the same in every layer."""
    return [replace(each, id=prefix + each.id) for each in equations]


class Equations:
    def __init__(self, numbers: Numbers) -> None:
        self.numbers, self.trace, self.config = numbers, numbers.trace, numbers.trace.config

    def write(self, names: Sequence[str]) -> list[Equation]:
        """The equations for these tensors. Each head's come together, from its Q to its Z."""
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
        return "Input" if is_input(entry) else entry.title

    def numbered(self, title: str, *head: int) -> str:
        """A title with the head's number, if one is given and the model has several heads."""
        return f"{title} {head[0]}" if head and self.config.n_heads > 1 else title

    def where(self, entry: Entry, *head: int) -> str:
        place = PLACES.get(entry.sublayer, "Linear layer")
        return f"{place}, head {head[0]}" if head and self.config.n_heads > 1 else place

    def matrix(
        self, name: str, feeds: Feeds, *head: int, title: str = "", flip: bool = False
    ) -> Matrix:
        title = title or self.title(name)
        return Matrix(picture.matrix(self.numbers, name, *head, title=title, flip=flip), feeds)

    def weights(self, entry: Entry, title: str, outputs: range | None = None) -> Matrix:
        name = f"weight({entry.module}.weight)"
        drawn = picture.matrix(self.numbers, name, rows=outputs, flip=True, title=title)
        return Matrix(drawn, "column", editable=True)

    def row(self, parameter: str, title: str) -> Matrix:
        drawn = picture.vector(self.numbers, f"weight({parameter})", title=title)
        return Matrix(drawn, "column", editable=True)

    def per_token(self, name: str, feeds: Feeds, title: str = "") -> Matrix:
        """One number for each token, as a column."""
        drawn = picture.vector(self.numbers, name, title=title)
        drawn.values, drawn.rows, drawn.columns = drawn.values.T, drawn.columns, drawn.rows
        drawn.index = ["row"]
        return Matrix(drawn, feeds)

    def per_word(self, name: str, position: int, feeds: Feeds, title: str) -> Matrix:
        """One number for each word of the vocabulary."""
        return self.with_words(
            Matrix(picture.vector(self.numbers, name, position, title=title), feeds)
        )

    def with_words(self, made: Matrix) -> Matrix:
        across = made.picture.columns
        across.labels = self.trace.vocabulary.labels(across.places)
        return made

    def looked_up(self, entry: Entry) -> Matrix:
        """The looked-up rows of an embedding table. They are weights, so they can be edited."""
        ids, name = self.trace.ids_of(entry.stack), f"weight({entry.module}.weight)"
        rows = ids if entry.module == "token_table" else range(len(ids))
        title = "Embedding" if entry.module == "token_table" else "Position"
        drawn = picture.matrix(self.numbers, name, rows=rows, title=title)
        drawn.rows.labels = self.trace.labels_of(entry.stack)
        return Matrix(drawn, "cell", editable=True)

    def of_head(self, entry: Entry, head: int) -> Iterator[Equation]:
        items: Items
        config, where = self.config, self.where(entry, head)

        def own(name: str, feeds: Feeds, title: str) -> Matrix:
            return self.matrix(name, feeds, head, title=self.numbered(title, head))

        if entry.operation == "linear":
            letter, source = entry.role[0].upper(), self.matrix(entry.inputs[0], "row")
            purpose = PURPOSES[entry.role]
            if source.picture.rows.stack != entry.stack:
                source.picture.title = "Encoder's output"
                purpose = f"Your text comes in here, as the encoder left it. {purpose}"
            weights = self.weights(entry, self.numbered(f"W{letter}", head), self.span_of(head))
            items = [source, "×", weights, "=", own(entry.name, "result", letter)]
            yield Equation(
                id_at(entry, head, entry.role),
                f"{where}: {entry.role}",
                purpose,
                items,
            )
        elif entry.operation == "scores":
            (q, k), title = entry.inputs, f"{self.numbered('K', head)} transposed"
            keys = self.matrix(k, "column", head, title=title, flip=True)
            dots = own(f"dots({entry.name})", "result", "Dot products")
            items = [own(q, "row", "Q"), "×", keys, "=", dots]
            yield Equation(
                id_at(entry, head, "scores"),
                f"{where}: scores",
                "Match each query with each key. Transposed means that rows become columns.",
                items,
            )

            is_root = config.scale_scores and not config.fixed_divisor
            divide = f"÷ √{config.d_head} =" if is_root else f"÷ {config.score_divisor:g} ="
            items = [replace(dots, feeds="cell"), divide, own(entry.name, "result", "Scores")]
            text = "Large scores would give one word all the attention."
            if not config.scale_scores:
                text = "The division is switched off."
            yield Equation(
                id_at(entry, head, "scaling"), f"{where}: scaling", text, items, self.odd_divisor()
            )
        elif entry.operation == "softmax":
            scores = own(entry.inputs[0], "row", "Scores")
            picture.with_mask(scores.picture, self.trace.visible(entry.stack, entry.axes[2].stack))
            scores.picture.hidden_name = self.numbers.address(entry.name)
            step, text = "softmax", "Raise e to each score, and divide by the row’s total."
            if scores.picture.hidden is not None:
                step, text = "mask and softmax", f"Later words are hidden by a score of −∞. {text}"
            items = ["softmax", scores, "=", own(entry.name, "result", "Attention")]
            yield Equation(id_at(entry, head, "softmax"), f"{where}: {step}", text, items)
        else:
            (pattern, v), z = entry.inputs, own(entry.name, "result", "Z")
            items = [own(pattern, "row", "Attention"), "×", own(v, "column", "V"), "=", z]
            off = self.trace.intervention_at(entry.name, head)
            text = "Each word mixes the values, in the shares of its attention."
            yield Equation(
                id_at(entry, head, "blend"),
                f"{where}: values, blended",
                text,
                items,
                off.why if off else "",
            )

    def span_of(self, head: int) -> range:
        """The columns that one head fills when all the heads are concatenated."""
        return range(head * self.config.d_head, (head + 1) * self.config.d_head)

    def odd_divisor(self) -> str:
        config = self.config
        if not (config.scale_scores and config.fixed_divisor):
            return ""
        return (
            f"Dividing by {config.fixed_divisor:g} keeps this example readable. Real models would "
            f"divide by √{config.d_head}, as a key has {config.d_head} numbers. “Standard maths” "
            "does that."
        )

    def joined(self, z: str, feeds: Feeds, title: str) -> Matrix:
        first = picture.matrix(self.numbers, z, 0, title=title)
        return Matrix(picture.with_all_heads(first, self.numbers, z, ""), feeds)

    def of(self, entry: Entry) -> Iterator[Equation]:
        items: Items
        name, source = entry.name, entry.inputs[0] if entry.inputs else ""
        if is_input(entry):
            table, *positions = (self.looked_up(self.trace.entry(part)) for part in entry.inputs)
            items = [table, "+", *positions] if positions else [table]
            items += ["=", self.matrix(name, "result", title="Input")]
            plus = ", and add its position’s row" if positions else ""
            yield Equation(
                "embedding",
                "Embedding and positions",
                f"Look up a row of numbers for each word{plus}.",
                items,
            )
        elif entry.operation == "sum" and len(entry.inputs) > 1:
            stream, branch = (self.matrix(part, "cell") for part in entry.inputs)
            text = "The step’s result is added to what went in (the skip connection)."
            items = [stream, "+", branch, "=", self.matrix(name, "result")]
            added = self.trace.entry(entry.inputs[-1])
            yield Equation(id_at(added, "residual"), "Residual", text, items)
        elif entry.operation == "linear":
            yield from self.linear(entry)
        elif entry.operation in STATISTICS:
            items = [
                entry.operation,
                self.matrix(source, "row"),
                "=",
                self.per_token(name, "result"),
            ]
            yield Equation(id_at(entry, entry.operation), *STATISTICS[entry.operation], items)
        elif entry.operation == "norm":
            mean, std = (self.per_token(statistic, "row") for statistic in entry.inputs[1:])
            items = ["(", self.matrix(source, "cell"), "−", mean, ") ÷", std]
            items += ["×", self.row(f"{entry.module}.gain", "Gain")]
            items += ["+", self.row(f"{entry.module}.bias", "Bias")]
            text = "Each row is brought to a mean of 0 and a spread of 1, then scaled and shifted."
            yield Equation(
                id_at(entry), "Layer norm", text, [*items, "=", self.matrix(name, "result")]
            )
        elif entry.operation == "activation":
            items = ["ReLU", self.matrix(source, "cell"), "=", self.matrix(name, "result")]
            yield Equation("mlp-relu", "Feed-forward: ReLU", "Negative numbers become 0.", items)
        elif entry.operation == "unembed":
            yield from self.prediction(entry)

    def linear(self, entry: Entry) -> Iterator[Equation]:
        items: Items
        source, result = entry.inputs[0], self.matrix(entry.name, "result")
        if entry.sublayer == "mlp":
            part, matrix = ("down", "W2") if entry.step == "out" else ("up", "W1")
            items = [self.matrix(source, "row"), "×", self.weights(entry, matrix)]
            if self.config.mlp_bias:
                items += ["+", self.row(f"{entry.module}.bias", "Bias")]
            yield Equation(
                f"mlp-{part}",
                f"Feed-forward: {part} projection",
                PURPOSES[part],
                [*items, "=", result],
            )
            return
        count = self.config.n_heads
        joined = self.joined(source, "result", "Heads concatenated" if count > 1 else "Z")
        if count > 1:
            heads = [self.matrix(source, "joined", at, title=f"Z {at}") for at in range(count)]
            for head, z in enumerate(heads):
                z.shift = head * self.config.d_head
            items = [*heads, "→", joined]
            yield Equation(
                id_at(entry, "concatenate"),
                "Concatenating the heads",
                "Their results are laid side by side.",
                items,
            )
        items = [replace(joined, feeds="row"), "×", self.weights(entry, "WO"), "=", result]
        yield Equation(
            id_at(entry, "output"),
            "Output matrix",
            "It mixes the result into a vector of the word’s own size.",
            items,
        )

    def prediction(self, entry: Entry) -> Iterator[Equation]:
        """The logits and the probabilities at the last position, which chooses the next word."""
        last = self.numbers["logits"].shape[0] - 1
        title = "The decoder’s result for its last word"
        final = picture.vector(self.numbers, entry.inputs[0], last, title=title)
        logits = self.per_word("logits", last, "result", "Logits")
        items: Items = [Matrix(final, "row"), "×", self.with_words(self.weights(entry, "W output"))]
        items += ["+", self.row("output_bias", "Bias"), "=", logits]
        yield Equation(
            "logits",
            "Linear layer",
            "Each word that the model knows gets a score, called a logit.",
            items,
        )
        probabilities = self.per_word(PROBABILITIES, last, "result", "Probabilities")
        items = ["softmax", replace(logits, feeds="row"), "=", probabilities]
        yield Equation(
            "softmax",
            "Softmax",
            "The logits become probabilities, and the likeliest word is chosen.",
            items,
        )
