"""A page may draw several traces. `2:NAME` is a name in its third; a bare name is in its first."""

import re


def in_trace(number: int, name: str) -> str:
    return f"{number}:{name}" if number else name


def split_trace(name: str) -> tuple[int, str]:
    match = re.match(r"([1-9]):", name)
    return (int(match[1]), name[2:]) if match else (0, name)
