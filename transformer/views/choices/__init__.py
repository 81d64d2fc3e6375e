"""Everything a visitor can choose. Each field is also a URL parameter of the same name."""

from dataclasses import dataclass

from transformer.checkpoints.by_hand import DEFAULT_SEED
from transformer.generation.sampling import Sampling
from transformer.ui.choices.investigate import InvestigateChoices
from transformer.ui.choices.lesson import LessonChoices
from transformer.ui.choices.train import TrainChoices
from transformer.ui.settings import between, one_of

ANIMAL = "The animal didn't cross the street because it was too tired"
LANGUAGES = ("German", "French", "Romanian", "none")


@dataclass
class Choices(InvestigateChoices, LessonChoices, TrainChoices):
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
    projector: bool = False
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
    written: str = ""  # the generated ids, joined by dots
    # Translate
    pinned: bool = False  # False: show the head that aligns best
    averaged: bool = False
    side: str = one_of("encoder", "decoder")
    batch: str = "Thank you.\nMy sister reads a book in the garden."
    sentence: int = between(1, 0, 99)
    # By hand
    hand_text: str = "hello world"  # its vocabulary is too small for the usual prompt
    preset: str = one_of("tutorial", "paper")
    hand_seed: int = between(DEFAULT_SEED, 0, 999_999)
    edits: str = ""
    sheet: int = between(1, 0, 999_999)
    # Build
    recipe: str = ""  # of the model called "built"
    draft: str = ""  # the one in the form
    sized: str = ""
    off: str = ""  # the ideas taken away, such as residual,norm
    look: str = one_of("attention", "order", "size", "gradient")

    @property
    def sampling(self) -> Sampling:
        return Sampling(self.temperature, self.top_k or None, self.top_p)
