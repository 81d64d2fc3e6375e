"""The Prompting page. A new tab goes into `TABS`, and its choices into `PromptingChoices`."""

from dataclasses import dataclass

from transformer.scene.choices import Choices
from transformer.scene.scene import Addresses, tab_among
from transformer.views.components import Views
from transformer.views.host import Host
from transformer.views.page import NeedsText, StandAlonePage
from transformer.views.prompting.bias import tab as bias
from transformer.views.prompting.bias.choices import BiasChoices
from transformer.views.prompting.examples import tab as examples
from transformer.views.prompting.examples.choices import ExampleChoices
from transformer.views.prompting.facts import tab as facts
from transformer.views.prompting.facts.choices import FactChoices
from transformer.views.prompting.retrieval import tab as retrieval
from transformer.views.prompting.retrieval.choices import RetrievalChoices

TABS = {
    "examples": examples.TAB,
    "facts": facts.TAB,
    "retrieval": retrieval.TAB,
    "bias": bias.TAB,
}
TITLES = {key: tab.title for key, tab in TABS.items()}


@dataclass
class PromptingChoices(ExampleChoices, FactChoices, BiasChoices, RetrievalChoices):
    def unshown(self, shared: Choices) -> set[str]:
        """A link holds only the choices of the tab on show."""
        shown = TABS[tab_among(TITLES, shared.view)].choices.names()
        return super().unshown(shared) | {*self.names()}.difference(shown)


def draw(choices: PromptingChoices, host: Host) -> Views:
    yield TABS[tab_among(TITLES, host.choices.view)].draw(choices, host)


def addresses(choices: PromptingChoices) -> Addresses:
    return Addresses.joined(tab.addresses(choices) for tab in TABS.values())


PAGE = StandAlonePage(
    path="prompting",
    choices=PromptingChoices,
    draw=draw,
    tabs=TITLES,
    addresses=addresses,
    needs_text=NeedsText("It has no words, so no wording of a prompt can teach or mislead it."),
)
