"""The backward pass of a small model, as equations between whole matrices, last step first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from transformer.analysis.address import call
from transformer.analysis.derived_gradients import grad_of
from transformer.analysis.derived_output import PROBABILITIES
from transformer.analysis.explain.chain_rule import users_of
from transformer.trace.entry import Entry
from transformer.trace.weight_gradients import weights_of
from transformer.views.components import picture
from transformer.views.equations import Equation, Equations, Feeds, Items, Matrix

MATRICES = {"q": "WQ", "k": "WK", "v": "WV", "out": "WO", "pre": "W1", "logits": "W output"}
PLACES = {"attn": "Attention", "cross": "Cross-attention", "mlp": "Feed-forward"}


def _part_of(entry: Entry) -> str:
    """Such as “attention”, or “the attention norm”."""
    kind = entry.sublayer.removesuffix("_norm")
    name = PLACES.get(kind, kind).lower()
    return name if kind == entry.sublayer else f"the {name} norm"


class BackwardEquations(Equations):
    """∂ before a name is the loss's gradient there."""

    def write(self, names: Sequence[str]) -> list[Equation]:
        entries = [self.trace.entry(name) for name in reversed(names)]
        return [equation for entry in entries for equation in self.back_through(entry)]

    def title(self, name: str) -> str:
        entry = self.trace.entry(name)
        return entry.step.upper() if entry.step in ("q", "k", "v", "z") else super().title(name)

    def part(
        self, name: str, of: str, feeds: Feeds, head: tuple[int, ...], flip: bool = False
    ) -> Matrix:
        """`name` is the tensor `of`, or a gradient there."""
        title = "∂ " * (name != of) + self.title(of) + " transposed" * flip
        title += f" {head[0]}" if head and self.config.n_heads > 1 else ""
        if len(self.numbers[name].shape) == 1:
            made = self.per_token(name, feeds)
            return replace(made, picture=replace(made.picture, title=title))
        made = Matrix(picture.matrix(self.numbers, name, *head, title=title, flip=flip), feeds)
        if made.picture.columns.title == "vocabulary":
            made.picture.columns.labels = self.trace.tokenizer.labels(made.picture.columns.places)
        return replace(made, given=name == of)

    def forward(self, name: str, feeds: Feeds, *head: int, flip: bool = False) -> Matrix:
        return self.part(name, name, feeds, head, flip)

    def upstream(self, entry: Entry, feeds: Feeds, *head: int, flip: bool = False) -> Matrix:
        return self.part(grad_of(entry.name), entry.name, feeds, head, flip)

    def passed(self, entry: Entry, to: str, *head: int, feeds: Feeds = "result") -> Matrix:
        """What comes back to a tensor through one step: all its gradient, if no other read it."""
        if len(users_of(self.numbers, to)) == 1 or self.trace.entry(to).operation == "mean":
            return self.part(grad_of(to), to, feeds, head)
        made = self.part(call("via", entry.name, to), to, feeds, head)
        made.picture.title = (
            f"via {self.title(entry.name)}" if entry.operation != "sum" else "via the skip"
        )
        return made

    def back_through(self, entry: Entry) -> Iterator[Equation]:
        # A mean also feeds the standard deviation, but what comes back that way is 0.
        if len(users := users_of(self.numbers, entry.name)) > 1 and len(entry.axes) == 2:
            parts = (self.passed(user, entry.name, feeds="cell") for user, _ in users)
            items: Items = [piece for part in parts for piece in ("+", part)][1:]
            text = "It was used in several steps, so what comes back from each is added."
            items += ["=", self.upstream(entry, "result")]
            yield Equation(f"Adding up: the input of {_part_of(users[0][0])}", text, items)
        if entry.operation == "unembed":
            yield self.from_the_loss(entry)
        if entry.operation in ("linear", "unembed"):
            yield from self.back_through_matrix(entry)
        elif entry.operation in ("scores", "softmax", "mix"):
            for head in range(self.config.n_heads):
                where = PLACES[entry.sublayer] + f", head {head}" * (self.config.n_heads > 1)
                for step, text, items in self.back_through_attention(entry, head):
                    yield Equation(f"{where}: back to {step}", text, items)
        else:
            yield from self.back_cell_by_cell(entry)

    def from_the_loss(self, entry: Entry) -> Equation:
        (position,), (answer,), _ = self.numbers.backward.gradients.objective
        p = picture.vector(self.numbers, PROBABILITIES, position, title="Probabilities")
        p.columns.labels = self.trace.tokenizer.labels(p.columns.places)
        items: Items = [Matrix(p, "column", given=True), f"− 1 at {p.columns.labels[answer]} →"]
        text = "The loss is −ln p of the right word. Only the last row counts, so the others get 0."
        return Equation("From the loss", text, [*items, self.upstream(entry, "result")])

    def back_through_matrix(self, entry: Entry) -> Iterator[Equation]:
        (source,), d_head, weight = (
            entry.inputs,
            self.config.d_head,
            f"weight({entry.module}.weight)",
        )
        name = "W2" if (entry.sublayer, entry.step) == ("mlp", "out") else MATRICES[entry.step]
        reads_heads, makes_heads = len(self.numbers[source].shape) == 3, len(entry.axes) == 3
        heads = [(h,) for h in range(self.config.n_heads)] if reads_heads or makes_heads else [()]

        def block(of: str, head: tuple[int, ...], title: str, feeds: Feeds, flip: bool) -> Matrix:
            own = range(head[0] * d_head, (head[0] + 1) * d_head) if head else None
            rows, columns = (None, own) if reads_heads else (own, None)
            title += f" {head[0]}" if head and len(heads) > 1 else ""
            drawn = picture.matrix(
                self.numbers, of, rows=rows, columns=columns, title=title, flip=flip
            )
            return Matrix(drawn, feeds, given=of == weight)

        def where(head: tuple[int, ...]) -> str:
            place = PLACES.get(entry.sublayer, "Linear layer")
            return f"{place}, head {head[0]}" if head and len(heads) > 1 else place

        for head in heads:
            items: Items = [
                self.forward(source, "row", *head * reads_heads, flip=True),
                "×",
                self.upstream(entry, "column", *head * makes_heads),
                "=",
                block(grad_of(weight), head, f"∂ {name}", "result", True),
            ]
            has_bias = "bias" in weights_of(self.trace.network, entry)
            text = (
                "What came in, times what came back."
                + " The bias gets each column of what came back, added up." * has_bias
            )
            yield Equation(f"{where(head)}: the gradient of {name}", text, items)
        for head in heads if reads_heads else [()]:
            upstream = self.upstream(entry, "row", *(0,) * makes_heads)
            if makes_heads:
                title = f"∂ {self.title(entry.name)}" + ", all heads" * (len(heads) > 1)
                joined = self.joined(grad_of(entry.name)).picture
                upstream = Matrix(replace(joined, title=title), "row")
            items = [upstream, "×", block(weight, head, f"{name} transposed", "column", False)]
            items += ["=", self.passed(entry, source, *head)]
            step = f"{where(head)}: back through {name}"
            yield Equation(step, "The same weights, transposed.", items)

    def back_through_attention(self, entry: Entry, head: int) -> Iterator[tuple[str, str, Items]]:
        first, second = entry.inputs[0], entry.inputs[-1]
        if entry.operation == "softmax":
            weights, upstream = (
                self.forward(entry.name, "row", head),
                self.upstream(entry, "row", head),
            )
            items: Items = [
                weights,
                "⊙ (",
                upstream,
                "− its mean ) =",
                self.passed(entry, first, head),
            ]
            yield "the scores", "Cell by cell. Each row's mean is weighted by the attention.", items
            return
        is_mix = entry.operation == "mix"
        equals = (
            "="
            if is_mix or self.config.score_divisor == 1
            else f"÷ {self.config.score_divisor:.4g} ="
        )
        upstream = self.upstream(entry, "row", head)
        items = [upstream, "×", self.forward(second, "column", head, flip=is_mix), equals]
        yield "the attention" if is_mix else "Q", "", [*items, self.passed(entry, first, head)]
        items = [
            self.upstream(entry, "row", head, flip=True),
            "×",
            self.forward(first, "column", head),
        ]
        if is_mix:
            items = [
                self.forward(first, "row", head, flip=True),
                "×",
                replace(upstream, feeds="column"),
            ]
        yield "V" if is_mix else "K", "", [*items, equals, self.passed(entry, second, head)]

    def back_cell_by_cell(self, entry: Entry) -> Iterator[Equation]:
        def back(step: str, text: str, to: str, *items: Matrix | str) -> Equation:
            return Equation(step, text, [*items, "=", self.passed(entry, to)])

        if (entry.layer, entry.step) == (0, "resid_pre"):
            ids, name = self.trace.ids_of(entry.stack), grad_of("weight(token_table.weight)")
            table = picture.matrix(self.numbers, name, rows=ids, title="∂ Embedding table")
            table.rows.labels = self.trace.labels_of(entry.stack)
            text = "Each word's row gets the gradient of every place where it was read, added up."
            yield Equation(
                "Embedding", text, [self.upstream(entry, "cell"), "→", Matrix(table, "result")]
            )
        elif entry.operation == "sum" and len(entry.inputs) > 1:
            text = "An addition hands its gradient to both parts, unchanged."
            branch = self.trace.entry(entry.inputs[-1])
            step = f"Residual: back into {_part_of(branch)}"
            yield back(step, text, branch.name, self.upstream(entry, "cell"))
        elif entry.operation == "activation":
            (source,), text = (
                entry.inputs,
                "It passes where the neuron was active, and is 0 elsewhere.",
            )
            items: Items = [
                self.upstream(entry, "cell"),
                "where",
                self.forward(source, "cell"),
                "> 0",
            ]
            yield back("Feed-forward: back through ReLU", text, source, *items)
        elif entry.operation == "norm":
            (x, mean, std), gain = (
                entry.inputs,
                replace(self.row(f"{entry.module}.gain", "Gain"), editable=False),
            )
            items = [self.upstream(entry, "cell"), "×", gain, "÷", self.forward(std, "row")]
            yield back("Layer norm: straight back", "The first of three ways to x.", x, *items)
            gain_name, direct = f"weight({entry.module}.gain)", self.passed(entry, x, feeds="row")
            items = [
                "− Σ",
                direct,
                "× (",
                self.forward(x, "row"),
                "−",
                self.forward(mean, "row"),
                ") ÷",
                self.forward(std, "row"),
            ]
            yield back(
                "Layer norm: to the standard deviation", "Each row is added up.", std, *items
            )
            for_gain = picture.vector(self.numbers, grad_of(gain_name), title="∂ Gain")
            items = ["Σ", self.upstream(entry, "column"), "× (", self.forward(x, "column"), "−"]
            items += [self.forward(mean, "none"), ") ÷", self.forward(std, "none"), "="]
            text = "Each column is added up. The bias gets the same sum, without the factor."
            yield Equation(
                "Layer norm: the gradient of the gain", text, [*items, Matrix(for_gain, "result")]
            )
            yield back("Layer norm: to the mean", "Each row is added up.", mean, "− Σ", direct)
        elif entry.operation == "std":
            x, mean = entry.inputs
            items = [
                self.upstream(entry, "row"),
                "× (",
                self.forward(x, "cell"),
                "−",
                self.forward(mean, "row"),
            ]
            items += [f") ÷ {self.config.d_model} ÷", self.forward(entry.name, "row")]
            yield back(
                "Layer norm: back through the standard deviation", "The second way.", x, *items
            )
        elif entry.operation == "mean":
            items = [self.upstream(entry, "row"), f"÷ {self.config.d_model}"]
            yield back(
                "Layer norm: back through the mean", "The third way.", entry.inputs[0], *items
            )

    def update(self, rate: float) -> Equation:
        """Of the last matrix. Every other weight moves in the same way."""
        weight = f"weight({self.trace.entry('logits').module}.weight)"

        def table(name: str, title: str, feeds: Feeds) -> Matrix:
            drawn = picture.matrix(self.numbers, name, title=title, flip=True)
            return Matrix(drawn, feeds, given=name == weight)

        items: Items = [
            table(weight, "W output", "cell"),
            f"− {rate:g} ×",
            table(grad_of(weight), "∂ W output", "cell"),
        ]
        items += ["=", table(call("updated", weight), "New W output", "result")]
        return Equation(
            "The update", "Gradient descent. Every other weight moves in the same way.", items
        )
