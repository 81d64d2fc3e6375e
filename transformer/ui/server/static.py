"""The views' scripts and styles."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from transformer.paths import ASSETS


class _Scripts(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"  # never mix old modules with new ones
        response.headers["Content-Type"] = "text/javascript"  # Windows may say text/plain
        return response


def styles() -> bytes:
    return b"".join(path.read_bytes() for path in sorted((ASSETS / "css").glob("*.css")))


def _styles(request: Request) -> Response:
    return Response(styles(), headers={"Cache-Control": "no-cache"}, media_type="text/css")


def routes() -> list[BaseRoute]:
    return [
        Mount("/glassformer-js", _Scripts(directory=ASSETS / "js")),
        Route("/glassformer.css", _styles),
    ]
