"""The choices that belong to the Train page."""

from dataclasses import dataclass

from transformer.ui.settings import Settings


@dataclass
class TrainChoices(Settings):
    pass
