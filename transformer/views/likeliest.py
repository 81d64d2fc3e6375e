"""The table of the likeliest tokens, which Next token, Generate and Chat all show."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from transformer.analysis import Cell, probabilities_name
from transformer.generation import Sampling
from transformer.trace import Trace
from transformer.views.components import Description, tables
from transformer.views.scene import top

HEADER_HEIGHT, ROW_HEIGHT = 60, 32


@dataclass(frozen=True)
class Likeliest:
    trace: Trace
    logits: Tensor  # of one position
    cell: Callable[[str, int], Cell | None]  # a token's, in the named quantity
    button: Callable[[int], Description] | None = None  # that goes on with a token
    taken: int | None = None  # the token that was written here, however unlikely

    def table(
        self, title: str, height: int, shown: Sampling, drawn: Sampling, with_logits: bool = False
    ) -> Description:
        """Probabilities as `shown`, and beside them as `drawn` where that differs."""
        tokens = top(self.logits, (height - HEADER_HEIGHT) // ROW_HEIGHT)
        if self.taken is not None and self.taken not in tokens:
            tokens[-1] = self.taken
        before = shown.probabilities(self.logits)
        after = before if drawn == shown else drawn.probabilities(self.logits)
        by_k, by_p = drawn.kept(self.logits)
        tallest = float(max(before.max(), after.max()))

        def probability(sampling: Sampling, values: Tensor, token: int) -> Description:
            value, cell = float(values[token]), self.cell(probabilities_name(sampling), token)
            return tables.figure(value, cell, bar=value / tallest)

        def is_cut(token: int) -> bool:
            return bool(drawn.temperature) and not by_p[token]

        def after_the_cuts(token: int) -> Description:
            if is_cut(token):
                return tables.tags("cut by top-p" if by_k[token] else "cut by top-k")
            return probability(drawn, after, token)

        kind = "label" if self.trace.config.labels else "token"
        columns = {kind: lambda token: tables.token(self.trace.output_label(token))}
        if with_logits:
            columns["logit"] = lambda token: tables.figure(
                float(self.logits[token]), self.cell("logits", token)
            )
        tempered = "" if shown.temperature == 1 else f" at temperature {shown.temperature:g}"
        columns[f"probability{tempered}"] = lambda token: probability(shown, before, token)
        if drawn.temperature != shown.temperature:
            columns["as sampled"] = lambda token: probability(drawn, after, token)
        elif probabilities_name(drawn) != probabilities_name(shown):
            columns["after the cuts"] = after_the_cuts
        if self.button:
            columns[""] = self.button
        rows = [
            tables.row(
                *(column(token) for column in columns.values()),
                faded=is_cut(token),
                chosen=token == self.taken,
            )
            for token in tokens
        ]
        return tables.table(title, [*columns], rows, height)
