"""What a visitor can choose on the Generate page."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from transformer.scene.choices import MODEL_DETAILS, Choices, PageChoices
from transformer.scene.settings import NEW_PROMPT, between, until


@dataclass
class GenerateChoices(PageChoices):
    greedy: bool = False
    seed: int = between(0, 0, 999_999)
    written: str = until(NEW_PROMPT, "")  # the ids of the tokens written so far
    # The step on show, or -1 for the last one taken.
    written_step: int = until(NEW_PROMPT, -1, (-1, 10**6))
    beams: int = between(4, 2, 6)
    beam_steps: int = between(8, 2, 14)
    window_size: int = between(5, 1, 1024)  # a context window small enough to watch
    # The choices, as JSON, that bring back what was written for an earlier prompt or model.
    written_before: str = ""

    def set_aside(self, forgotten: Mapping[str, str], before: Choices) -> None:
        if written := forgotten.get("written"):
            names = (
                *NEW_PROMPT,
                *{"recipe", "run"}.intersection(MODEL_DETAILS.get(before.model, ())),
            )
            self.written_before = json.dumps(before.spelled(names) | {"written": written})

    def way_back(self) -> dict[str, str]:
        """The choices in `written_before`, or none if it is empty or damaged."""
        try:
            choices = json.loads(self.written_before)
            return {name: str(value) for name, value in choices.items()}
        except (ValueError, AttributeError, RecursionError):
            return {}

    def unshown(self, shared: Choices) -> set[str]:
        return {"written_before"}
