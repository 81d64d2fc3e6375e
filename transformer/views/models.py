"""A model that is ready to run, with what the app knows about it."""

from collections.abc import Hashable
from dataclasses import dataclass

from transformer.analysis.ablation import Head
from transformer.analysis.heads import HeadScores
from transformer.api import Model
from transformer.checkpoints.registry import Source


@dataclass(frozen=True)
class Loaded:
    source: Source
    model: Model
    habits: dict[str, HeadScores]  # per stack, measured once on a probe
    key: Hashable  # equal keys give equal results
    whole: "Loaded | None" = None  # if this is a model with some ideas taken away, the original
    off: tuple[str, ...] = ()
    heads_off: tuple[Head, ...] = ()
    heads_set_to: str = "zero"  # or mean

    @property
    def unbroken(self) -> "Loaded":
        return self.whole or self
