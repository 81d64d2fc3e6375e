"""What a visitor is told when something that they gave is not used as they gave it."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from transformer.errors import did_you_mean
from transformer.scene.choices import MODEL_DETAILS, Choices
from transformer.scene.settings import Settings
from transformer.text.excerpts import shortened
from transformer.views.common.phrases import listing
from transformer.views.components import Description, act, button, choose, notice

DISMISS = "dismiss_objections"
SHORTENED = "shortened"  # in a link, it lists the values that assets/js/address.js had to cut
# Mail programs and social sites add these to any link, and `v` marked an earlier release's.
NOT_THE_VISITORS = re.compile(r"utm_\w+|\w*clid|v")
MAX_SENTENCES = 4
ALTERATIONS = {
    "ablated": "switched-off heads",
    "taught": "taught steps",
    "rounded": "rounded weights",
}


@dataclass
class Objections:
    """Each lasts until its choice is made again, the page is left, or the visitor dismisses it."""

    sentences: dict[str, str] = field(default_factory=dict)  # by the name of the choice
    dropped_target: str = ""
    # The choices that bring back an earlier model, with the heads and steps that went with it.
    altered_model: dict[str, str] = field(default_factory=dict)
    # The opening link. Until the visitor does something, each screen is compared with it.
    link: dict[str, str] = field(default_factory=dict)
    unmet: dict[str, str] = field(default_factory=dict)  # what that comparison found, by name

    @classmethod
    def to_link(cls, link: Mapping[str, object], kinds: Sequence[type[Settings]]) -> "Objections":
        """A parameter belongs to the first of the `kinds` of choices that has its name."""
        given = {name: str(value) for name, value in link.items()}
        known, sentences = {name for kind in kinds for name in kind.names()}, dict[str, str]()
        for name in given:
            if name in known:
                owner = next(kind for kind in kinds if name in kind.names())
                sentences |= owner.objections({name: given[name]})
            elif name != SHORTENED and not NOT_THE_VISITORS.fullmatch(name):
                sentences[name] = f"No setting is called “{name[:40]}”.{did_you_mean(name, known)}"
        for name in known.intersection(given.get(SHORTENED, "").split(","), given):
            sentences[name] = (
                f"This link was too long, so it holds only the first {len(given[name]):,} "
                f"characters of “{name}”. Ask whoever sent it for the rest."
            )
        return cls(sentences, link=given)

    def withdraw(self, names: Iterable[str]) -> None:
        """These choices have been made anew."""
        self.link = {}
        for name in names:
            self.sentences.pop(name, None)
            self.unmet.pop(name, None)
            if name == "target":
                self.dropped_target = ""
            if name in ALTERATIONS:
                self.altered_model = {}

    def note_new_model(self, before: Choices, after: Choices, given: Container[str]) -> None:
        """Keep a way back to what was done to a model, if another model has ended it."""
        lost = (name for name in ALTERATIONS if name not in given and not getattr(after, name))
        if any(getattr(before, name) for name in lost):
            done = (name for name in ALTERATIONS if getattr(before, name))
            names = ("model", *MODEL_DETAILS.get(before.model, ()), *done)
            self.altered_model = before.spelled(names)

    def notices(self, takes_target: bool) -> list[Description]:
        told, dismiss = [], button("Dismiss", act(DISMISS))
        if sentences := [*(self.sentences | self.unmet).values()]:
            if (more := len(sentences) - MAX_SENTENCES) > 1:
                names = [name[:40] for name in self.sentences | self.unmet][-more:]
                sentences[-more:] = [
                    f"These settings could not be used as given either: {', '.join(names)}."
                ]
            told.append(notice(" ".join(sentences), dismiss))
        if takes_target and (target := self.dropped_target):
            start = shortened(target, 60)
            text = f"Your target, “{start}”, is not used, as the sentence, task or model changed."
            told.append(notice(text, button("Use it again", choose(target=target)), dismiss))
        if earlier := self.altered_model:
            work = listing([words for name, words in ALTERATIONS.items() if name in earlier])
            text = f"Choosing another model ended your {work}, which belong to the earlier one."
            told.append(notice(text, button("Go back to it", choose(**earlier)), dismiss))
        return told
