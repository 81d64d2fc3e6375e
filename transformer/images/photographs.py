"""The photographs that come with the app. Their pixels are those of scikit-image's sample data."""

from pathlib import Path
from typing import NamedTuple

from transformer.paths import ASSETS


class Photograph(NamedTuple):
    title: str
    file: str
    credit: str

    @property
    def path(self) -> Path:
        return ASSETS / "photographs" / self.file


# By the name that a link or a lesson gives. The first is the default.
PHOTOGRAPHS = {
    "cat": Photograph("A cat", "chelsea.webp", "Photograph by Stefan van der Walt, CC0"),
    "coffee": Photograph("A cup of coffee", "coffee.webp", "Photograph by Rachel Michetti, CC0"),
    "rocket": Photograph("A rocket", "rocket.jpg", "Photograph by SpaceX, public domain"),
}
DEFAULT_PHOTOGRAPH = next(iter(PHOTOGRAPHS))
