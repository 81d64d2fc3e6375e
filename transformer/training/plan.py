"""The settings of a run, and each task's defaults."""

import math
from dataclasses import dataclass, replace
from typing import Any

from transformer.errors import InputError, require_whole_number
from transformer.training.schedules import SCHEDULES

TOKENS = {"characters": "Characters", "bpe": "Word pieces (BPE)", "gpt2": "GPT-2’s tokens"}
BASELINES = {"": "nothing", "lstm": "an LSTM as large", "head-sizes": "other head sizes"}
TEXT_RACES = ("more-text", "sizes")  # more baselines, which only the text task takes
MIN_RACED_WIDTH = 16
REWARDS = {"right": "the right digit", "even": "any even digit"}
MIN_REASONING_CONTEXT = 32
SIZES = {
    "small": {"layers": 2, "width": 64, "heads": 4},
    "medium": {"layers": 4, "width": 128, "heads": 4},
    "wide": {"layers": 2, "width": 256, "heads": 4},
}
WHOLE_NUMBERS = {
    "layers": (1, 48),
    "width": (2, 4096),
    "heads": (1, 64),
    "head_size": (0, 1024),
    "context": (2, 1024),
    "batch": (1, 4096),
    "steps": (1, 1_000_000),
    "vocabulary": (258, 50_000),
    "seed": (0, 2**31),
    "experts": (0, 64),
    "rank": (0, 64),
    "excerpt": (0, 250_000),
}


@dataclass(frozen=True, kw_only=True)
class Plan:
    task: str
    steps: int
    batch: int  # examples per step
    rate: float  # the learning rate at its peak
    context: int
    layers: int = 2  # per stack
    width: int = 64
    heads: int = 4
    head_size: int = 0  # d_k. If 0, the width is shared out among the heads
    baseline: str = ""
    schedule: str = "cosine"
    dropout: float = 0.0
    positions: bool = True
    tokens: str = "characters"  # of the text task
    vocabulary: int = 1024  # of a learned BPE, at most
    seed: int = 0
    experts: int = 0  # In each layer of a mixture of experts. Each token goes to two of them.
    balance: bool = True  # whether they have a balancing loss
    rank: int = 0  # of the LoRA adapters
    beta: float = 0.1  # DPO's β. The higher it is, the sooner a margin counts as enough
    reward: str = "right"  # what the reward task pays for
    excerpt: int = 0  # In a race against more text, the characters that the run itself learns.

    def __post_init__(self) -> None:
        for name, (minimum, maximum) in WHOLE_NUMBERS.items():
            require_whole_number(name, getattr(self, name), minimum, maximum)
        for name, options in (("task", TASKS), ("schedule", SCHEDULES), ("tokens", TOKENS)):
            if getattr(self, name) not in options:
                raise InputError(f"{name} must be one of {', '.join(options)}.")
        self._require_a_fitting_race()
        if bool(self.rank) != (self.task in LORA_TASKS):
            raise InputError("Only the instruct and preference tasks take a rank, of 1 or more.")
        if self.rank and (self.baseline or self.experts or not self.positions):
            raise InputError(f"The {self.task} task tunes SmolLM2 as it is, and races nothing.")
        if self.task in REASONING_TASKS:
            self._require_reasoning_settings()
        if self.reward != "right" and (self.task != "reward" or self.reward not in REWARDS):
            raise InputError(f"Only the reward task takes a reward: {' or '.join(REWARDS)}.")
        if self.experts in (1, 2) or (self.experts and self.task == "translation"):
            raise InputError("experts must be 3 or more, and translation takes none.")
        if self.head_size % 2:
            raise InputError(f"head_size must be even, not {self.head_size}.")
        if not 0 < self.rate < math.inf:
            raise InputError(f"rate must be a number above 0, not {self.rate}.")
        if not 0 < self.beta < math.inf:
            raise InputError(f"beta must be a number above 0, not {self.beta}.")
        if not 0 <= self.dropout <= 0.9:
            raise InputError(f"dropout must be from 0 to 0.9, not {self.dropout}.")
        if not self.head_size and self.width % (2 * self.heads):
            raise InputError(
                f"A width of {self.width} does not split into {self.heads} heads of an even size."
            )

    def _require_a_fitting_race(self) -> None:
        if self.baseline not in (known := (*BASELINES, *TEXT_RACES)):
            raise InputError(f"baseline must be {' or '.join(filter(None, known))}.")
        if self.baseline in TEXT_RACES and self.task != "text":
            raise InputError(f"Only the text task takes the baseline {self.baseline}.")
        if bool(self.excerpt) != (self.baseline == "more-text"):
            raise InputError("Only the baseline more-text takes an excerpt, of 1 or more.")
        if self.baseline == "sizes" and (self.width < MIN_RACED_WIDTH or self.experts):
            raise InputError(
                f"A race of sizes needs a width of {MIN_RACED_WIDTH} or more, and no experts."
            )

    def _require_reasoning_settings(self) -> None:
        if self.context < MIN_REASONING_CONTEXT:
            raise InputError(
                f"The {self.task} task needs a context of {MIN_REASONING_CONTEXT} or more."
            )
        if self.baseline:
            races = "models that answer at once" if self.task == "reasoning" else "nothing"
            raise InputError(f"The {self.task} task races {races}, so it takes no baseline.")
        if self.task == "reward" and self.dropout:
            raise InputError(
                "The reward task samples from the model as it is, so it takes no dropout."
            )

    @property
    def d_head(self) -> int:
        return self.head_size or self.width // self.heads

    @property
    def warmup(self) -> int:
        return max(1, min(self.steps // 10, 200))

    @property
    def size(self) -> str:
        shape = {"layers": self.layers, "width": self.width, "heads": self.heads}
        return next((name for name, size in SIZES.items() if size == shape), "")


REASONING_TASKS = ("reasoning", "reward")
TASKS = ("mirror", "addition", "text", "translation", "instruct", "preference", *REASONING_TASKS)
GENERATED_TASKS = ("mirror", "addition", *REASONING_TASKS)  # They make their own examples.
LORA_TASKS = ("instruct", "preference")
PAIR_TASKS = ("translation", *LORA_TASKS)
DEFAULTS = {
    "mirror": Plan(task="mirror", steps=400, batch=64, rate=3e-3, context=16),
    "addition": Plan(task="addition", steps=1200, batch=128, rate=3e-3, context=12),
    "text": Plan(task="text", steps=1950, batch=6, rate=2e-3, context=64, layers=4, width=128),
    "translation": Plan(task="translation", steps=800, batch=48, rate=3e-3, context=64),
    "instruct": Plan(task="instruct", steps=30, batch=2, rate=2e-3, context=128, rank=4),
    "preference": Plan(task="preference", steps=24, batch=1, rate=2e-3, context=128, rank=4),
    "reasoning": Plan(task="reasoning", steps=300, batch=64, rate=3e-3, context=32),
    "reward": Plan(task="reward", steps=100, batch=16, rate=0.05, context=32, schedule="constant"),
}
# A larger vocabulary has more to remember per token, so it overfits sooner.
BY_TOKENS: dict[str, dict[str, Any]] = {
    "characters": {},
    "bpe": {"steps": 1500, "batch": 16, "rate": 3e-3, "dropout": 0.1},
    "gpt2": {"steps": 600, "rate": 1e-3, "dropout": 0.1, "batch": 12, **SIZES["wide"]},
}
# Each race is short, and has no dropout, which would hide some of what it shows.
BY_RACE: dict[str, dict[str, Any]] = {
    "more-text": {"steps": 500, "batch": 6, "rate": 1e-2, "context": 96, "excerpt": 1500}
    | SIZES["small"],
    "sizes": {"steps": 400, "batch": 8, "rate": 3e-3, "layers": 2, "width": 128},
}
FINE_TUNING = {"steps": 200, "rate": 1e-3, "batch": 8}


def plan_for(task: str, size: str | None = None, fine_tuning: bool = False, **changes: Any) -> Plan:
    """A task's defaults, with every change that is not None."""
    given = {name: value for name, value in changes.items() if value is not None}
    usual = BY_TOKENS.get(given.get("tokens", ""), {}) if task == "text" else {}
    if race := BY_RACE.get(given.get("baseline", "")):
        usual = usual | race | {"dropout": 0.0}
    usual = usual | (FINE_TUNING if fine_tuning else {}) | (SIZES[size] if size else {})
    return replace(DEFAULTS[task], **usual | given)
