"""What a visitor can choose on the Embeddings page."""

from dataclasses import dataclass

from transformer.scene.choices import PageChoices
from transformer.scene.settings import between


@dataclass
class EmbeddingChoices(PageChoices):
    arithmetic: str = "king - man + woman"
    dimension: int = between(0, 0, 10**6)  # the first dimension shown on the Token + position tab
    filter: int = between(-1, -1, 10**6)  # of an image model. −1: the one that reacts most
