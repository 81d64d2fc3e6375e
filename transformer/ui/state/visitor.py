"""A visitor is a random cookie: it survives a reload, and never enters a shared link."""

import re
import secrets
from collections.abc import Mapping

import streamlit as st

from transformer.ui.state.session import OFFLINE

COOKIE = "glassformer_visitor"
VISITOR = "[0-9a-f]{32}"
IN_ADDRESS = "glassformer-visitor"


def visitor_in(cookies: Mapping[str, str]) -> str | None:
    cookie = cookies.get(COOKIE)
    return cookie if isinstance(cookie, str) and re.fullmatch(VISITOR, cookie) else None


def current_visitor() -> str:
    """With no cookie, as in many an iframe, a visitor lasts until the page is reloaded."""
    if "visitor" not in st.session_state:
        st.session_state["visitor"] = visitor_in(st.context.cookies) or secrets.token_hex(16)
    return str(st.session_state["visitor"])


def own_address(route: str) -> str:
    """For an upload or a download. It names the visitor where no cookie will."""
    if OFFLINE.get():  # a saved file must not hold the name of the visitor who made it
        return route
    visitor = current_visitor()
    return route if visitor_in(st.context.cookies) == visitor else f"{IN_ADDRESS}/{visitor}/{route}"
