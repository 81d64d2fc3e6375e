"""The arithmetic in a lesson: cells, measures and names, joined by + - * /. It is never code."""

import json
import math
import operator
import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from transformer.analysis import Cell
from transformer.errors import InputError, did_you_mean
from transformer.lessons.measures import MEASURES, Value, arguments_of

MAX_PIECES = 60
PIECE = re.compile(
    r"""\s*(?:
      (?P<text>"(?:[^"\\]|\\.)*"|“[^”]*”)
    | (?P<cell>(?:[a-z][\w.]*|[a-z]\w*\([\w.,()*+-]*\))\[[^\]]*\])
    | (?P<number>\d+(?:\.\d+)?(?:e-?\d+)?)
    | (?P<name>[a-z]\w*)
    | (?P<sign><=|>=|!=|[-+*/(),<>=])
    )""",
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)
ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / b if b else math.nan,
}
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Constant(NamedTuple):
    value: Value


class Name(NamedTuple):
    name: str


class Measure(NamedTuple):
    name: str
    arguments: tuple[Value, ...]


class Operation(NamedTuple):
    sign: str
    left: "Expression"
    right: "Expression"


Expression = Constant | Name | Measure | Operation | Cell


class Claim(NamedTuple):
    left: Expression
    sign: str
    right: Expression


def unquote(text: str) -> str:
    if text.startswith("“"):  # as a word processor writes it
        text = f'"{text[1:-1]}"'
    try:
        return str(json.loads(text, strict=False))
    except ValueError:
        raise InputError(
            r"Inside quotes, write \n for a new line, \" for \" and \\ for \."
        ) from None


def calculate(sign: str, left: Value, right: Value) -> float:
    if isinstance(left, str) or isinstance(right, str):
        raise InputError(f"{sign} needs two numbers, and one of these is text.")
    result = ARITHMETIC[sign](left, right)
    return (
        result if abs(result) < 1e15 else float(result)
    )  # or Python's integers would grow without end


def holds(left: Value, sign: str, right: Value) -> bool:
    if isinstance(left, str) or isinstance(right, str):
        if sign in ORDERS or type(left) is not type(right):
            raise InputError("Text can only be compared with text, by = or !=.")
        return (left == right) == (sign == "=")
    if sign in ORDERS:
        return bool(ORDERS[sign](left, right))
    # Equality allows for float32's rounding, which differs from one computer to the next.
    is_equal = math.isclose(left, right, rel_tol=1e-5, abs_tol=1e-5)
    return is_equal == (sign == "=") and not math.isnan(left + right)


class Parser:
    def __init__(self, text: str, names: Collection[str]) -> None:
        self.names, self.pieces = names, list[tuple[str, str]]()
        at, text = 0, text.strip().replace("−", "-")
        while at < len(text):
            if not (match := PIECE.match(text, at)):
                raise InputError(f"“{text[at:].strip()[:30]}” is not a number, a cell or a name.")
            kind, at = str(match.lastgroup), match.end()
            self.pieces.append((kind, match[kind]))
        if len(self.pieces) > MAX_PIECES:
            raise InputError("This is too long. Give parts of it names with “let”.")

    def skip(self, *signs: str) -> str:
        """If the next piece is one of these signs, consume it and return it."""
        is_next = self.pieces and self.pieces[0][1] in signs
        return self.pieces.pop(0)[1] if is_next else ""

    def close(self) -> None:
        if not self.skip(")"):
            raise InputError("A bracket is not closed.")

    def end(self) -> None:
        if self.pieces:
            text = self.pieces[0][1]
            hint = " Write decimals with a point, and no commas in numbers." * (text == ",")
            raise InputError(f"“{text}” is out of place.{hint}")

    def sum(self) -> Expression:
        left = self.product()
        while sign := self.skip("+", "-"):
            left = Operation(sign, left, self.product())
        return left

    def product(self) -> Expression:
        left = self.operand()
        while sign := self.skip("*", "/"):
            left = Operation(sign, left, self.operand())
        return left

    def operand(self) -> Expression:
        if self.skip("-"):
            return Operation("-", Constant(0), self.operand())
        if self.skip("("):
            inside = self.sum()
            self.close()
            return inside
        if not self.pieces or self.pieces[0][0] == "sign":
            raise InputError("A number, a cell or a name is missing.")
        kind, text = self.pieces.pop(0)
        if kind == "text":
            return Constant(unquote(text))
        if kind == "number":
            return Constant(int(text) if text.isdigit() and len(text) < 10 else float(text))
        if kind == "cell":
            return Cell.parse(text.replace(" ", ""))
        name, has_arguments = text.lower(), self.pieces[:1] == [("sign", "(")]
        return Name(name) if name in self.names and not has_arguments else self.measure(name)

    def measure(self, name: str) -> Measure:
        if name not in MEASURES:
            hint = did_you_mean(name, [*MEASURES, *self.names])
            raise InputError(f"“{name}” is not a measure, nor named by an earlier “let”.{hint}")
        given = []
        if self.skip("(") and not self.skip(")"):
            given.append(self.operand())
            while self.skip(","):
                given.append(self.operand())
            self.close()
        values = tuple(each.value if isinstance(each, Constant) else math.nan for each in given)
        wanted = arguments_of(name)
        if [*map(type, values)] != [*wanted.values()]:
            shown = ", ".join(f'"{word}"' if kind is str else word for word, kind in wanted.items())
            usage = f"{name}({shown})" if wanted else name
            raise InputError(f"Write this measure as {usage}. Places are whole numbers from 0.")
        return Measure(name, values)


def parse_expression(text: str, names: Collection[str]) -> Expression:
    parser = Parser(text, names)
    expression = parser.sum()
    parser.end()
    return expression


def parse_claim(text: str, names: Collection[str]) -> Claim:
    parser = Parser(text, names)
    left = parser.sum()
    if not (sign := parser.skip("=", "!=", *ORDERS)):
        raise InputError("A claim compares two things with <, <=, =, !=, >= or >.")
    claim = Claim(left, sign, parser.sum())
    parser.end()
    return claim
