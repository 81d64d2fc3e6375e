"""How a family of models expects its input to be written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from transformer.text.chat import ChatTemplate


@dataclass(frozen=True)
class InputFormat:
    tasks: Mapping[str, str] = field(default_factory=dict)  # a task's name -> its prefix
    typed_task: re.Pattern[str] | None = None  # matches a text that begins with a task of its own
    chat: ChatTemplate | None = None
    max_pooled_tokens: int | None = None  # the longest text that a sentence model was made for
    pooling_refusal: str = ""  # why a sentence model's own steps cannot be run

    def prefix_for(self, text: str, task: str) -> str:
        """The words that tell the model its task, unless the text already does."""
        return "" if self.typed_task and self.typed_task.match(text) else self.tasks.get(task, "")
