"""The Made-up facts tab's passes and quantities, by the functions that name them in an address."""

from collections.abc import Callable

from transformer.analysis import Numbers
from transformer.analysis.quantity import Quantity
from transformer.scene.scene import Addresses, Scene
from transformer.views.prompting import models
from transformer.views.prompting.facts import writing
from transformer.views.prompting.facts.answers import Answers
from transformer.views.prompting.facts.choices import FactChoices

SUITED_MODEL = "smollm2-instruct"


def addresses(choices: FactChoices, *written: Answers) -> Addresses:
    """Each begins with the side, which is "real" or "invented"."""
    known = {each.side: each for each in written}

    def answers(scene: Scene, side: str) -> Answers:
        if side not in known:
            loaded = models.model_behind(scene, choices, SUITED_MODEL)
            batch = writing.finished(loaded, writing.request_for(loaded, side, choices))
            known[side] = Answers(loaded, side, writing.question_on(side, choices), batch)
        return known[side]

    def answering(scene: Scene, side: str, row: str, place: str) -> Numbers:
        found = answers(scene, side)
        text = found.text_read(int(row), int(place))
        return models.pass_over(scene, found.loaded, text, "In this answer")

    def made_by(method: Callable[[Answers, str], Quantity]) -> Callable[..., Quantity]:
        return lambda scene, name, side: method(answers(scene, side), name)

    return Addresses(
        passes={"answering": answering},
        quantities={
            "token_probability": made_by(Answers.token_probabilities),
            "mean_probability": made_by(Answers.mean_probabilities),
            "samples_with_word": made_by(Answers.word_counts),
            "different_answers": made_by(Answers.different_answers),
        },
    )
