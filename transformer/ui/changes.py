"""Send the browser only the views and arrays that it does not have. See assets/js/screen.js."""

import hashlib
from collections.abc import Collection, Mapping

from transformer.views.components import Description
from transformer.views.components.layout import HOLDERS
from transformer.views.components.packing import Packer

MAX_LIST_LENGTH = 32  # a longer range is sent as its start and its length
MAX_INLINE_TEXT = 10_000  # characters


class LongText:
    """A text that is a part by itself, so that it is not sent again with all that is around it."""

    def __init__(self, text: str) -> None:
        self.raw = text.encode()


def with_long_texts_apart(values: Mapping[str, str]) -> dict[str, str | LongText]:
    return {
        name: LongText(text) if len(text) > MAX_INLINE_TEXT else text
        for name, text in values.items()
    }


class Parts(Packer):
    """Stores each view and each array under a hash of its content."""

    def __init__(self) -> None:
        super().__init__()
        self.by_name: dict[str, str | bytes] = {}

    def _name(self, content: str | bytes, raw: bytes) -> str:
        self.by_name[name := hashlib.sha1(raw).hexdigest()[:16]] = content
        return name

    def reference(self, kind: str, raw: bytes) -> dict[str, object]:
        return {"$part": self._name(raw, raw), "kind": kind}

    def _encode(self, value: object) -> object:
        if isinstance(value, range) and value.step == 1 and len(value) > MAX_LIST_LENGTH:
            return {"$from": value.start, "length": len(value)}
        if isinstance(value, LongText):
            return self.reference("text", value.raw)
        return super()._encode(value)

    def outline(self, description: Description) -> Description | str:
        """The same layout, with each view replaced by its hash."""
        if description["view"] in HOLDERS:
            return description | {"items": [*map(self.outline, description["items"])]}
        return self._name(text := self.as_json(description), text.encode())

    def missing_from(self, held: Collection[str]) -> dict[str, str | bytes | None]:
        """Every part by its hash, with None in place of those that the browser holds already."""
        return {name: None if name in held else part for name, part in self.by_name.items()}
