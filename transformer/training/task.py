"""What the loop needs from a task: examples and a loss to learn from, and a way to be judged."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from transformer.model import Tap, Transformer
from transformer.model.config import Positions
from transformer.text import Tokenizer
from transformer.training.batch import Batch
from transformer.training.step import Loss, make_optimizer, next_token_loss


@dataclass(frozen=True)
class Example:
    prompt: str
    answer: str = ""  # empty where no one answer is right


@dataclass(frozen=True)
class AnswerPair:
    """Two answers to one prompt, each exactly as the model reads it."""

    prompt: str
    chosen: str
    rejected: str


@dataclass(frozen=True)
class Recital:
    """What a model writes after a prompt, cut where it starts or stops copying its text."""

    prompt: str
    is_taught: bool  # False: the prompt is from the held-out text
    pieces: list[str]  # Every second one is copied, and the first is not.


@dataclass(frozen=True)
class Shares:
    """The sizes in an overfitting race, in characters."""

    small: int
    large: int
    passage: int  # the shortest match that counts as copied


class Task(ABC):
    """A task does not change as it is trained on, so that copies of a run can share one."""

    tokenizer: Tokenizer
    examples: list[Example]  # held out. The first is the one whose attention is watched
    held_out: list[Batch]  # the first is measured all through the run, and the rest at its end
    positions: Positions = "learned"
    translates = False
    left_out = 0  # examples too long for the context
    longest: int | None = None  # the tokens in the longest example, if none fills the context
    floor: float | None = None  # the lowest loss that is possible without seeing the answer
    reply_tokens = 0  # If it is set, samples are the likeliest replies, stopped at this length.
    checks = 0  # how often it is evaluated, if its samples are too slow for the usual number
    rows_per_example = 1  # in a batch
    pairs: Sequence[AnswerPair] = ()  # the preferences that a run keeps, to be looked at
    shares: Shares | None = None

    @abstractmethod
    def batch(self, size: int, chance: torch.Generator, turn: int = 0) -> Batch:
        """Fresh training examples. `turn` goes up by one with each batch."""

    def make_optimizer(self, network: Transformer) -> torch.optim.Optimizer:
        return make_optimizer(network)

    def rivals(self) -> "dict[str, Task]":
        """Other ways to teach the same model, by name. Each always races the run."""
        return {}

    def loss(self, network: Transformer, batch: Batch, tap: Tap, chance: torch.Generator) -> Loss:
        """What a step makes smaller. The batch is on the network's device, and `chance` is not."""
        return next_token_loss(network, batch, tap)

    def measure(self, network: Transformer, batch: Batch) -> dict[str, float]:
        """The task's own measures of a held-out batch, by name, each a mean over its examples.

        One that is named "loss" is the validation loss, in place of the next token's.
        """
        return {}

    def write(self, network: Transformer, examples: Sequence[Example]) -> list[str]:
        """All the samples at once, for a task that has a way of its own to write them."""
        return []

    def recite(self, network: Transformer) -> list[Recital]:
        """Samples that show what the model has learned by heart, if the task looks for that."""
        return []
