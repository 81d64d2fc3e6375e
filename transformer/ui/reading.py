"""The visitor's model, and its pass over their prompt."""

from dataclasses import dataclass, field, replace

from transformer.errors import InputError
from transformer.trace.inputs import Inputs
from transformer.ui import model_choice, prompt, variants
from transformer.ui.choices import Choices
from transformer.ui.library import LIBRARY, Pass
from transformer.ui.loaded import Loaded
from transformer.ui.navigation import Page
from transformer.ui.session import Session
from transformer.ui.views import by_hand


@dataclass
class Reading:
    loaded: Loaded
    notes: list[str]  # what was cut
    run: Pass | None = None
    expected: list[int] = field(default_factory=list)  # what a decoder should write
    hint: str = ""  # why there is no pass


def as_read_by(page: Page, choices: Choices) -> Choices:
    if page.has_own_model:
        choices = replace(choices, model="by-hand", text=choices.hand_text)
    return choices if page.takes_target(choices.view) else replace(choices, target="")


def model_for(session: Session, page: Page) -> Loaded:
    if not page.has_own_model:
        return model_choice.load(session)
    by_hand.apply_edits(session)
    return variants.chosen(as_read_by(page, session.choices))


def inputs_for(
    page: Page, loaded: Loaded, choices: Choices, notes: list[str]
) -> tuple[Inputs, list[int]]:
    # Before and after are compared on the same decoder input: the unbroken model's.
    reader = loaded.unbroken if page.path == "build" else loaded
    return prompt.read_prompt(reader, as_read_by(page, choices), notes)


def read(session: Session, page: Page, loaded: Loaded) -> Reading:
    notes: list[str] = []
    try:
        inputs, expected = inputs_for(page, loaded, session.choices, notes)
    except InputError as error:
        return Reading(loaded, notes, hint=str(error))
    return Reading(loaded, notes, LIBRARY.run(loaded, inputs), expected)
