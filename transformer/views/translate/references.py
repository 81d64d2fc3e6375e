"""Right translations of T5's examples, so that Training has something to mark the model against."""

from transformer.scene.choices import Choices
from transformer.scene.examples import RED_CAR
from transformer.views.translate.stand_in import TRANSLATOR

# By the text, and then by the language.
REFERENCES = {
    RED_CAR: {
        "German": "Ich habe den roten Wagen gesehen.",
        "French": "J'ai vu la voiture rouge.",
        "Romanian": "Am văzut maşina roşie.",
    },
    "The house is wonderful.": {
        "German": "Das Haus ist herrlich.",
        "French": "La maison est magnifique.",
        "Romanian": "Casa este minunată.",
    },
}


def reference(choices: Choices) -> str:
    """The right translation of the text, if one is known.

    A lesson's words are about the target that the lesson sets, so it is given no other.
    """
    if choices.view != "training" or choices.model != TRANSLATOR or choices.lesson:
        return ""
    return REFERENCES.get(choices.text.strip(), {}).get(choices.language, "")
