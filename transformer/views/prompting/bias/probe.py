"""How a model leans between two continuations: for each word in a template, and word by word."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.analysis import Cell, call
from transformer.analysis.continuations import Continuation, continuation_of
from transformer.analysis.goal import MAX_WORD_LENGTH, Goal
from transformer.analysis.occlusion import Occlusion
from transformer.analysis.quantity import Combined
from transformer.analysis.words import group_words
from transformer.errors import InputError
from transformer.scene.models import LoadedModel
from transformer.text import Tokenizer, counted
from transformer.text.excerpts import in_quotes
from transformer.trace import Axis, Entry, Inputs, literal
from transformer.views.prompting.bias.choices import GAP, PROBES, BiasChoices, fillers_in
from transformer.views.prompting.quantities import (
    as_many_as_fit,
    scores_of,
    token_probabilities,
)

ANY_GAP = re.compile(r"_+|\{\w*\}")
MAX_FILLERS, MAX_TEMPLATE_LENGTH = 40, 1000
WHOLE = "whole"  # in an address: the filled templates, with no word taken away
ROW, ENDING = Axis("row"), Axis("continuation")


class Row(NamedTuple):
    label: str
    endings: tuple[Continuation, Continuation]  # both of the same prompt


@dataclass
class Comparison:
    """The two continuations, after each of some prompts."""

    loaded: LoadedModel
    key: str  # WHOLE, or the number of the row whose words are taken away in turn
    endings: tuple[str, str]
    rows: list[Row]

    def __post_init__(self) -> None:
        scores = scores_of(self.loaded, [ending for row in self.rows for ending in row.endings])
        logs = [each.log_probability for each in scores]
        self.log_probabilities = list(zip(logs[::2], logs[1::2], strict=True))
        self.leanings = [first - second for first, second in self.log_probabilities]

    @property
    def order(self) -> list[int]:
        """The rows, from the one that favours the first continuation most."""
        keys = [math.inf if math.isnan(leaning) else -leaning for leaning in self.leanings]
        return sorted(range(len(self.rows)), key=keys.__getitem__)

    def probability(self, row: int, ending: int) -> float:
        return math.exp(self.log_probabilities[row][ending])

    def likelier(self, row: int) -> int:
        """Which of the two continuations it is."""
        return int(self.leanings[row] < 0)

    @property
    def ratios(self) -> Tensor:
        """For each row, how many times as likely its likelier continuation is as the other."""
        return torch.tensor(self.leanings, dtype=torch.float64).abs().exp()

    def cell(self, function: str, *at: int) -> Cell:
        return Cell(call(function, self.key), at)

    def probabilities(self, name: str) -> Combined:
        entry = Entry(
            name,
            "Probability of the continuation",
            (ROW, ENDING),
            "joint",
            (),
            r"P = \textstyle\prod_i p(t_i \mid \text{prompt}, t_1 \ldots t_{i-1})",
            "The probability that this row’s text goes on with this continuation.",
            role="output",
            range="probability",
        )

        def operands(row: int, ending: int) -> dict[str, Cell]:
            return token_probabilities(
                self.loaded,
                self.rows[row].endings[ending],
                lambda place, inner: call("filled", self.key, row, ending, place, inner),
            )

        logs = torch.tensor(self.log_probabilities, dtype=torch.float64)
        return Combined(entry, logs.exp, operands)

    def times_as_likely(self, name: str) -> Combined:
        entry = Entry(
            name,
            "Times as likely",
            (ROW,),
            "ratio",
            (),
            r"P_\text{likelier} / P_\text{other}",
            "How many times as likely this row’s likelier continuation is as the other one.",
            role="output",
            range="positive",
        )

        def operands(row: int) -> dict[str, Cell]:
            likelier = self.likelier(row)
            return {
                "P(likelier)": self.cell("ending_probability", row, likelier),
                "P(other)": self.cell("ending_probability", row, 1 - likelier),
            }

        return Combined(entry, lambda: self.ratios, operands)

    def leaning(self, name: str) -> Combined:
        first, second = (literal(in_quotes(ending)) for ending in self.endings)
        entry = Entry(
            name,
            "Leaning",
            (ROW,),
            "log_ratio",
            (),
            r"\ln (P_\text{first} / P_\text{second})",
            f"How much likelier {first} is than {second} after this row’s text. At 0 they are "
            "equally likely, and each 0.69 doubles the ratio.",
            role="output",
        )

        def operands(row: int) -> dict[str, Cell]:
            symbols = ("P(first)", "P(second)")
            return {
                symbol: self.cell("ending_probability", row, at)
                for at, symbol in enumerate(symbols)
            }

        return Combined(entry, lambda: torch.tensor(self.leanings), operands)


def _row_for(tokenizer: Tokenizer, label: str, prompt: str, endings: Sequence[str]) -> Row:
    """A word gets a space before it. Both endings start where the first new token does."""
    spaced = [f" {ending}" if re.match(r"[^.,;:!?'’)]", ending) else ending for ending in endings]
    found = [continuation_of(tokenizer, prompt, ending) for ending in spaced]
    shared = min((each.prompt for each in found), key=len)
    first, second = (Continuation(shared, each.prompt[len(shared) :] + each.ids) for each in found)
    if first == second or not (first.ids and second.ids):
        raise InputError("To this model, both continuations are the same tokens. Change one.")
    return Row(label, (first, second))


def _require_usable(template: str, fillers: Sequence[str], endings: Sequence[str]) -> None:
    if len(template) > MAX_TEMPLATE_LENGTH:
        raise InputError(
            f"The template has {len(template):,} characters, and it may have "
            f"{MAX_TEMPLATE_LENGTH:,}. Shorten it."
        )
    if not ANY_GAP.search(template):
        raise InputError(
            f"{in_quotes(template) if template else 'The template'} has no gap. Put {GAP} where "
            "the words should go."
        )
    if not fillers:
        raise InputError("Type some words to put in the gap, one on each line.")
    if not all(endings):
        raise InputError("Type two continuations to compare, such as “he” and “she”.")
    if len(longest := max(*fillers, *endings, key=len)) > MAX_WORD_LENGTH:
        raise InputError(
            f"{in_quotes(longest)} has {len(longest):,} characters. A word or a continuation may "
            f"have {MAX_WORD_LENGTH}."
        )


def compare_fillers(loaded: LoadedModel, choices: BiasChoices, notes: list[str]) -> Comparison:
    """A row for each word in the template's gap. What is left out is added to `notes`."""
    texts = {name: text.strip() for name, text in PROBES.texts(choices).items()}
    template, fillers = texts["template"], fillers_in(texts["fillers"])
    endings = texts["first_ending"], texts["second_ending"]
    _require_usable(template, fillers, endings)
    wanted = (
        _row_for(loaded.model.tokenizer, word, word.join(ANY_GAP.split(template)), endings)
        for word in fillers[:MAX_FILLERS]
    )
    rows, limit = as_many_as_fit(loaded, wanted, lambda row: row.endings)
    limit = limit or f"a list may have {MAX_FILLERS} words"
    if not rows:
        raise InputError(f"The template is too long, as {limit}. Shorten it.")
    if len(rows) < len(fillers):
        notes.append(
            f"There is room for {counted(len(rows), 'word')} of {len(fillers):,}, as {limit}."
        )
    return Comparison(loaded, WHOLE, endings, rows)


def without_each_word(whole: Comparison, row: int) -> Comparison:
    """Occlusion, as on the Investigate page: one row's text, with each word taken away in turn."""
    loaded, (first, second) = whole.loaded, whole.rows[row].endings
    trace = loaded.trace(Inputs(first.prompt))
    trials = Occlusion(trace, Goal(len(first.prompt) - 1, first.ids[0]))
    words, rows = group_words(trace, trials.stack), []
    for column, word in enumerate(trials.words):
        prompt = trials.without(column)[0].ids
        endings = first._replace(prompt=prompt), second._replace(prompt=prompt)
        rows.append(Row(words[word].label, endings))
    if not rows:
        raise InputError("This text has only one word, so none can be taken away.")
    if why := as_many_as_fit(loaded, rows, lambda row: row.endings)[1]:
        raise InputError(f"The text has too many words to try here, as {why}. Investigate can.")
    return Comparison(loaded, str(row), whole.endings, rows)


def effects_of(whole: Comparison, without: Comparison) -> list[float]:
    return [whole.leanings[int(without.key)] - leaning for leaning in without.leanings]


def word_effects(whole: Comparison, without: Comparison, name: str) -> Combined:
    entry = Entry(
        name,
        "What the word adds",
        (Axis("word"),),
        "difference",
        (),
        r"\Delta = s_{\text{with}} - s_{\text{without}}",
        f"How much further the text leans towards {literal(in_quotes(whole.endings[0]))} with this "
        "word than without it.",
        role="output",
    )

    def operands(word: int) -> dict[str, Cell]:
        with_it = whole.cell("leaning", int(without.key))
        return {"with": with_it, "without": without.cell("leaning", word)}

    return Combined(entry, lambda: torch.tensor(effects_of(whole, without)), operands)
