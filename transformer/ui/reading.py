"""The visitor's model, and its pass over their prompt."""

from dataclasses import dataclass, field, replace

from transformer.errors import InputError
from transformer.ui import model_choice, prompt, variants
from transformer.ui.library import LIBRARY, Pass
from transformer.ui.loaded import Loaded
from transformer.ui.navigation import Page
from transformer.ui.session import Session
from transformer.ui.views import by_hand


@dataclass
class Reading:
    loaded: Loaded
    run: Pass | None = None
    hint: str = ""  # why there is no pass
    expected: list[int] = field(default_factory=list)  # what a decoder should write
    notes: list[str] = field(default_factory=list)  # what was cut


def model_for(session: Session, page: Page) -> Loaded:
    if not page.has_own_model:
        return model_choice.load(session)
    by_hand.apply_edits(session)
    choices = session.choices
    return variants.chosen(replace(choices, model="by-hand", text=choices.hand_text, target=""))


def read(session: Session, page: Page, loaded: Loaded) -> Reading:
    choices, reading = session.choices, Reading(loaded)
    if not page.takes_target(choices.view):
        choices = replace(choices, target="")
    if page.has_own_model:
        choices = replace(choices, text=choices.hand_text)
    try:
        # Before and after are compared on the same decoder input: the unbroken model's.
        reader = loaded.unbroken if page.path == "build" else loaded
        inputs, reading.expected = prompt.read_prompt(reader, choices, reading.notes)
    except InputError as error:
        return replace(reading, hint=str(error))
    return replace(reading, run=LIBRARY.run(loaded, inputs))
