"""The choices that belong to the Train page. An empty or zero setting is the task's default."""

from dataclasses import dataclass

from transformer.training.plan import SIZES, TOKENS
from transformer.training.schedules import SCHEDULES
from transformer.views.choices.settings import Settings, between, one_of

RATES = ("0.0001", "0.0003", "0.001", "0.002", "0.003", "0.01", "0.1", "1", "10")
DROPOUTS = ("0", "0.1", "0.2", "0.3", "0.5")


@dataclass
class TrainChoices(Settings):
    task: str = one_of("mirror", "addition", "text", "translation", "fine-tune")
    data: str = one_of("", "shakespeare", "simple", "grammar", "own")
    start_from: str = "tiny"  # or one of the visitor's runs
    train_tokens: str = one_of(*TOKENS)
    train_size: str = one_of("", *SIZES)
    train_steps: int = between(0, 0, 20_000)
    train_seed: int = between(0, 0, 999_999)
    train_positions: bool = True
    rate: str = one_of("", *RATES)
    schedule: str = one_of(*SCHEDULES)
    dropout: str = one_of("", *DROPOUTS)
    run: str = ""  # the one that is watched, and the model called "trained". Empty: the newest
    snapshot: int = between(-1, -1, 1_000_000)  # its step; -1 follows the run
    head_picked: bool = False  # False: show the sharpest head
