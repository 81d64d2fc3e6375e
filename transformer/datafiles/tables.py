"""A table of text, whichever kind of file it came from."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from transformer.errors import InputError


class Margin(NamedTuple):
    """The spaces and line breaks that stood around a cell's text in the file."""

    before: str
    after: str

    @staticmethod
    def of(cell: str) -> "Margin":
        text = cell.lstrip()
        return Margin(cell[: len(cell) - len(text)], text[len(text.rstrip()) :])


class Row(NamedTuple):
    line: int
    cells: list[str]
    oddity: str = ""
    is_usable: bool = True
    margins: tuple[Margin, ...] = ()  # of each cell, or empty if no cell had any

    def trimmed(self) -> "Row":
        is_bare = all(cell == cell.strip() for cell in self.cells)
        margins = () if is_bare else tuple(map(Margin.of, self.cells))
        return self._replace(cells=[trim(cell) for cell in self.cells], margins=margins)

    def margin(self, column: int) -> Margin:
        return self.margins[column] if column < len(self.margins) else Margin("", "")

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def has_several_lines(self) -> bool:
        return any("\n" in cell for cell in self.cells)

    def left_out(self, why: str) -> "Row":
        return self._replace(oddity=why, is_usable=False)


class Table(NamedTuple):
    rows: list[Row]
    width: int
    layout: str  # such as "split at commas"
    keys: Sequence[str] = ()  # JSON names its own columns
    may_have_header: bool = True
    unit: str = "line"  # what `Row.line` counts
    notes: Sequence[str] = ()  # sentences about the parts of the file that are not in the table


def trim(cell: str) -> str:
    """Remove blank lines and a lone space around a cell, but keep line breaks and indentation."""
    cell = cell.rstrip()
    if "\r" in cell:
        cell = re.sub(r"\r+\n?", "\n", cell)
    text = cell.lstrip()
    indentation = cell[: len(cell) - len(text)].rpartition("\n")[2]
    if len(indentation) > 1 or indentation == "\t":
        text = indentation + text
    return unicodedata.normalize("NFC", text)


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows if sum(map(bool, row.cells)) > 1)
    return widths.most_common(1)[0][0] if widths else 1


def side_by_side(source: str, target: str, source_name: str, target_name: str) -> Table:
    """Each line of one text beside the same line of the other."""
    left, right = (text.rstrip().split("\n") for text in (source, target))
    # Blank lines at a file's end count here, because a last line may have no translation.
    if max(len(left), len(right)) > min(
        text.removesuffix("\n").count("\n") + 1 for text in (source, target)
    ):
        raise InputError(
            f"{source_name} has {len(left):,} lines and {target_name} has {len(right):,}. In "
            "parallel files, each line translates the same line of the other."
        )
    lines = enumerate(zip(source.split("\n"), target.split("\n"), strict=False), 1)
    rows = (Row(at, [trim(line) for line in pair]) for at, pair in lines)
    return Table([row for row in rows if any(row.cells)], 2, "line by line")
