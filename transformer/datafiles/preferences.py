"""Preferences from a table: a prompt, the answer that was chosen, and the one that was rejected."""

import re
import unicodedata
from itertools import takewhile
from typing import NamedTuple

from transformer.datafiles.columns import MIN_WORD_SCORE
from transformer.datafiles.layouts import (
    MESSAGES,
    QUESTIONS,
    SYSTEMS,
    WEAK_QUESTIONS,
    ColumnNames,
    Layout,
)
from transformer.datafiles.message_tables import MAX_TITLE_ROWS, MessageTable, up_to_last_answer
from transformer.datafiles.messages import Message, UnusableRow, holds_messages
from transformer.datafiles.tables import Row
from transformer.errors import InputError
from transformer.lazy import cached_property
from transformer.text.labels import counted

JOINS_WHAT_FOLLOWS, JOINS_WHAT_PRECEDES = "([{“‘=$/_-", ".,;:!?)]}'’”%"
UNSPACED_SCRIPTS = (
    "CJK",
    "IDEOGRAPHIC",
    "FULLWIDTH",
    "HIRAGANA",
    "KATAKANA",
    "THAI",
    "LAO",
    "KHMER",
)
NO_SHARED_START = "no prompt, and the two answers do not begin alike"
WORD = re.compile(r"\s*\S+")
PARTS = ("prompt", "chosen answer", "rejected answer")


def _spellings(*words: str) -> set[str]:
    """A column may be called `chosen`, `chosen_response` or `response_chosen`."""
    nouns = ("answer", "response", "output", "completion", "reply", "text")
    pairs = [(word, noun) for word in words for noun in nouns]
    return {*words, *(f"{a}_{b}" for a, b in pairs), *(f"{b}_{a}" for a, b in pairs)}


CHOSEN = _spellings("chosen", "preferred", "accepted", "better", "good", "positive")
REJECTED = _spellings("rejected", "non_preferred", "dispreferred", "worse", "bad", "negative")


class Preference(NamedTuple):
    """A plain text is continued as it stands, so its answers begin with any space they need."""

    prompt: str | tuple[Message, ...]  # messages go through the chat form
    chosen: str
    rejected: str

    @property
    def is_chat(self) -> bool:
        return not isinstance(self.prompt, str)


def _would_run_together(prompt: str, answer: str) -> bool:
    """Whether a word would touch the one before it, in a script that puts spaces between them."""
    last, first = prompt[-1], answer[0]
    if any(unicodedata.name(each, "").startswith(UNSPACED_SCRIPTS) for each in (last, first)):
        return False
    return last not in JOINS_WHAT_FOLLOWS and first not in JOINS_WHAT_PRECEDES


def continuing(prompt: str, answer: str, gap: str = "") -> str:
    """The answer as it follows a plain prompt. `gap` is the white space that stood between them."""
    if "\n" in gap or answer[0].isspace():
        return "\n" * gap.count("\n") + answer
    return f" {answer}" if gap or _would_run_together(prompt, answer) else answer


def _with_shared_start(chosen: str, rejected: str) -> Preference:
    """Where each answer has the prompt in it, the prompt is the whole words that they share."""
    side_by_side = zip(WORD.findall(chosen), WORD.findall(rejected), strict=False)
    prompt = "".join(word for word, _ in takewhile(lambda both: both[0] == both[1], side_by_side))
    if not prompt:
        raise UnusableRow(NO_SHARED_START)
    return Preference(prompt, chosen[len(prompt) :], rejected[len(prompt) :])


class Sides(NamedTuple):
    """The columns' indices. With no column of prompts, each answer has the prompt in it."""

    prompt: int | None
    chosen: int
    rejected: int


class PreferenceTable(MessageTable):
    def find_header(self, is_required: bool) -> Row | None:
        for row in self.table.rows[:MAX_TITLE_ROWS]:
            names = ColumnNames(row.cells)
            has_answers = names.named({"chosen", "rejected"}) or (
                names.named(CHOSEN) and names.named(REJECTED) and names.questions
            )
            if has_answers and sum(map(bool, row.cells)) > 1:
                return row
        return super().find_header(is_required)

    def _prompt_columns(self, names: ColumnNames, chosen: int, rejected: int) -> list[int]:
        def others(columns: list[int]) -> list[int]:
            return [column for column in columns if column not in (chosen, rejected)]

        named = others(names.named(QUESTIONS, MESSAGES, WEAK_QUESTIONS[0]))
        if named or chosen in self._message_columns:
            return named
        worded = [column for column, score in enumerate(self.scores) if score >= MIN_WORD_SCORE]
        earlier = names.named(SYSTEMS | {"history"})
        return others(names.questions) or others([each for each in worded if each not in earlier])

    @cached_property
    def sides(self) -> Sides:
        names, width = ColumnNames(self.names), self.table.width
        asked = [self.find_column(each) if each else None for each in (*self.asked, "")[:3]]
        for first, second in ((0, 1), (0, 2), (1, 2)):
            if (column := asked[first]) is not None and column == asked[second]:
                raise InputError(
                    f"Column {column + 1} cannot be both the {PARTS[first]} and the "
                    f"{PARTS[second]}."
                )
        if width < 3 and not (names.named(CHOSEN) and names.named(REJECTED)):
            raise InputError(
                f"{self.name} does not hold preferences. It needs three columns: “prompt”, "
                "“chosen” for the better answer, and “rejected” for the worse one."
            )
        free = [column for column in range(width) if column not in asked]
        if width == 3 and (not any(self.names) or len(free) < 2):  # bare triples are in order
            return Sides(*(free.pop(0) if each is None else each for each in asked))

        def answers(column: int | None, exact: str, others: set[str]) -> int:
            found = [each for each in names.named({exact}, others) if each in free]
            return self._only(found, f"{exact} answers") if column is None else column

        prompt = asked[0]
        chosen = answers(asked[1], "chosen", CHOSEN)
        rejected = answers(asked[2], "rejected", REJECTED)
        if prompt is None and (prompts := self._prompt_columns(names, chosen, rejected)):
            prompt = self._only(prompts, "prompts")
        return Sides(prompt, chosen, rejected)

    @cached_property
    def _layouts(self) -> list[Layout]:
        """How to read a row up to its chosen answer, and up to its rejected one."""
        names, (prompt, *answers) = ColumnNames(self.names), self.sides
        if prompt is None:
            return [names.layout(answer, None)._replace(contexts=()) for answer in answers]
        layout = names.layout(prompt, answers[0])
        contexts = [column for column in layout.contexts if column not in answers]
        return [layout._replace(answer=answer, contexts=contexts) for answer in answers]

    def _is_chat(self, row: Row) -> bool:
        parts = self._layouts[0]
        earlier = (row.cell(each) for each in (parts.system, parts.history) if each is not None)
        lists = (row.cell(each) for each in self._message_columns if each in self.sides)
        return any(cell not in ("", "[]") for cell in earlier) or any(map(holds_messages, lists))

    def _of_messages(self, row: Row) -> Preference:
        better, worse = (up_to_last_answer(self._messages(row, each)) for each in self._layouts)
        if better[:-1] != worse[:-1]:
            raise UnusableRow("the two answers follow different conversations")
        return Preference(tuple(better[:-1]), better[-1].content, worse[-1].content)

    def _of_texts(self, row: Row) -> Preference:
        column, *answers = self.sides
        if column is None:
            return _with_shared_start(*map(row.cell, answers))
        filled = [each for each in (column, *self._layouts[0].contexts) if row.cell(each)]
        if not filled:
            raise UnusableRow("no prompt")
        prompt, after = "\n\n".join(map(row.cell, filled)), row.margin(filled[-1]).after
        if all(row.cell(each).startswith(prompt) for each in answers):  # both repeat the prompt
            return Preference(prompt, *(row.cell(each)[len(prompt) :] for each in answers))
        gaps = [after + row.margin(each).before for each in answers]
        chosen, rejected = map(continuing, (prompt, prompt), map(row.cell, answers), gaps)
        return Preference(prompt, chosen, rejected)

    def _preference(self, row: Row) -> Preference:
        for column, part in zip(self.sides[1:], PARTS[1:], strict=True):
            if column is not None and not row.cell(column):
                raise UnusableRow(f"no {part}")
        found = self._of_messages(row) if self._is_chat(row) else self._of_texts(row)
        if found.chosen == found.rejected:
            raise UnusableRow("the two answers are the same")
        if not (found.chosen and found.rejected):
            raise UnusableRow("an answer that only repeats the prompt")
        return found

    @cached_property
    def _read(self) -> tuple[list[Row], dict[int, Preference]]:
        by_line, _ = {}, self.sides  # unclear columns are reported even if no row is usable

        def mark(row: Row) -> Row:
            try:
                by_line[row.line] = self._preference(row)
            except UnusableRow as fault:
                return row.left_out(str(fault))
            return row

        rows = self.marked_rows(mark)
        # Where most answers do not begin alike, the few that do have no prompt in them either.
        if sum(row.oddity.startswith(NO_SHARED_START) for row in rows) > len(by_line):
            raise InputError(
                f"{self.name} has no column of prompts, and its answers do not begin with one. "
                "Add a column called “prompt”."
            )
        return rows, by_line

    @property
    def rows(self) -> list[Row]:
        return self._read[0]

    @property
    def by_line(self) -> dict[int, Preference]:
        return self._read[1]

    @property
    def preferences(self) -> list[Preference]:
        return list(self.by_line.values())

    @property
    def summary(self) -> str:
        return f"{counted(len(self.by_line), 'pair')} of answers, {self.layout}."

    @property
    def explanation(self) -> list[str]:
        """Sentences that tell the user how each column is used."""
        (prompt, chosen, rejected), parts, title = self.sides, self._layouts[0], self._title
        given = " and then ".join(map(title, (parts.question, *parts.contexts)))
        return [
            f"The prompt is {'what both answers begin with' if prompt is None else given}.",
            f"It learns to prefer {title(chosen)} to {title(rejected)}.",
            *self._about_earlier_messages(parts),
            *self._about_unused(parts._replace(rejected=rejected)),
        ]
