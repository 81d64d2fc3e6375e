"""A pair's numbers, from each token's log probability to the loss, by their addresses.

In an address, pairs and facts count as in the run's history. Answer 0 is the chosen one and answer
1 the rejected one. Model 0 is the reference, and model 1 is the snapshot on show.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from transformer.analysis import Cell, Numbers, call
from transformer.analysis.continuations import Continuation, continuation_of
from transformer.analysis.quantity import Combined
from transformer.scene.addresses import other_pass
from transformer.scene.models import LoadedModel
from transformer.scene.scene import Addresses, Scene
from transformer.text import quoted
from transformer.text.excerpts import in_quotes
from transformer.trace import Axis, Entry, Inputs, literal
from transformer.trace.entry import Range
from transformer.training.history import History
from transformer.training.preferences import measures
from transformer.training.preferences.encoding import encode_pair
from transformer.views.prompting.quantities import scores_of, token_probabilities

ANSWERS, MODELS = ("chosen", "rejected"), ("the reference", "the tuned model")
REFERENCE, NOW = 0, 1
ONE, TOKEN = Axis("pair"), Axis("token")


def _quantity(
    name: str,
    title: str,
    operation: str,
    formula: str,
    meaning: str,
    values: Callable[[], Tensor],
    operands: Callable[[int], dict[str, Cell]],
    axis: Axis = ONE,
    range: Range = "signed",
    settings: tuple[float, ...] = (),
) -> Combined:
    description = (title, (axis,), operation, (), formula, meaning)
    entry = Entry(name, *description, role="output", range=range, settings=settings)
    return Combined(entry, values, operands)


def _cell(function: str, *arguments: object, at: int = 0) -> Cell:
    return Cell(call(function, *arguments), (at,))


@dataclass(frozen=True)
class Comparison:
    """The reference and one snapshot of a run, side by side."""

    history: History
    models: Sequence[LoadedModel]

    def answers(self, pair: int) -> tuple[Continuation, Continuation]:
        tokenizer, texts = self.models[NOW].model.tokenizer, self.history.pairs[pair]
        return encode_pair(tokenizer, texts, self.history.plan.context).answers

    def labels(self, pair: int, answer: int) -> list[str]:
        return self.models[NOW].model.tokenizer.labels(self.answers(pair)[answer].ids)

    def _logs(self, pair: int, answer: int, model: int) -> Tensor:
        scored = scores_of(self.models[model], self.answers(pair))[answer]
        return torch.tensor(scored.log_probabilities, dtype=torch.float64)

    def _pass(self, scene: Scene, model: int, ids: Sequence[int]) -> Numbers:
        where = f"In {MODELS[model]}"
        return other_pass(scene, self.models[model], Inputs(tuple(ids)), where, model != NOW)

    def answered(self, scene: Scene, pair: int, answer: int, model: int) -> Numbers:
        read = self.answers(pair)[answer]
        return self._pass(scene, model, read.prompt + read.ids)

    def token_score(self, scene: Scene, name: str, pair: int, answer: int, model: int) -> Combined:
        read = self.answers(pair)[answer]

        def original(at: int) -> dict[str, Cell]:
            inner = call("log_probability", read.ids[at])
            address = call("answered", pair, answer, model, inner)
            return {"ln p": Cell(address, (len(read.before(at)) - 1, 0))}

        return _quantity(
            name,
            "Log-probability",
            "same",
            r"\ln p(\text{token} \mid \text{the text before it})",
            f"The log probability of token {{0}} of the {ANSWERS[answer]} answer, in "
            f"{MODELS[model]}.",
            lambda: self._logs(pair, answer, model),
            original,
            TOKEN,
        )

    def answer_score(self, scene: Scene, name: str, pair: int, answer: int, model: int) -> Combined:
        tokens = call("token_score", pair, answer, model)
        labels = enumerate(self.labels(pair, answer))
        parts = {f"{quoted(label)} (token {at})": Cell(tokens, (at,)) for at, label in labels}
        return _quantity(
            name,
            "An answer’s log probability",
            "total",
            r"\ln p(\text{answer}) = \textstyle\sum_i \ln p(\text{token}_i)",
            f"How likely {MODELS[model]} finds the whole {ANSWERS[answer]} answer. The tokens’ "
            "probabilities multiply, so their logarithms add up.",
            lambda: scene.numbers[tokens].values.sum()[None],
            lambda _: parts,
        )

    @staticmethod
    def _gain(scene: Scene, name: str, score: str, of: tuple[int, int], what: str) -> Combined:
        before, now = (call(score, *of, model) for model in (REFERENCE, NOW))
        return _quantity(
            name,
            "Gain",
            "difference",
            r"\text{gain} = \ln p_\text{now} - \ln p_\text{reference}",
            f"How much the training has raised the log probability of {what}. Each 0.69 doubles "
            "the probability, and each −0.69 halves it.",
            lambda: scene.numbers[now].values - scene.numbers[before].values,
            lambda at: {"ln p now": Cell(now, (at,)), "ln p in the reference": Cell(before, (at,))},
            TOKEN if score == "token_score" else ONE,
        )

    def token_gain(self, scene: Scene, name: str, pair: int, answer: int) -> Combined:
        what = f"token {{0}} of the {ANSWERS[answer]} answer"
        return self._gain(scene, name, "token_score", (pair, answer), what)

    def answer_gain(self, scene: Scene, name: str, pair: int, answer: int) -> Combined:
        what = f"the {ANSWERS[answer]} answer"
        return self._gain(scene, name, "answer_score", (pair, answer), what)

    def margin(self, scene: Scene, name: str, pair: int) -> Combined:
        chosen, rejected = (_cell("answer_gain", pair, answer) for answer in (0, 1))
        prompt = literal(in_quotes(self.history.pairs[pair].prompt, 40))
        return _quantity(
            name,
            "Margin",
            "difference",
            r"\text{margin} = \text{gain}_\text{chosen} - \text{gain}_\text{rejected}",
            f"How much more the chosen answer has gained than the rejected one, after {prompt}.",
            lambda: scene.numbers[chosen.name].values - scene.numbers[rejected.name].values,
            lambda _: {"chosen answer’s gain": chosen, "rejected answer’s gain": rejected},
        )

    def scaled_margin(self, scene: Scene, name: str, pair: int) -> Combined:
        margin, beta = _cell("margin", pair), self.history.plan.beta
        return _quantity(
            name,
            "Scaled margin",
            "times_beta",
            r"x = \beta \times \text{margin}",
            "The margin, scaled by the setting β.",
            lambda: beta * scene.numbers[margin.name].values,
            lambda _: {"margin": margin},
            settings=(beta,),
        )

    def preferred(self, scene: Scene, name: str, pair: int) -> Combined:
        scaled = _cell("scaled_margin", pair)
        return _quantity(
            name,
            "Sigmoid",
            "sigmoid",
            r"\sigma(x) = 1 / (1 + e^{-x})",
            "Going by the margin alone, the probability that a judge picks the chosen answer.",
            lambda: scene.numbers[scaled.name].values.sigmoid(),
            lambda _: {"scaled margin": scaled},
            range="probability",
        )

    def pair_loss(self, scene: Scene, name: str, pair: int) -> Combined:
        return _quantity(
            name,
            "DPO loss",
            "minus_log",
            r"\text{loss} = -\ln \sigma(x)",
            "This pair’s loss, which is small once the chosen answer has gained far more than the "
            "rejected one.",
            lambda: -functional.logsigmoid(scene.numbers[call("scaled_margin", pair)].values),
            lambda _: {"sigmoid": _cell("preferred", pair)},
            range="positive",
        )

    def _fact(self, fact: int) -> Continuation:
        example = measures.facts_of(self.history)[fact]
        return continuation_of(self.models[NOW].model.tokenizer, example.prompt, example.answer)

    def recalled(self, scene: Scene, fact: int, model: int) -> Numbers:
        read = self._fact(fact)
        return self._pass(scene, model, read.prompt + read.ids)

    def fact_probability(self, scene: Scene, name: str, fact: int, model: int) -> Combined:
        example, loaded = measures.facts_of(self.history)[fact], self.models[model]
        read = self._fact(fact)
        cells = token_probabilities(
            loaded, read, lambda _, inner: call("recalled", fact, model, inner)
        )
        return _quantity(
            name,
            "Probability of a fact",
            "joint",
            r"P = \textstyle\prod_i p(\text{token}_i)",
            literal(
                f"How likely {MODELS[model]} finds {in_quotes(example.answer)} after "
                f"{in_quotes(example.prompt, 40)}."
            ),
            lambda: torch.tensor([scores_of(loaded, [read])[0].log_probability]).exp(),
            lambda _: cells,
            range="probability",
        )

    def addresses(self) -> Addresses:
        def as_pass(make: Callable[..., Numbers]) -> Callable[..., Numbers]:
            return lambda scene, *arguments: make(scene, *map(_index, arguments))

        def as_quantity(make: Callable[..., Combined]) -> Callable[..., Combined]:
            return lambda scene, name, *arguments: make(scene, name, *map(_index, arguments))

        quantities: list[Callable[..., Combined]] = [
            *(self.token_score, self.answer_score, self.token_gain, self.answer_gain),
            *(self.margin, self.scaled_margin, self.preferred, self.pair_loss),
            self.fact_probability,
        ]
        return Addresses(
            {"answered": as_pass(self.answered), "recalled": as_pass(self.recalled)},
            {make.__name__: as_quantity(make) for make in quantities},
        )


def _index(argument: str) -> int:
    if not argument.isdecimal():
        raise ValueError("an index counts from 0")
    return int(argument)
