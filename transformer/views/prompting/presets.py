"""A tab's bundled texts, and the visitor's own, which a click on a bundled one never replaces."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from transformer.scene.settings import Settings
from transformer.views.components import Description, controls

OWN = "own"


class Preset(NamedTuple):
    title: str
    texts: Mapping[str, str]  # by the name of the choice that holds the visitor's own


@dataclass(frozen=True)
class Presets:
    """The visitor's own texts start as the first preset's, and go by its name until they differ."""

    choice: str  # the name of the choice that holds a key of `bundled`, or OWN
    bundled: Mapping[str, Preset]

    @property
    def options(self) -> tuple[str, ...]:
        return (OWN, *self.bundled)

    @property
    def first(self) -> Mapping[str, str]:
        return next(iter(self.bundled.values())).texts

    def _has_own(self, choices: Settings) -> bool:
        return choices.spelled(self.first) != self.first

    def shown(self, choices: Settings) -> str:
        key: str = getattr(choices, self.choice)
        return key if key != OWN or self._has_own(choices) else next(iter(self.bundled))

    def texts(self, choices: Settings) -> Mapping[str, str]:
        key = self.shown(choices)
        return choices.spelled(self.first) if key == OWN else self.bundled[key].texts

    def control(self, label: str, choices: Settings) -> Description:
        titles = {key: preset.title for key, preset in self.bundled.items()}
        if self._has_own(choices):
            titles[OWN] = "Your own"
        return controls.segments(label, self.choice, self.shown(choices), titles)

    def box(self, label: str, name: str, choices: Settings, is_list: bool = False) -> Description:
        return controls.text(label, name, self.texts(choices)[name], several_lines=is_list)

    def follow(self, choices: Settings, changes: Mapping[str, object]) -> None:
        """Typing in a preset makes a copy of it the visitor's own."""
        key = getattr(choices, self.choice)
        if key != OWN and self.choice not in changes and changes.keys() & self.first.keys():
            choices.update({**self.bundled[key].texts, **changes, self.choice: OWN})

    def unshown(self, choices: Settings) -> set[str]:
        return set() if getattr(choices, self.choice) == OWN else {*self.first}
