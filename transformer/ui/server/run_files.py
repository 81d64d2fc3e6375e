"""Uploads and downloads. They are plain HTTP, as files are too large for the event bus."""

from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from transformer.errors import InputError
from transformer.text.files import too_large
from transformer.training import archive
from transformer.training.material import Material
from transformer.ui.server.visitors import visitor_in
from transformer.ui.training import DOWNLOAD, UPLOAD
from transformer.ui.training.workspace import (
    ONE_PREPARATION,
    Workspace,
    uploaded_characters,
    workspace_of,
)
from transformer.ui.work.limits import limits
from transformer.ui.work.scheduler import SCHEDULER

FULL_UPLOADS_IN_ALL = 40


def _take(workspace: Workspace, kind: str, raw: bytes, name: str) -> dict[str, str]:
    """Keep the file, and return the choices that show it."""
    workspace.problem = ""
    if kind == "model":
        return {"run": workspace.add_upload(raw, name).name, "view": "watch", "snapshot": "-1"}
    if uploaded_characters() > FULL_UPLOADS_IN_ALL * limits().text_upload_bytes:
        raise InputError("This computer can hold no more uploaded texts. Use a built-in one.")
    workspace.uploads[kind] = Material.from_bytes(raw, name, kind)
    return {"data": "own"}


def _take_in_turn(visitor: str, kind: str, raw: bytes, name: str) -> dict[str, str]:
    with SCHEDULER.answering(in_background=True):
        with SCHEDULER.take():
            pass  # whoever is typing has been served, and reading a file needs no model
        with ONE_PREPARATION:
            return _take(workspace_of(visitor), kind, raw, name)


async def _upload(request: Request) -> Response:
    kind, name = request.path_params["kind"], request.query_params.get("name", "The file")[:80]
    most = limits().model_upload_bytes if kind == "model" else limits().text_upload_bytes
    try:
        # Another site's page cannot add a header of its own, so it cannot upload here.
        if kind not in ("model", "text", "translation") or "x-glassformer" not in request.headers:
            raise InputError("Upload files from the Train page.")
        if (visitor := visitor_in(request.cookies)) is None:
            raise InputError("Uploading needs cookies. Allow them for this site, and reload.")
        raw = bytearray()
        async for chunk in request.stream():
            raw += chunk
            if len(raw) > most:
                raise too_large(name, most)
        return JSONResponse(await run_in_threadpool(_take_in_turn, visitor, kind, bytes(raw), name))
    except (InputError, ClientDisconnect) as error:
        return PlainTextResponse(str(error), 400)


def _download(request: Request) -> Response:
    visitor, name = visitor_in(request.cookies), request.path_params["name"]
    if visitor is None or not (experiment := workspace_of(visitor).experiments.get(name)):
        return PlainTextResponse("This browser has no run of that name.", 404)
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}.zip",
        "Cache-Control": "no-store",
    }
    return Response(archive.pack(experiment.files()), 200, headers, "application/zip")


def routes() -> list[Route]:
    return [
        Route(f"/{UPLOAD}/{{kind}}", _upload, methods=["POST"]),
        Route(f"/{DOWNLOAD}/{{name}}", _download),
    ]
