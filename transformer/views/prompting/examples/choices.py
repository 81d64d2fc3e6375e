"""What a visitor can choose on the Examples tab."""

from collections.abc import Mapping, Set
from dataclasses import dataclass

from transformer.scene.choices import Choices
from transformer.scene.settings import between, one_of, until
from transformer.views.prompting.presets import Preset, Presets
from transformer.views.prompting.tab import TabChoices

ARROW = "->"
MAX_EXAMPLES, MAX_QUERIES = 16, 12
TREATMENTS = {"written": "As written", "shuffled": "Shuffled", "wrong": "Wrong answers"}


def _task(title: str, examples: str, queries: str) -> Preset:
    def lines(pairs: str) -> str:
        return "\n".join(pair.replace(":", f" {ARROW} ") for pair in pairs.split())

    return Preset(title, {"shot_lines": lines(examples), "query_lines": lines(queries)})


TASKS = Presets(
    "shot_task",
    {
        "opposites": _task(
            "Opposites",
            "hot:cold big:small fast:slow up:down happy:sad light:dark old:young wet:dry",
            "good:bad high:low rich:poor strong:weak early:late hard:soft open:closed full:empty",
        ),
        "capitals": _task(
            "Capitals",
            "France:Paris Japan:Tokyo Italy:Rome Egypt:Cairo "
            "Peru:Lima Norway:Oslo Cuba:Havana Kenya:Nairobi",
            "Spain:Madrid Germany:Berlin Russia:Moscow China:Beijing "
            "Greece:Athens Ireland:Dublin Austria:Vienna Poland:Warsaw",
        ),
        # Animals are "zip" and colours are "dot", which no training text says.
        "made-up": _task(
            "A made-up rule",
            "dog:zip red:dot blue:dot cat:zip horse:zip green:dot cow:zip yellow:dot",
            "sheep:zip purple:dot lion:zip pink:dot rabbit:zip brown:dot tiger:zip grey:dot",
        ),
    },
)


@dataclass
class ExampleChoices(TabChoices):
    shot_task: str = one_of(*TASKS.options)
    shot_lines: str = TASKS.first["shot_lines"]  # the visitor's own examples, one on each line
    query_lines: str = TASKS.first["query_lines"]
    treatment: str = one_of(*TREATMENTS)
    shuffle_seed: int = between(0, 0, 999)
    shots: int = between(MAX_EXAMPLES, 0, MAX_EXAMPLES)  # how many the prompt on show has, at most
    shown_query: int = between(0, 0, MAX_QUERIES - 1)
    # The heads whose attention is shown: "all", or one such as 18.6. Empty: the induction heads.
    readers: str = until(("model", "prompted_model"), "")

    def follow(self, changes: Mapping[str, object], changed: Set[str], shared: Choices) -> None:
        super().follow(changes, changed, shared)
        TASKS.follow(self, changes)

    def unshown(self, shared: Choices) -> set[str]:
        idle = set() if self.treatment == "shuffled" else {"shuffle_seed"}
        return super().unshown(shared) | TASKS.unshown(self) | idle
