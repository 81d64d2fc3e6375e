"""A user's file, kept as it came, so that it can be read again in another way."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from transformer.datafiles.conversations import ConversationTable
from transformer.datafiles.files import UnsureEncoding, decode_plain_text
from transformer.datafiles.pairs import PairTable
from transformer.datafiles.preferences import PreferenceTable
from transformer.datafiles.reader import Columns, UnclearColumns, read_table
from transformer.datafiles.tables import Table, side_by_side
from transformer.datafiles.workbooks import is_workbook, read_workbook
from transformer.errors import InputError
from transformer.training.material import Material
from transformer.training.plan import PAIR_TASKS

MAX_LETTERS_SHOWN = 12


class File(NamedTuple):
    name: str
    raw: bytes


class ReadOptions(NamedTuple):
    """What is left empty is guessed."""

    encodings: tuple[str, str] = ("", "")  # of the file, and of the target file
    columns: Columns = ("", "")
    has_header: bool | None = None


@dataclass
class Reading:
    """What was read from a file: either the material, or an error and all found before it."""

    options: ReadOptions
    encodings: list[str] = field(default_factory=list)
    account: list[str] = field(default_factory=list)  # for the preview and the command alike
    text: str = ""
    reader: PairTable | ConversationTable | PreferenceTable | None = None
    material: Material | None = None
    error: InputError | None = None

    @property
    def problem(self) -> str:
        return str(self.error or "")

    @property
    def option_needed(self) -> str:
        """The option that the user must set for the reading to go on. Empty if none would help."""
        if isinstance(self.error, UnsureEncoding):
            return "target_encoding" if self.encodings else "encoding"
        return "columns" if isinstance(self.error, UnclearColumns) else ""


def _about_encoding(text: str, encoding: str, name: str) -> str:
    """Name the encoding, with some of the characters beyond ASCII, where a wrong guess shows."""
    sample = "" if text.isascii() else text[:: len(text) // 1_000_000 + 1]
    unusual = [each for each, _ in Counter(sample).most_common() if each > "\xa0"]
    letters = " ".join(unusual[:MAX_LETTERS_SHOWN])
    return f"{name} is read as {encoding}." + (
        f" Check that these characters look right: {letters}" if letters else ""
    )


class Upload:
    def __init__(self, task: str, *files: File) -> None:
        """A second file holds the translations of the first one's lines."""
        self.task, self.files = task, files
        self.name = " + ".join(file.name for file in files)
        self.size = sum(len(file.raw) for file in files)
        self.is_workbook = task in PAIR_TASKS and len(files) == 1 and is_workbook(files[0].raw)
        self.replaced: list[str] = []  # the names of the earlier files whose place it took
        self._newest: Reading | None = None

    def read(self, options: ReadOptions) -> Reading:
        """Read the file. The last result is kept, as the page asks for it on every redraw."""
        before = self._newest
        if before and before.options == options:
            return before
        reading = Reading(options)
        try:
            texts = [] if self.is_workbook else self._decode(reading)
            if self.task in PAIR_TASKS:
                is_same_text = before and before.options.encodings == options.encodings
                known = before.reader if before and is_same_text else None
                table = known.table if known else self._table(texts)
                reading.material = self._examples(reading, table)
            else:
                reading.material = Material.of_own_text(self.name, texts[0])
                reading.account.insert(0, reading.material.summary(self.task))
            reading.material.require_enough(self.task)
        except InputError as error:
            # Without its traceback, which would keep all that was read in memory.
            reading.material, reading.error = None, error.with_traceback(None)
        self._newest = reading
        return reading

    def _decode(self, reading: Reading) -> list[str]:
        texts = []
        for (name, raw), asked in zip(self.files, reading.options.encodings, strict=False):
            text, encoding = decode_plain_text(raw, name, asked)
            reading.encodings.append(encoding)
            reading.account.append(_about_encoding(text, encoding, name))
            texts.append(text)
        reading.text = texts[0]
        return texts

    def _table(self, texts: list[str]) -> Table:
        if self.is_workbook:
            return read_workbook(self.files[0].raw, self.name)
        if len(texts) == 1:
            return read_table(texts[0], self.name)
        return side_by_side(texts[0], texts[1], self.files[0].name, self.files[1].name)

    def _examples(self, reading: Reading, table: Table) -> Material:
        _, columns, has_header = reading.options
        # Two files need no guessing: their order says which is the source, and they seldom have
        # headers.
        if len(self.files) > 1:
            columns, has_header = columns if any(columns) else ("1", "2"), bool(has_header)
        if self.task == "translation":
            pairs = reading.reader = PairTable(table, self.name, columns, has_header)
            reading.account = [pairs.summary, *reading.account, *pairs.oddities]
            return Material.of_pairs(self.name, pairs.pairs, pairs.summary)
        if self.task == "preference":
            sides = reading.reader = PreferenceTable(table, self.name, columns, has_header)
            reading.account = [sides.summary, *sides.explanation, *reading.account, *sides.oddities]
            return Material.of_preferences(self.name, sides.preferences)
        read = reading.reader = ConversationTable(table, self.name, columns, has_header)
        reading.account = [read.summary, *read.explanation, *reading.account, *read.oddities]
        return Material.of_conversations(self.name, read.conversations)
