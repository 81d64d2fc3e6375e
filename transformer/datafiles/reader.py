"""What the readers of pairs and of conversations share: the header, columns and odd rows."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence

from transformer.datafiles.columns import guess_header, header_candidates, sentence_scores
from transformer.datafiles.delimited import read_delimited
from transformer.datafiles.json_tables import read_json_table
from transformer.datafiles.tables import Row, Table
from transformer.errors import InputError, did_you_mean

MAX_LINES_NAMED = 8

# The columns of the input and of the answer, and for preferences that of the rejected answer too.
# Each is a name, a number from 1, or "" to guess it.
Columns = tuple[str, ...]


class UnclearColumns(InputError):
    """The caller adds how to choose columns, which differs between the app and the command."""


def read_table(text: str, name: str) -> Table:
    return read_json_table(text, name) or read_delimited(text, name)


def _answers_to(column_name: str, asked: str) -> bool:
    # So "en" matches the nested name "translation.en".
    return f".{column_name}".lower().endswith(f".{asked}".lower())


def _places(unit: str, numbers: Sequence[int]) -> str:
    listed = ", ".join(map(str, numbers[:MAX_LINES_NAMED]))
    if len(numbers) > MAX_LINES_NAMED:
        listed += f" and {len(numbers) - MAX_LINES_NAMED:,} more"
    return f"{unit}s {listed}" if len(numbers) > 1 else f"{unit} {listed}"


class TableReader(ABC):
    """The header is found at once. The columns may be unclear, so they are found when needed."""

    def __init__(
        self, table: Table, name: str, asked: Columns = ("", ""), has_header: bool | None = None
    ) -> None:
        self.table, self.name, self.asked = table, name, asked
        self.scores = sentence_scores(table)
        self.header = None
        if has_header is not False and table.may_have_header and table.rows:
            self.header = self.find_header(is_required=bool(has_header))
        named = self.header or Row(0, list(table.keys))
        # A column that has no name gets an empty one.
        self.names = [" ".join(named.cell(column).split()) for column in range(table.width)]

    @property
    @abstractmethod
    def rows(self) -> list[Row]:
        """Every row but the header, each marked with what is odd about it."""

    def find_header(self, is_required: bool) -> Row | None:
        table = self.table
        candidates = [table.rows[at] for at in header_candidates(table, self.scores)]
        if by_name := [each for each in self.asked if each and not each.isdecimal()]:
            for row in [*candidates, table.rows[0]]:
                if all(any(_answers_to(cell, each) for cell in row.cells) for each in by_name):
                    return row
        if (at := guess_header(table, self.scores)) is not None:
            return table.rows[at]
        return [*candidates, table.rows[0]][0] if is_required else None

    def find_column(self, asked: str) -> int:
        names, width = self.names, self.table.width
        if asked.isdecimal() and len(asked) < 9 and 1 <= int(asked) <= width:
            return int(asked) - 1
        found = [at for at, name in enumerate(names) if name == asked]
        found = found or [at for at, name in enumerate(names) if _answers_to(name, asked)]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"{self.name} has {len(found)} columns “{asked[:40]}”. {self.listing}")
        hint = did_you_mean(asked, names[:20])
        raise InputError(f"{self.name} has no column “{asked[:40]}”. {self.listing}{hint}")

    @property
    def listing(self) -> str:
        listed = (f"{at} {name[:40]}".strip() for at, name in enumerate(self.names[:20], 1))
        return f"Its columns are {', '.join(listed)}."

    @property
    def layout(self) -> str:
        if not self.table.may_have_header:
            return self.table.layout
        return f"{self.table.layout}, {'under a' if self.header else 'with no'} header"

    def marked_rows(self, mark: Callable[[Row], Row]) -> list[Row]:
        """The rows below the header, with `mark` applied to each one that is usable so far."""
        header = self.header

        def marked(row: Row) -> Row:
            if header and row.line < header.line:
                return row.left_out("above the header")
            if header and row.cells == header.cells:
                return row.left_out("the header again")
            row = mark(row) if row.is_usable else row
            if not row.is_usable and self.table.may_have_header and row.has_several_lines:
                return row.left_out(f"{row.oddity}, in a row of several lines")
            return row

        return [marked(row) for row in self.table.rows if row is not header]

    @property
    def oddities(self) -> list[str]:
        """A sentence for each kind of odd row, with the rows that were left out first."""
        lines = defaultdict[tuple[bool, str], list[int]](list)
        for row in self.rows:
            if row.oddity:
                lines[row.is_usable, row.oddity].append(row.line)
        sentences = [
            f"{'Kept' if is_usable else 'Left out'}, {_places(self.table.unit, at)}: {oddity}."
            for (is_usable, oddity), at in sorted(lines.items())
        ]
        return [*sentences, *self.table.notes]
