"""What a visitor can choose on the Positions page."""

from dataclasses import dataclass

from transformer.analysis import call
from transformer.scene.choices import PageChoices
from transformer.scene.settings import between


@dataclass
class PositionChoices(PageChoices):
    dimension: int = between(0, 0, 10**6)  # the column, or the pair, that is followed
    length: int = between(100, 2, 1024)  # this and the next two make the sinusoidal table
    width: int = between(128, 2, 1024)
    base: int = between(10_000, 2, 100_000)
    grid_dimension: int = between(-1, -1, 10**6)  # of an image model. −1: the one that varies most

    def names_from_sliders(self) -> list[str]:
        return [call(table, self.length, self.width, self.base) for table in ("sinusoid", "turns")]
