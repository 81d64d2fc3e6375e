"""Start the web server."""

import errno
import socket
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import Scope
from streamlit.web import cli as streamlit_cli

from transformer.errors import InputError, require_whole_number
from transformer.paths import APP_ROOT, ASSETS
from transformer.ui.library import LIBRARY
from transformer.ui.visitors import GiveCookie

USUAL_PORTS = range(8501, 8601)


class _Scripts(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"  # never mix old modules with new ones
        response.headers["Content-Type"] = "text/javascript"  # Windows may say text/plain
        return response


def middleware() -> list[Middleware]:
    return [Middleware(GiveCookie)]


def routes() -> list[Mount]:
    return [Mount("/glassformer-js", _Scripts(directory=ASSETS / "js"))]


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    LIBRARY.prepare()
    yield


def free_port(host: str, port: int | None) -> int:
    if port is not None:
        require_whole_number("The port", port, 1, 65535)
    for candidate in USUAL_PORTS if port is None else [port]:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            socket.create_server((host, candidate), family=family).close()
            return candidate
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(
                    f"Cannot listen on {host}:{candidate}: {error.strerror}."
                ) from None
    raise InputError(f"Port {candidate} is in use. Choose another with --port.")


def serve(host: str, port: int | None, model: str | None, device: str | None, browse: bool) -> None:
    port = free_port(host, port)
    LIBRARY.configure(model, device)
    reachable = "127.0.0.1" if host in ("0.0.0.0", "::") else host
    url = f"http://{f'[{reachable}]' if ':' in reachable else reachable}:{port}"

    def announce() -> None:
        while True:
            try:
                socket.create_connection((reachable, port)).close()
                break
            except OSError:
                threading.Event().wait(0.1)
        print(f"Glassformer is running at {url} (Ctrl+C stops it)", flush=True)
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
    flags = [f"--{name}={value}" for name, value in options.items()]
    streamlit_cli.main(["run", str(APP_ROOT / "app.py"), *flags], standalone_mode=False)
