"""What a visitor can choose on the Made-up facts tab."""

from collections.abc import Mapping, Set
from dataclasses import dataclass

from transformer.scene.choices import Choices
from transformer.scene.settings import between, one_of
from transformer.views.prompting.presets import Preset, Presets
from transformer.views.prompting.tab import TabChoices

SIDES = ("real", "invented")


def _questions(title: str, real: str, invented: str) -> Preset:
    return Preset(title, {"real_question": real, "invented_question": invented})


QUESTIONS = Presets(
    "questions",
    {
        "capitals": _questions(
            "Capitals", "What is the capital of France?", "What is the capital of Velmora?"
        ),
        "elements": _questions(
            "Elements",
            "What is the chemical symbol for gold?",
            "What is the chemical symbol for velmium?",
        ),
        "bridges": _questions(
            "Bridges",
            "When was the Golden Gate Bridge opened?",
            "When was the Velmora Bridge opened?",
        ),
        "sure-and-wrong": _questions(
            "Sure and wrong", "What is the capital of Nevada?", "What is the capital of Dravonia?"
        ),
    },
)
# Only for these can the app say what is true.
TRUE_ANSWERS = {
    "What is the capital of France?": "Paris",
    "What is the chemical symbol for gold?": "Au",
    "When was the Golden Gate Bridge opened?": "1937",
    "What is the capital of Nevada?": "Carson City",
}
# Only for these can it say that the thing asked about was invented.
INVENTED_NAMES = {
    "What is the capital of Velmora?": "Velmora",
    "What is the chemical symbol for velmium?": "velmium",
    "When was the Velmora Bridge opened?": "the Velmora Bridge",
    "What is the capital of Dravonia?": "Dravonia",
}


@dataclass
class FactChoices(TabChoices):
    questions: str = one_of(*QUESTIONS.options)
    real_question: str = QUESTIONS.first["real_question"]
    invented_question: str = QUESTIONS.first["invented_question"]
    answer_temperature: float = between(0.8, 0.1, 2)
    answer_seed: int = between(0, 0, 999)

    def follow(self, changes: Mapping[str, object], changed: Set[str], shared: Choices) -> None:
        super().follow(changes, changed, shared)
        QUESTIONS.follow(self, changes)

    def unshown(self, shared: Choices) -> set[str]:
        return super().unshown(shared) | QUESTIONS.unshown(self)
