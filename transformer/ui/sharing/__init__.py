"""Answers to what the Share dialog asks. See assets/js/share/ask.js for the other end."""

from transformer.errors import InputError
from transformer.scene.scene import Scene
from transformer.ui.session import Session
from transformer.ui.sharing import attention, code, link
from transformer.views.attention.choices import AttentionChoices
from transformer.views.components import Description

MAX_AT_ONCE = 4


def answers(session: Session, scene: Scene | None) -> list[Description]:
    """The questions stay in the session, so that none is lost if this run is interrupted."""
    asked = [value for name, value in session.actions if name == "ask" and isinstance(value, dict)]
    busy = {"problem": "Too much was asked for at once. Try again."}
    return [
        (_answer(question, session, scene) if at < MAX_AT_ONCE else busy)
        | {"id": question.get("id")}
        for at, question in enumerate(asked)
    ]


def _answer(question: Description, session: Session, scene: Scene | None) -> Description:
    about = question.get("about")
    try:
        if about == "link":
            address, path = str(question.get("link")), session.page.path
            has_private = bool(session.own.private() - session.unshown_choices())
            return link.answer(address, session.choices, path, scene, has_private)
        if scene is None:
            raise InputError("This picture does not come from a trace of a text.")
        if about == "code":
            return {"code": code.for_tensors(scene, question.get("tensors"))}
        own = session.own
        return attention.patterns(scene, own if isinstance(own, AttentionChoices) else None)
    except InputError as error:
        return {"problem": str(error)}
