"""The Save buttons. A file takes too long, and is too large, for the event bus."""

import threading
from urllib.parse import parse_qsl, quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from transformer.errors import InputError
from transformer.ui.export import lessons, view
from transformer.ui.lessons import EXPORT, course
from transformer.ui.models.cache import MODELS
from transformer.ui.state import Session, visitor_in
from transformer.ui.work.scheduler import SCHEDULER
from transformer.views.choices import Choices
from transformer.views.pages import BY_PATH

MOST_WAITING = 32  # each holds one of the server's forty threads
MOST_REQUEST_BYTES = 2_000_000

_one_at_a_time, _places = threading.Lock(), threading.Semaphore(MOST_WAITING)


def _make(kind: str, choices: Choices, visitor: str) -> tuple[str, str]:
    if kind == "lessons":
        if not (chosen := course.lessons_in(visitor, choices.course)):
            raise InputError("That lesson is no longer here.")
        return lessons.as_file([*chosen.values()]), ""
    if kind != "attention" or not MODELS.is_ready(choices.model):
        raise InputError("This page cannot be saved. Reload it, and try again.")
    return view.as_file(Session(choices, visitor), BY_PATH[kind])


def _make_in_turn(kind: str, choices: Choices, visitor: str) -> tuple[str, str]:
    if not _places.acquire(blocking=False):
        raise InputError("Many files are being made just now. Try again in a minute.")
    try:
        with _one_at_a_time, SCHEDULER.answering(in_background=True):
            return _make(kind, choices, visitor)
    finally:
        _places.release()


async def _export(request: Request) -> Response:
    """The body holds the parameters of a link."""
    try:
        if not 0 < int(request.headers.get("content-length", 0)) < MOST_REQUEST_BYTES:
            raise InputError("The text is too long to save.")
        choices = Choices.from_link(dict(parse_qsl((await request.body()).decode(), True)))
        kind, visitor = request.path_params["kind"], visitor_in(request.cookies) or ""
        page, note = await run_in_threadpool(_make_in_turn, kind, choices, visitor)
    except ValueError as error:
        return PlainTextResponse(str(error), 400)
    return Response(page, 200, {"x-note": quote(note)}, "application/octet-stream")


def routes() -> list[Route]:
    return [Route(f"/{EXPORT}/{{kind}}", _export, methods=["POST"])]
