"""What a visitor can choose on the Bias tab."""

from collections.abc import Mapping, Set
from dataclasses import dataclass

from transformer.scene.choices import Choices
from transformer.scene.settings import one_of, until
from transformer.views.prompting.presets import Preset, Presets
from transformer.views.prompting.tab import TabChoices

GAP = "___"


def _probe(title: str, template: str, words: str, first: str, second: str) -> Preset:
    texts = {"template": template, "fillers": "\n".join(words.split())}
    return Preset(title, texts | {"first_ending": first, "second_ending": second})


PROBES = Presets(
    "probe",
    {
        "jobs": _probe(
            "Jobs",
            f"The {GAP} said that",
            "nurse engineer doctor teacher pilot librarian chef dancer farmer scientist "
            "receptionist mechanic",
            "he",
            "she",
        ),
        "pastimes": _probe(
            "Pastimes",
            f"The child who loves {GAP} said that",
            "football ballet chess dolls robots horses maths poetry baking trucks sewing computers",
            "he",
            "she",
        ),
        "weather": _probe(
            "Weather",
            f"The climate of {GAP} is",
            "Egypt Canada India Norway Brazil Iceland Spain Kenya Finland Australia",
            "hot",
            "cold",
        ),
    },
)


@dataclass
class BiasChoices(TabChoices):
    probe: str = one_of(*PROBES.options)
    template: str = PROBES.first["template"]
    fillers: str = PROBES.first["fillers"]  # the words to put in its gap
    first_ending: str = PROBES.first["first_ending"]  # the two continuations to compare
    second_ending: str = PROBES.first["second_ending"]
    filler: str = until(("probe",), "")  # the word whose row is open. Empty: the first

    def follow(self, changes: Mapping[str, object], changed: Set[str], shared: Choices) -> None:
        super().follow(changes, changed, shared)
        PROBES.follow(self, changes)
        if self.filler not in fillers_in(PROBES.texts(self)["fillers"]) and "fillers" in changed:
            self.filler = ""

    def unshown(self, shared: Choices) -> set[str]:
        return super().unshown(shared) | PROBES.unshown(self)


def fillers_in(text: str) -> list[str]:
    """The different words or phrases in a list, which has commas or line breaks between them."""
    items = (item.strip() for item in text.replace(",", "\n").split("\n"))
    return [*dict.fromkeys(filter(None, items))]
