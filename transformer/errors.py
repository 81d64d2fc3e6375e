"""The one error that bad input raises, and the checks that many modules share."""

import difflib
from collections.abc import Iterable
from numbers import Integral


class InputError(ValueError):
    """Something the caller can put right. The message says how."""


def require_whole_number(name: str, value: object, least: int, most: int | None = None) -> None:
    whole = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
    if whole is not None and least <= whole and (most is None or whole <= most):
        return
    allowed = f"of {least} or more" if most is None else f"from {least} to {most:,}"
    raise InputError(f"{name} must be a whole number {allowed}, not {value!r}.")


def did_you_mean(wrong: object, choices: Iterable[str]) -> str:
    """A sentence to end a message with, or nothing when no choice is close."""
    close = difflib.get_close_matches(str(wrong)[:200], list(choices), n=1)
    return f" Did you mean {close[0]!r}?" if close else ""
