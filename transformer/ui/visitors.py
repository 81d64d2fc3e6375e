"""A visitor is a random cookie: it survives a reload, and never enters a link."""

import re
import secrets
from collections.abc import Mapping

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "glassformer_visitor"
YEAR_SECONDS = 365 * 24 * 3600


def visitor_in(cookies: Mapping[str, str]) -> str | None:
    cookie = cookies.get(COOKIE)
    return cookie if isinstance(cookie, str) and re.fullmatch(r"[0-9a-f]{32}", cookie) else None


def current_visitor() -> str:
    """With cookies turned off, a visitor lasts until the page is reloaded."""
    known = visitor_in(st.context.cookies)
    return known or st.session_state.setdefault("visitor", secrets.token_hex(16))


class GiveCookie:
    """Middleware: a page that is asked for without the cookie comes back with one."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or visitor_in(HTTPConnection(scope).cookies):
            return await self.app(scope, receive, send)

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    terms = f"Path=/; Max-Age={YEAR_SECONDS}; HttpOnly; SameSite=Lax"
                    headers.append("set-cookie", f"{COOKIE}={secrets.token_hex(16)}; {terms}")
            await send(message)

        await self.app(scope, receive, send_with_cookie)
