"""A heading for a tab whose caption needs numbers that the model may be unable to give."""

from collections.abc import Callable

from transformer.errors import InputError
from transformer.views.components import CannotShow, Caption, Description, heading


def heading_or(purpose: str, caption: Callable[[], Caption], *controls: Description) -> Description:
    """If there is no caption to be had, the tab opens with a sentence on its `purpose`.

    Its pictures then meet the same obstacle, and a message in their place names it.
    """
    try:
        return heading(caption(), *controls)
    except (CannotShow, InputError):
        return heading(purpose, *controls)
