"""A visitor's own words, cut so that a sentence which quotes them stays short."""

MAX_QUOTED = 24  # characters


def shortened(text: str, limit: int = MAX_QUOTED) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1].rstrip()}…"


def in_quotes(text: str, limit: int = MAX_QUOTED) -> str:
    """For a phrase. `quoted` is for one token, whose spaces it makes visible."""
    return f"“{shortened(text.strip(), limit)}”"
