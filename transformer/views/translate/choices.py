"""What a visitor can choose on the Translate page."""

from collections.abc import Mapping, Set
from dataclasses import dataclass

from transformer.checkpoints.registry import SHORT_NAMES, TOY_TRANSLATOR
from transformer.scene.choices import NO_TOKEN, Choices, PageChoices
from transformer.scene.settings import between, one_of


@dataclass
class TranslateChoices(PageChoices):
    pinned: bool = False  # False: show the head that follows the word being written
    averaged: bool = False  # whether a layer's heads are shown as their mean
    # The sentences that are batched with the prompt.
    batch: str = "Thank you.\nMy sister reads a book in the garden."
    side: str = one_of("encoder", "decoder")  # the stack whose batch is shown
    sentence: int = between(1, 0, 99)  # the one whose masks are shown
    # What the toy translator reads, while it stands in for the chosen model.
    toy_text: str = SHORT_NAMES[TOY_TRANSLATOR].examples[0]

    def follow(self, changes: Mapping[str, object], changed: Set[str], shared: Choices) -> None:
        if "toy_text" in changed:  # a new sentence is shown with its whole translation
            shared.update(NO_TOKEN)

    def unshown(self, shared: Choices) -> set[str]:
        chosen = SHORT_NAMES.get(shared.model)
        return {"toy_text"} if chosen and chosen.kind == "encoder-decoder" else set()
