"""The backward pass of a small model, as equations between whole matrices, last step first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from transformer.analysis import PROBABILITIES, call
from transformer.analysis.derived_gradients import grad_of, parameter_in
from transformer.analysis.explain.chain_rule import users_of
from transformer.analysis.explain.working import joined_by
from transformer.trace import Entry
from transformer.views.by_hand.equations import (
    PLACES,
    Equation,
    Equations,
    Feeds,
    Items,
    Matrix,
    id_at,
    is_input,
)
from transformer.views.components import picture

MATRICES = {"q": "WQ", "k": "WK", "v": "WV", "out": "WO", "pre": "W1", "logits": "W output"}


def _part_of(entry: Entry) -> str:
    """The part of a layer that a tensor is in, such as “attention” or “the attention norm”."""
    kind = entry.sublayer.removesuffix("_norm")
    name = PLACES.get(kind, kind).lower()
    return name if kind == entry.sublayer else f"the {name} norm"


class BackwardEquations(Equations):
    """In the titles, ∂ before a name means the gradient of the loss with respect to it."""

    def write(self, names: Sequence[str]) -> list[Equation]:
        entries = [self.trace.entry(name) for name in reversed(names)]
        return [equation for entry in entries for equation in self.back_through(entry)]

    def title(self, name: str) -> str:
        entry = self.trace.entry(name)
        if self.config.has_cross_attention and name == self.last_result():
            return "Decoder’s result"
        return entry.step.upper() if entry.step in ("q", "k", "v", "z") else super().title(name)

    def last_result(self) -> str:
        """The tensor from which the logits are made, under the name of the step that made it."""
        entry = self.trace.entry(self.trace.entry("logits").inputs[0])
        while entry.operation == "sum" and len(entry.inputs) == 1:
            entry = self.trace.entry(entry.inputs[0])
        return entry.name

    def part(
        self, name: str, of: str, feeds: Feeds, head: tuple[int, ...], flip: bool = False
    ) -> Matrix:
        """One operand of an equation. `name` is either the tensor `of`, or its gradient."""
        title = self.title(of) if name == of else f"∂ {self.title(of)}"
        title = self.numbered(f"{title} transposed" if flip else title, *head)
        if len(self.numbers[name].shape) == 1:
            return self.per_token(name, feeds, title)
        made = self.matrix(name, feeds, *head, title=title, flip=flip)
        made.given = name == of
        return self.with_words(made) if made.picture.columns.title == "vocabulary" else made

    def table(self, name: str, title: str, feeds: Feeds, flip: bool = True, **span: Any) -> Matrix:
        """A matrix of weights, or their gradient. A worksheet prints only the weights."""
        drawn = picture.matrix(self.numbers, name, title=title, flip=flip, **span)
        return Matrix(drawn, feeds, given=bool(parameter_in(name)))

    def forward(self, name: str, feeds: Feeds, *head: int, flip: bool = False) -> Matrix:
        return self.part(name, name, feeds, head, flip)

    def upstream(self, entry: Entry, feeds: Feeds, *head: int, flip: bool = False) -> Matrix:
        return self.part(grad_of(entry.name), entry.name, feeds, head, flip)

    def passed(self, entry: Entry, to: str, *head: int, feeds: Feeds = "result") -> Matrix:
        """The gradient that reaches the tensor `to` through the step `entry`.

        If no other step reads that tensor, this is its whole gradient.
        """
        if len(users_of(self.numbers, to)) == 1 or self.trace.entry(to).operation == "mean":
            return self.part(grad_of(to), to, feeds, head)
        made = self.part(call("via", entry.name, to), to, feeds, head)
        way = "the skip" if entry.operation == "sum" else self.title(entry.name)
        made.picture.title = f"via {way}"
        return made

    def back_through(self, entry: Entry) -> Iterator[Equation]:
        # A mean also feeds the standard deviation, but what comes back that way is 0.
        if len(users := users_of(self.numbers, entry.name)) > 1 and len(entry.axes) == 2:
            parts = (self.passed(user, entry.name, feeds="cell") for user, _ in users)
            items: Items = joined_by("+", parts)
            text = "It was used in several steps, so what comes back from each is added."
            items += ["=", self.upstream(entry, "result")]
            user = users[0][0]
            yield Equation(
                id_at(user, "input"), f"Adding up: the input of {_part_of(user)}", text, items
            )
        if entry.operation == "unembed":
            yield self.from_the_loss(entry)
        if entry.operation in ("linear", "unembed"):
            yield from self.back_through_matrix(entry)
        elif entry.operation in ("scores", "softmax", "mix"):
            for head in range(self.config.n_heads):
                for step, text, items in self.back_through_attention(entry, head):
                    id = id_at(entry, head, "to", step.removeprefix("the "))
                    yield Equation(id, f"{self.where(entry, head)}: back to {step}", text, items)
        else:
            yield from self.back_cell_by_cell(entry)

    def from_the_loss(self, entry: Entry) -> Equation:
        position, answer = self.numbers.backward.target
        p = replace(self.per_word(PROBABILITIES, position, "column", "Probabilities"), given=True)
        items: Items = [p, f"− 1 at {self.trace.vocabulary.label(answer)} →"]
        text = (
            "A logit is a word’s score. Its gradient is the word’s probability, less 1 if the word "
            "is right. Only the last row made this guess."
        )
        return Equation("loss", "From the loss", text, [*items, self.upstream(entry, "result")])

    def back_through_matrix(self, entry: Entry) -> Iterator[Equation]:
        (source,), weight = entry.inputs, f"weight({entry.module}.weight)"
        name = "W2" if (entry.sublayer, entry.step) == ("mlp", "out") else MATRICES[entry.step]
        letters = name.replace(" ", "-")
        reads_heads, makes_heads = len(self.numbers[source].shape) == 3, len(entry.axes) == 3
        heads = [(h,) for h in range(self.config.n_heads)] if reads_heads or makes_heads else [()]

        def block(of: str, head: tuple[int, ...], title: str, feeds: Feeds, flip: bool) -> Matrix:
            own = self.span_of(*head) if head else None
            rows, columns = (None, own) if reads_heads else (own, None)
            title = self.numbered(title, *head)
            return self.table(of, title, feeds, flip, rows=rows, columns=columns)

        text = (
            f"{name} is a table of weights. Its gradient is this step’s input, transposed (rows "
            "become columns), times the result’s gradient."
        )
        for head in heads:
            input_head = head if reads_heads else ()
            output_head = head if makes_heads else ()
            came_in = self.forward(source, "row", *input_head, flip=True)
            items: Items = [came_in, "×", self.upstream(entry, "column", *output_head)]
            items += ["=", block(grad_of(weight), head, f"∂ {name}", "result", True)]
            step = f"{self.where(entry, *head)}: the gradient of {name}"
            yield Equation(id_at(entry, *head, letters, "gradient"), step, text, items)
        if makes_heads:
            title = f"∂ {self.title(entry.name)}"
            if len(heads) > 1:
                title += ", all heads"
            upstream = self.joined(grad_of(entry.name), "row", title)
        else:
            upstream = self.upstream(entry, "row")
        for head in heads if reads_heads else [()]:
            items = [upstream, "×", block(weight, head, f"{name} transposed", "column", False)]
            items += ["=", self.passed(entry, source, *head)]
            step = f"{self.where(entry, *head)}: back through {name}"
            id = id_at(entry, *head, "through", letters)
            yield Equation(
                id,
                step,
                "It goes back through the same weights, transposed (rows become columns).",
                items,
            )

    def back_through_attention(self, entry: Entry, head: int) -> Iterator[tuple[str, str, Items]]:
        first, second = entry.inputs[0], entry.inputs[-1]
        upstream, to_first = self.upstream(entry, "row", head), self.passed(entry, first, head)
        if entry.operation == "softmax":
            weights = self.forward(entry.name, "row", head)
            text = "⊙ multiplies cell by cell. Each row’s mean is weighted by the attention."
            items: Items = [weights, "⊙ (", upstream, "− its mean ) =", to_first]
            yield "the scores", text, items
        elif entry.operation == "mix":
            values = self.forward(second, "column", head, flip=True)
            text = "Attention to a word counts for as much as its value does."
            yield "the attention", text, [upstream, "×", values, "=", to_first]
            weights = self.forward(first, "row", head, flip=True)
            items = [weights, "×", replace(upstream, feeds="column")]
            text = "A value counts for as much as it was read."
            yield "V", text, [*items, "=", self.passed(entry, second, head)]
        else:
            divisor = self.config.score_divisor
            equals = "=" if divisor == 1 else f"÷ {divisor:.4g} ="
            queries, keys = (self.forward(name, "column", head) for name in (first, second))
            yield (
                "Q",
                "A query met every key, so it goes back through them.",
                [upstream, "×", keys, equals, to_first],
            )
            items = [self.upstream(entry, "row", head, flip=True), "×", queries]
            text = "A key met every query, so it goes back through them."
            yield "K", text, [*items, equals, self.passed(entry, second, head)]

    def back_cell_by_cell(self, entry: Entry) -> Iterator[Equation]:
        def back(id: str, step: str, text: str, to: str, *items: Matrix | str) -> Equation:
            return Equation(id, step, text, [*items, "=", self.passed(entry, to)])

        def centred(feeds: Feeds, mean_feeds: Feeds) -> Items:
            """x − mean, for a step of a norm."""
            x, mean = entry.inputs[:2]
            return [self.forward(x, feeds), "−", self.forward(mean, mean_feeds)]

        if is_input(entry):
            ids, name = self.trace.ids_of(entry.stack), grad_of("weight(token_table.weight)")
            table = self.table(name, "∂ Embedding table", "result", flip=False, rows=ids)
            table.picture.rows.labels = self.trace.labels_of(entry.stack)
            text = "Each word's row gets the gradient of every place where it was read, added up."
            yield Equation(
                "embedding", "Embedding", text, [self.upstream(entry, "cell"), "→", table]
            )
        elif entry.operation == "sum" and len(entry.inputs) > 1:
            text = "An addition hands its gradient to both parts, unchanged."
            branch = self.trace.entry(entry.inputs[-1])
            step = f"Residual: back into {_part_of(branch)}"
            yield back(
                id_at(branch, "residual"), step, text, branch.name, self.upstream(entry, "cell")
            )
        elif entry.operation == "activation":
            (x,), text = (
                entry.inputs,
                "The gradient passes where a neuron fired, and is 0 elsewhere.",
            )
            items: Items = [self.upstream(entry, "cell"), "where", self.forward(x, "cell"), "> 0"]
            yield back("mlp-relu", "Feed-forward: back through ReLU", text, x, *items)
        elif entry.operation == "norm":
            x, mean, std = entry.inputs
            gain = replace(self.row(f"{entry.module}.gain", "Gain"), editable=False)
            items = [self.upstream(entry, "cell"), "×", gain, "÷", self.forward(std, "row")]
            yield back(
                id_at(entry),
                "Layer norm: straight back",
                "The input counts in three ways. The first is directly.",
                x,
                *items,
            )

            direct, by_row = self.passed(entry, x, feeds="row"), "Σ adds up each row."
            items = ["− Σ", direct, "× (", *centred("row", "row"), ") ÷", self.forward(std, "row")]
            yield back(
                id_at(entry, "to-std"), "Layer norm: to the standard deviation", by_row, std, *items
            )

            name = grad_of(f"weight({entry.module}.gain)")
            for_gain = Matrix(picture.vector(self.numbers, name, title="∂ Gain"), "result")
            items = ["Σ", self.upstream(entry, "column"), "× (", *centred("column", "none")]
            items += [") ÷", self.forward(std, "none"), "=", for_gain]
            text = "Σ adds up each column. For the bias, add up the gradient’s columns alone."
            yield Equation(
                id_at(entry, "gain-gradient"), "Layer norm: the gradient of the gain", text, items
            )
            yield back(
                id_at(entry, "to-mean"), "Layer norm: to the mean", by_row, mean, "− Σ", direct
            )
        elif entry.operation == "std":
            items = [self.upstream(entry, "row"), "× (", *centred("cell", "row")]
            items += [f") ÷ {self.config.d_model} ÷", self.forward(entry.name, "row")]
            step = "Layer norm: back through the standard deviation"
            text = "The second way: the input sets the standard deviation."
            yield back(id_at(entry, "std"), step, text, entry.inputs[0], *items)
        elif entry.operation == "mean":
            (x,), items = entry.inputs, [self.upstream(entry, "row"), f"÷ {self.config.d_model}"]
            yield back(
                id_at(entry, "mean"),
                "Layer norm: back through the mean",
                "The third way: the input sets the mean.",
                x,
                *items,
            )

    def update(self, rate: float) -> Equation:
        """The update of the output matrix. Every other weight is updated in the same way."""
        weight = f"weight({self.trace.entry('logits').module}.weight)"
        old = self.table(weight, "W output", "cell")
        gradient = self.table(grad_of(weight), "∂ W output", "cell")
        new = self.table(call("updated", weight), "New W output", "result")
        text = "Each weight moves a little against its gradient. The other matrices do the same."
        return Equation("update", "The update", text, [old, f"− {rate:g} ×", gradient, "=", new])
