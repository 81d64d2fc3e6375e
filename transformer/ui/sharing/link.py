"""The link to a view, its QR code, and what a link cannot carry."""

from transformer.ui.server import joining
from transformer.ui.server.access import page_is_on_this_computer
from transformer.ui.bridge import Description
from transformer.views.choices import Choices
from transformer.views.models import TRAINED
from transformer.views.scene import Screen
from transformer.ui.state.session import Session

MOST_QR_BYTES = 2953  # in the largest code that there is
EASY_TO_SCAN = 600


def join_address() -> str:
    """Where other computers reach this server; empty if they cannot."""
    return next((place.url for place in joining.join_addresses()), "")


def ways_to_join(session: Session) -> Description:
    """Only a browser on this computer needs them. A student's has an address that works."""
    if not page_is_on_this_computer():
        return {"join_at": joining.given_url(), "join_choices": []}
    if "ways_to_join" not in session.kept:  # asking the system is too slow for every key press
        choices = [place._asdict() for place in joining.join_addresses()]
        session.kept["ways_to_join"] = {"join_at": join_address(), "join_choices": choices}
    return dict(session.kept["ways_to_join"])


def qr_rows(link: str) -> list[str]:
    import segno  # only now, as most visits never need it

    return ["".join(map(str, row)) for row in segno.make_qr(link, error="L").matrix]


def answer(link: str, choices: Choices, path: str, screen: Screen | None) -> Description:
    if screen and screen.focus is not None and choices.token < 0:
        link += f"&token={screen.token}"  # a fresh visit might find another the most telling
    notes, size = [], len(link.encode(errors="replace"))
    if choices.model == TRAINED or path == "train":
        notes.append(
            "A model that you trained is yours alone: this link shows it only in your browser."
        )
    if size > MOST_QR_BYTES:
        notes.append(
            f"A QR code holds {MOST_QR_BYTES:,} characters and this link has {size:,}. Copy the "
            "link, or shorten the text."
        )
    elif size > EASY_TO_SCAN:
        notes.append("A long text makes a fine code. Enlarge it, or scan it from close by.")
    return {"link": link, "qr": qr_rows(link) if size <= MOST_QR_BYTES else None, "notes": notes}
