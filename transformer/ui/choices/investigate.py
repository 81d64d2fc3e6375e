"""The choices that belong to the Investigate page."""

from dataclasses import dataclass

from transformer.ui.settings import Settings


@dataclass
class InvestigateChoices(Settings):
    pass
