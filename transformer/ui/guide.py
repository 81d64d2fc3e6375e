"""The lesson that is being played, on top of whichever page its step uses."""

from transformer.ui.navigation import Page
from transformer.ui.screen import Screen
from transformer.ui.session import Session


def follow(session: Session) -> None:
    """Before the page is chosen: set up the step that the visitor has moved to."""


def show(session: Session, page: Page, screen: Screen | None) -> None:
    """After the page is drawn: the step's words."""
