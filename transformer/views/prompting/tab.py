"""What a tab of the Prompting page is."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from typing import Any

from transformer.scene.choices import Choices, PageChoices
from transformer.scene.scene import Addresses
from transformer.scene.settings import until
from transformer.views.components import Views
from transformer.views.host import Host


@dataclass
class TabChoices(PageChoices):
    """The base of each tab's choices. A tab that overrides a method must call `super()` in it."""

    prompted_model: str = until(("model",), "")  # empty: as models.py decides

    def follow(self, changes: Mapping[str, object], changed: Set[str], shared: Choices) -> None:
        if "view" in changed and "explain" not in changes:  # the next tab has another model's pass
            shared.explain = ""


def next_seed(choices: TabChoices, name: str) -> int:
    """The value after this seed's, which starts again when the range ends."""
    seed: int = getattr(choices, name)
    return (seed + 1) % int(choices.range_of(name)[1] + 1)


@dataclass(frozen=True)
class Tab:
    title: str
    choices: type[TabChoices]
    draw: Callable[[Any, Host], Views]  # it is handed those choices
    # The passes and quantities that it draws, so that a lesson can quote them too.
    addresses: Callable[[Any], Addresses] = lambda choices: Addresses()
