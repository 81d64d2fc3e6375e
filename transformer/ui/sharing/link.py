"""The link to a view, its QR code, and what a link cannot carry."""

from transformer.analysis import default_position
from transformer.scene.choices import Choices
from transformer.scene.models import TRAINED
from transformer.scene.scene import Scene
from transformer.ui.lessons.store import OWN
from transformer.ui.server import joining
from transformer.ui.session import Session
from transformer.views.components import Description

MAX_QR_BYTES = 2953  # in the largest code that there is
EASY_TO_SCAN = 600


class WaysToJoin:
    """This computer's addresses. They are found once a session, because finding them is slow."""

    def __init__(self) -> None:
        places = joining.join_addresses()
        self.join_at = places[0].url if places else ""  # empty if no other computer can join
        self.join_choices = [place._asdict() for place in places]


def ways_to_join(session: Session) -> Description:
    """Only a browser on this computer needs them: any other already has an address that works."""
    if not session.is_on_this_computer:
        return {"join_at": joining.given_url(), "join_choices": []}
    return vars(session.state(WaysToJoin))


def qr_rows(link: str) -> list[str]:
    import segno  # only now, as most visits never need it

    return ["".join(map(str, row)) for row in segno.make_qr(link, error="L").matrix]


def answer(
    link: str, choices: Choices, path: str, scene: Scene | None, has_private: bool = False
) -> Description:
    if (
        scene
        and not scene.has_chosen_token
        and scene.token != default_position(scene.trace, scene.stack)
    ):
        link += f"&token={scene.token}"  # otherwise a fresh visit might suggest another token
    notes, size = [], len(link.encode(errors="replace"))
    if choices.model == TRAINED or path == "train":
        notes.append(
            "A model that you trained is yours alone: this link shows it only in your browser."
        )
    if scene and scene.image and scene.image.is_own:
        notes.append(
            "A link cannot carry your picture: this one shows it only in your browser. To share "
            "a view by its link, choose one of the photographs."
        )
    if has_private:
        notes.append("Your notes are yours alone: this link shows them only in your browser.")
    if choices.lesson.startswith(OWN):
        notes.append("This lesson is yours alone: the link plays it only in your browser.")
    if size > MAX_QR_BYTES:
        notes.append(
            f"A QR code holds {MAX_QR_BYTES:,} characters and this link has {size:,}. Copy the "
            "link, or shorten the text."
        )
    elif size > EASY_TO_SCAN:
        notes.append("A long text makes a dense code. Enlarge it, or scan it from close by.")
    return {"link": link, "qr": qr_rows(link) if size <= MAX_QR_BYTES else None, "notes": notes}
