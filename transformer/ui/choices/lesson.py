"""The choices that belong to the Lesson page."""

from dataclasses import dataclass

from transformer.ui.settings import Settings


@dataclass
class LessonChoices(Settings):
    pass
