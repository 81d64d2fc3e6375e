"""A visitor is a random cookie: it survives a reload, and never enters a shared link."""

import re
from collections.abc import Mapping

from transformer.ui.state.session import current

COOKIE = "glassformer_visitor"
VISITOR = "[0-9a-f]{32}"
IN_ADDRESS = "glassformer-visitor"


def visitor_in(cookies: Mapping[str, str]) -> str | None:
    cookie = cookies.get(COOKIE)
    return cookie if isinstance(cookie, str) and re.fullmatch(VISITOR, cookie) else None


def own_address(route: str) -> str:
    """For an upload or a download. It names the visitor where no cookie will."""
    session = current()
    return route if session.has_cookie else f"{IN_ADDRESS}/{session.visitor}/{route}"
