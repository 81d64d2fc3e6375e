"""The passes and quantities of this tab, by the functions that name them in an address."""

from collections.abc import Callable, Mapping
from functools import partial

import torch

from transformer.analysis import PROBABILITIES, Cell, Numbers, call
from transformer.analysis.derived_vectors import COSINE, principal_plane
from transformer.analysis.quantity import CellByCell, Combined, Quantity
from transformer.errors import InputError
from transformer.scene.models import LoadedModel, Models
from transformer.scene.opening import scene_of
from transformer.scene.scene import Addresses, Scene
from transformer.trace import Axis, Entry, Inputs
from transformer.trace.entry import DIMENSION
from transformer.views.chat.conversation import ASSISTANT
from transformer.views.prompting.models import may_write, model_behind
from transformer.views.prompting.retrieval.answers import (
    ALONE,
    WITH_NOTES,
    Answer,
    prompts_for,
    whole_answer,
)
from transformer.views.prompting.retrieval.choices import RetrievalChoices
from transformer.views.prompting.retrieval.index import inputs_of, whole_index
from transformer.views.prompting.retrieval.search import TEXT, WORD_MATCH, Search

ENCODER = "minilm"
VECTORS, CLOSENESS, MAPPED, ON_MAP = "text_vectors()", "closeness()", "mapped_vectors()", "on_map()"
DOT, ANSWER_TOKEN = Axis("dot"), Axis("token of the answer")
PASS_NAMES = {WITH_NOTES: "With the passage", ALONE: "Without the passage"}


def _pass(scene: Scene, loaded: LoadedModel, inputs: Inputs, where: str) -> Numbers:
    """The two models have different stacks, so each pass needs a selection of its own."""
    numbers = scene_of(loaded, scene.choices, loaded.trace(inputs), "decoder").numbers
    numbers.where, numbers.has_own_weights = where, loaded.key != scene.loaded.key
    return numbers


def _text_pass(scene: Scene, search: Search, number: int) -> Numbers:
    where = f"In passage {number}" if number else "In the question"
    return _pass(scene, search.encoder, inputs_of(search.encoder, search.texts[number]), where)


def _vectors(search: Search, name: str, rows: Axis, numbers: list[int]) -> Quantity:
    def origin(row: int, dimension: int) -> dict[str, Cell]:
        return {"x": Cell(call("text", numbers[row], search.vector_name), (dimension,))}

    meaning = f"Dimension {{1}} of the vector of {rows.title} {{0}}."
    entry = Entry(name, "Sentence vectors", (rows, DIMENSION), "same", (), "", meaning)
    return Combined(entry, lambda: search.vectors[numbers], origin)


def _closeness(search: Search) -> Quantity:
    def compared(number: int) -> dict[str, Cell]:
        return {"question": Cell(VECTORS, (0,)), "passage": Cell(VECTORS, (number,))}

    meaning = (
        "How alike the vectors of the question (a) and of passage {0} (b) are: 1 is the same "
        "direction, and 0 is unrelated."
    )
    entry = Entry(CLOSENESS, "Cosine similarity", (TEXT,), "likeness", (), COSINE, meaning)
    return Combined(entry, lambda: search.cosines, compared)


def _on_map(search: Search) -> Quantity:
    vectors = search.vectors[search.mapped]
    mean, directions, _ = principal_plane(vectors)
    meaning = "Where dot {0} of the map falls along principal direction {1}."
    formula, axes = r"c_m = (x - \bar{x}) \cdot u_m", (DOT, Axis("direction"))
    entry = Entry(ON_MAP, "Projection", axes, "projection", (MAPPED,), formula, meaning)
    return Quantity(entry, lambda: (vectors - mean) @ directions.T)


class AnswerProbability(CellByCell):
    """The probability of each token of an answer. The pass is run only if one is read."""

    def __init__(self, numbers: Numbers, name: str, which: str, answer: Answer) -> None:
        def cell(place: int) -> Cell:
            at = (answer.position_of(place), answer.ids[place])
            return Cell(call(which, PROBABILITIES), at)

        self.answer = answer
        meaning = "The probability that the model gave to token {0} of its answer."
        super().__init__(
            Entry(name, "Probability", (ANSWER_TOKEN,), "same", (), "", meaning),
            (len(answer.ids),),
            lambda place: torch.tensor(numbers.value(cell(place))),
            lambda place: {"p": cell(place)},
        )


def answer_text(numbers: Numbers, which: str) -> str:
    """For a lesson to quote. Three dots end an answer that was cut short."""
    probability = numbers[call("answer_probability", which)]
    assert isinstance(probability, AnswerProbability)
    return probability.answer.text + ("" if probability.answer.has_ended else "…")


def _addresses(
    search_in: Callable[[Scene], Search], answer_in: Callable[[Scene, str], Answer]
) -> Addresses:
    def text(scene: Scene, number: str) -> Numbers:
        search = search_in(scene)
        return _text_pass(scene, search, range(len(search.texts))[int(number)])

    def answering(which: str, scene: Scene) -> Numbers:
        answer = answer_in(scene, which)
        return _pass(scene, answer.prompt.assistant, answer.inputs, PASS_NAMES[which])

    def vectors(scene: Scene, name: str) -> Quantity:
        search = search_in(scene)
        if name == MAPPED:
            return _vectors(search, name, DOT, search.mapped)
        return _vectors(search, VECTORS, TEXT, [*range(len(search.texts))])

    def probability(scene: Scene, name: str, which: str) -> Quantity:
        return AnswerProbability(scene.numbers, name, which, answer_in(scene, which))

    return Addresses(
        passes={"text": text, **{which: partial(answering, which) for which in PASS_NAMES}},
        quantities={
            "text_vectors": vectors,
            "mapped_vectors": vectors,
            "closeness": lambda scene, _: _closeness(search_in(scene)),
            "on_map": lambda scene, _: _on_map(search_in(scene)),
            WORD_MATCH.operation: lambda scene, _: search_in(scene).match,
            "answer_probability": probability,
        },
    )


def on_screen(search: Search, answers: Mapping[str, Answer]) -> Addresses:
    def answer_in(_: Scene, which: str) -> Answer:
        if which not in answers or not answers[which].ids:
            raise InputError("That answer is not written yet.")
        return answers[which]

    return _addresses(lambda _: search, answer_in)


def _usual(models: Models, name: str) -> LoadedModel:
    if not models.is_ready(name):
        raise InputError(f"This needs {models.offers[name].title}, which is not downloaded.")
    return models.load(name)


def for_lessons(choices: RetrievalChoices) -> Addresses:
    """A lesson's scene has the step's model, which may be either of the two that the tab runs."""

    def search_in(scene: Scene) -> Search:
        loaded = scene.loaded
        encoder = loaded if loaded.model.config.pools else _usual(loaded.models, ENCODER)
        return Search(encoder, whole_index(encoder, choices.shown_notes), choices)

    def answer_in(scene: Scene, which: str) -> Answer:
        assistant = scene.loaded
        if may_write(assistant.models, scene.choices, choices.prompted_model):
            assistant = model_behind(scene, choices, ASSISTANT)
        elif assistant.source.kind != "chat":
            assistant = _usual(assistant.models, ASSISTANT)
        return whole_answer(prompts_for(assistant, search_in(scene))[which])

    return _addresses(search_in, answer_in)
