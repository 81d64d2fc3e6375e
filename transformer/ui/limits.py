"""How much one visitor, and all of them together, may ask for. See docs/teachers.md."""

from typing import NamedTuple


class Allowance(NamedTuple):
    each: int
    total: int


class Limits(NamedTuple):
    training: Allowance = Allowance(4, 8)  # runs that are going or paused
    sweep: Allowance = Allowance(2, 16)


LIMITS = Limits()


def limits() -> Limits:
    return LIMITS
