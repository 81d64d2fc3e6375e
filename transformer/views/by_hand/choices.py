"""What a visitor can choose on the By hand page."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, replace

from transformer.scene.choices import NO_TOKEN, Choices, PageChoices
from transformer.scene.models import BY_HAND
from transformer.scene.settings import between, one_of


@dataclass
class ByHandChoices(PageChoices):
    """Its model's preset, seed and edits are shared, as any page can show that model."""

    hand_text: str = "hello world"  # its vocabulary is too small for the usual prompt
    hand_right: str = ""  # the word that its backward pass is told is right
    hand_size: float = between(0.2, 0.05, 1)  # what Other scores multiplies the input by
    sheet_pass: str = one_of("forward", "backward")  # the pass that the worksheet asks for
    sheet: int = between(1, 0, 999_999)  # the worksheet's seed

    def follow(self, changes: Mapping[str, object], changed: Set[str], shared: Choices) -> None:
        if "hand_text" in changed:  # a place in the old sentence means nothing in the new one
            shared.update({**NO_TOKEN, **changes})


def with_by_hand_model(shared: Choices, choices: ByHandChoices) -> Choices:
    if shared.model != BY_HAND:  # These were made for another model, but a switch fits any.
        shared = replace(shared.unaltered(), off=shared.off, step_rate="")
    shared = replace(shared.with_own_penalties(), model=BY_HAND, text=choices.hand_text, ids="")
    # Its translation is its own guess, so another word is needed for there to be a mistake.
    return replace(
        shared, right_word=choices.hand_right, runner_up=True, optimizer="sgd", scope="all"
    )
