"""Start the web server."""

import gc
import os
import socket
import threading
import webbrowser
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope
from streamlit.web import cli as streamlit_cli

from transformer.paths import APP_ROOT, ASSETS
from transformer.ui import allocator
from transformer.ui.addresses import EVERYWHERE, free_port, network_addresses, url_of
from transformer.ui.bundling import SendTogether
from transformer.ui.library import LIBRARY
from transformer.ui.limits import ALONE, CLASSROOM, enforce
from transformer.ui.shelf import SHELF
from transformer.ui.studio import routes as studio
from transformer.ui.visitors import GiveCookie


class _Scripts(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"  # never mix old modules with new ones
        response.headers["Content-Type"] = "text/javascript"  # Windows may say text/plain
        return response


def _styles(request: Request) -> Response:
    sheets = (path.read_bytes() for path in sorted((ASSETS / "css").glob("*.css")))
    return Response(b"".join(sheets), headers={"Cache-Control": "no-cache"}, media_type="text/css")


def middleware() -> list[Middleware]:
    return [Middleware(GiveCookie), Middleware(SendTogether)]


def routes() -> list[BaseRoute]:
    return [
        Mount("/glassformer-js", _Scripts(directory=ASSETS / "js")),
        Route("/glassformer.css", _styles),
        *studio.routes(),
    ]


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    allocator.share_one_pool()
    gc.freeze()  # what is imported stays, so collections need not go through it again and again
    LIBRARY.prepare()
    yield


def _invitation(urls: list[str]) -> str:
    if not urls:
        return "This computer is on no network, so nobody else can join. Connect it, and restart."
    others = f" (or {', '.join(urls[1:])})" if urls[1:] else ""
    return f"Students join at {urls[0]}{others}. There is no login: use a network that you trust."


def serve(
    host: str,
    port: int | None,
    model: str | None,
    device: str | None,
    browse: bool,
    classroom: bool = False,
    lessons: Sequence[Path] = (),
) -> None:
    port = free_port(host, port)
    enforce(CLASSROOM if classroom else ALONE)
    LIBRARY.configure(model, device)
    for path in lessons:
        SHELF.add_path(path)
    reachable = "127.0.0.1" if host in EVERYWHERE else host
    url = url_of(reachable, port)
    joining = [
        url_of(each, port) for each in (network_addresses() if host in EVERYWHERE else [host])
    ]
    if classroom and joining:
        os.environ.setdefault("GLASSFORMER_JOIN_URL", joining[0])  # for links and QR codes

    def announce() -> None:
        while True:
            try:
                socket.create_connection((reachable, port)).close()
                break
            except OSError:
                threading.Event().wait(0.1)
        print(f"Glassformer is running at {url} (Ctrl+C stops it)", flush=True)
        if classroom:
            print(_invitation(joining), flush=True)
        if browse:
            webbrowser.open(url)

    threading.Thread(target=announce, daemon=True).start()
    options = {
        "server.address": host,
        "server.port": port,
        "server.headless": "true",
        "logger.level": "warning",
        "logger.hideWelcomeMessage": "true",  # writing it looks up this computer's public address
    }
    if classroom:
        options |= {"client.showErrorDetails": "none", "server.maxMessageSize": 32}
    flags = [f"--{name}={value}" for name, value in options.items()]
    streamlit_cli.main(["run", str(APP_ROOT / "app.py"), *flags], standalone_mode=False)
