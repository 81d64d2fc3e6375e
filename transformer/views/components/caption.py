"""The words with which a tab opens. assets/js/views/caption.js draws them."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Caption:
    """Every field is whole sentences, for a reader who knows none of our terms yet."""

    finding: str  # what the picture shows about this very text, or that nothing stands out
    reading: str  # how to read the picture
    to_try: str  # one thing to do next
    guide: Sequence[str]  # the paragraphs that "How to read this" opens
    example: str  # a small worked example, which stands beside them
