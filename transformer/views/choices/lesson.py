"""The lesson that is being played."""

from dataclasses import dataclass

from transformer.ui.settings import Settings, between


@dataclass
class LessonChoices(Settings):
    lesson: str = ""
    lesson_step: int = between(1, 1, 999)  # from 1; past the last step comes the review
    guess: int = between(0, 0, 9)  # the answer given to the step before, from 1; 0 is none
