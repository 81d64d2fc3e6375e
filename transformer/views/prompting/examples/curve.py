"""The right answer's probability, for every number of examples and every query."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from transformer.analysis import Cell, call
from transformer.analysis.continuations import Continuation, Scored, continuation_of
from transformer.analysis.quantity import Combined
from transformer.errors import InputError
from transformer.scene.models import LoadedModel
from transformer.text import counted
from transformer.trace import Axis, Entry
from transformer.views.prompting.examples import lines
from transformer.views.prompting.examples.choices import (
    MAX_EXAMPLES,
    MAX_QUERIES,
    TASKS,
    ExampleChoices,
)
from transformer.views.prompting.examples.lines import Pair
from transformer.views.prompting.quantities import as_many_as_fit, scores_of, token_probabilities

SHOTS, QUERY = Axis("number of examples"), Axis("query")


@dataclass
class Curve:
    loaded: LoadedModel
    treatment: str  # what was done to the examples. It is part of the curve's addresses
    examples: list[Pair]
    queries: list[Pair]
    asked: list[list[Continuation]]  # by the number of examples, and then by the query
    scored: list[list[Scored]]
    notes: list[str]  # on whatever was left out

    @property
    def answered(self) -> list[int]:
        """The queries that have a right answer."""
        return [at for at, asked in enumerate(self.asked[0]) if asked.ids]

    def probability(self, shots: int, query: int) -> float:
        has_answer = bool(self.asked[shots][query].ids)
        return math.exp(self.scored[shots][query].log_probability) if has_answer else math.nan

    def mean(self, shots: int) -> float:
        return sum(self.probability(shots, at) for at in self.answered) / len(self.answered)

    def is_right(self, shots: int, query: int) -> bool:
        """Whether taking the likeliest token each time would write the right answer."""
        return tuple(self.scored[shots][query].likeliest) == self.asked[shots][query].ids

    def cell(self, shots: int, query: int) -> Cell:
        return Cell(call("right_answer", self.treatment), (shots, query))

    def mean_cell(self, shots: int) -> Cell:
        return Cell(call("mean_right_answer", self.treatment), (shots,))

    def in_pass(self, shots: int, query: int, place: int, name: str) -> str:
        """A name's address in the pass that has read so many tokens of the right answer too."""
        return call("few_shot", self.treatment, shots, query, place, name)

    def probabilities(self, name: str) -> Combined:
        entry = Entry(
            name,
            "Probability of the right answer",
            (SHOTS, QUERY),
            "joint",
            (),
            r"P = \textstyle\prod_i p(t_i \mid \text{prompt}, t_1 \ldots t_{i-1})",
            "The probability of the right answer to query {1}, when the number of examples is {0}.",
            role="output",
            range="probability",
        )
        every = range(len(self.queries))
        values = [[self.probability(shots, at) for at in every] for shots in range(len(self.asked))]

        def operands(shots: int, query: int) -> dict[str, Cell]:
            if query not in self.answered:
                raise InputError("This query has no right answer.")
            return token_probabilities(
                self.loaded,
                self.asked[shots][query],
                lambda place, inner: self.in_pass(shots, query, place, inner),
            )

        return Combined(entry, lambda: torch.tensor(values), operands)

    def means(self, name: str) -> Combined:
        if not self.answered:
            raise InputError("No query has a right answer.")
        entry = Entry(
            name,
            "Mean probability of the right answer",
            (SHOTS,),
            "average",
            (),
            r"\bar P = \tfrac{1}{n} \textstyle\sum_q P_q",
            "The right answer’s probability, averaged over the queries, when the number of "
            "examples is {0}.",
            role="output",
            range="probability",
        )

        def operands(shots: int) -> dict[str, Cell]:
            return {f"{at}: {self.queries[at]}": self.cell(shots, at) for at in self.answered}

        values = [self.mean(shots) for shots in range(len(self.asked))]
        return Combined(entry, lambda: torch.tensor(values), operands)


def _treated(examples: list[Pair], treatment: str, seed: int) -> list[Pair]:
    if treatment == "shuffled":
        return lines.shuffled(examples, seed)
    return lines.with_wrong_answers(examples) if treatment == "wrong" else examples


def _prompts_that_fit(
    loaded: LoadedModel, examples: Sequence[Pair], queries: Sequence[Pair], notes: list[str]
) -> list[list[Continuation]]:
    """Every query after 0, 1, 2... examples, for as long as the limits allow."""

    def after(shots: int) -> list[Continuation]:
        return [
            continuation_of(
                loaded.model.tokenizer,
                lines.prompt_for(examples[:shots], query),
                f" {query.answer}".rstrip(),
            )
            for query in queries
        ]

    asked, limit = as_many_as_fit(loaded, map(after, range(len(examples) + 1)), lambda row: row)
    if not asked:
        raise InputError(f"The queries are too long, as {limit}. Shorten them, or use fewer.")
    if limit:
        fitting = counted(len(asked) - 1, "example")
        notes.append(f"There is room for {fitting} of {len(examples)}, as {limit}.")
    return asked


def measure(loaded: LoadedModel, choices: ExampleChoices, treatment: str) -> Curve:
    """Each prompt begins with the examples of the one before, so all are read in one pass."""
    texts, notes = TASKS.texts(choices), list[str]()
    written = lines.read_pairs(texts["shot_lines"], "examples", MAX_EXAMPLES, notes)
    examples = _treated(written, treatment, choices.shuffle_seed)
    if not (queries := lines.read_pairs(texts["query_lines"], "queries", MAX_QUERIES, notes)):
        raise InputError("Type a query and its right answer, such as “good -> bad”.")
    asked = _prompts_that_fit(loaded, examples, queries, notes)
    scores = iter(scores_of(loaded, [each for row in asked for each in row]))
    scored = [[next(scores) for _ in row] for row in asked]
    return Curve(loaded, treatment, examples[: len(asked) - 1], queries, asked, scored, notes)
