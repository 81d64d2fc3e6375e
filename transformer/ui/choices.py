"""Everything a visitor can choose. Each field is also a URL parameter of the same name."""

import contextlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from transformer.generation.sampling import Sampling

ANIMAL = "The animal didn't cross the street because it was too tired"
MOST_CHARACTERS = 100_000
LANGUAGES = ("German", "French", "Romanian", "none")


def between(default: float, least: float, most: float) -> Any:
    return field(default=default, metadata={"range": (least, most)})


def one_of(*options: str) -> Any:
    return field(default=options[0], metadata={"options": options})


@dataclass
class Choices:
    model: str = ""
    text: str = ANIMAL
    target: str = ""  # empty: the model's own translation
    language: str = one_of(*LANGUAGES)
    part: str = one_of("decoder", "encoder", "cross")
    layer: int = between(4, 0, 511)
    head: int = between(3, 0, 511)
    token: int = between(-1, -1, 10**6)  # -1: wherever the page finds most telling
    view: str = ""  # the tab
    explain: str = ""  # the cell in the explanation panel
    # Overview
    stage: str = ""
    # Embeddings and positions
    dimension: int = between(0, 0, 10**6)
    length: int = between(100, 2, 1024)
    width: int = between(128, 2, 1024)
    base: int = between(10_000, 2, 100_000)
    # Attention
    pool: str = one_of("one", "heads", "layers", "all")
    by: str = one_of("mean", "max")
    words: bool = False
    aside: bool = False
    queries: str = ""  # a span of tokens, such as 3 or 3-5
    keys: str = ""
    order: str = one_of("pair", "previous", "duplicate", "induction", "sink", "broad")
    only: str = one_of("all", "previous", "duplicate", "induction", "sink", "broad")
    # Layer norm
    norm: str = one_of("attn", "cross", "mlp", "embed", "final", "output")
    # Sampling
    temperature: float = between(1.0, 0, 3)
    top_k: int = between(0, 0, 100)  # 0: off
    top_p: float = between(1.0, 0.01, 1)
    greedy: bool = False
    seed: int = between(0, 0, 999_999)
    # Translate
    pinned: bool = False  # False: show the head that aligns best
    averaged: bool = False
    side: str = one_of("encoder", "decoder")
    batch: str = "Thank you.\nWe walked to the old bridge at night."
    sentence: int = between(1, 0, 99)

    def update(self, changes: Mapping[str, object]) -> None:
        """Take what makes sense and ignore the rest: a URL may hold anything."""
        for choice in fields(self):
            if choice.name in changes:
                with contextlib.suppress(ValueError):
                    value = _parse(str(changes[choice.name]), choice.default, choice.metadata)
                    setattr(self, choice.name, value)

    def changed(self) -> dict[str, str]:
        """The choices that are not at their defaults, spelled for a URL."""
        values = {choice.name: getattr(self, choice.name) for choice in fields(self)}
        return {
            choice.name: str(int(value) if isinstance(value, bool) else value)
            for choice in fields(self)
            if (value := values[choice.name]) != choice.default
        }

    @property
    def sampling(self) -> Sampling:
        return Sampling(self.temperature, self.top_k or None, self.top_p)


def range_of(name: str) -> tuple[float, float]:
    least, most = Choices.__dataclass_fields__[name].metadata["range"]
    return least, most


def _parse(text: str, default: object, limits: Mapping[str, Any]) -> object:
    if isinstance(default, bool):
        return text.lower() in ("1", "true")
    if isinstance(default, int | float):
        number, (least, most) = float(text), limits["range"]
        if math.isnan(number):
            raise ValueError(text)
        return type(default)(round(min(max(number, least), most), 2))
    if text not in limits.get("options", (text,)):
        raise ValueError(text)
    # One more than the limit is kept, so that the app can tell that there was more.
    return text[: MOST_CHARACTERS + 1].replace("\r\n", "\n").encode(errors="replace").decode()
