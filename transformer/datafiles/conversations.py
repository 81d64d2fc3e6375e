"""Conversations from a tuning file. Names say what each column is, or else the user is asked."""

from typing import NamedTuple

from transformer.datafiles.layouts import MESSAGES, ColumnNames, Layout
from transformer.datafiles.message_tables import MAX_TITLE_ROWS, MessageTable, up_to_last_answer
from transformer.datafiles.messages import (
    Message,
    UnusableRow,
    has_spaced_message,
)
from transformer.datafiles.tables import Row
from transformer.errors import InputError
from transformer.lazy import cached_property
from transformer.text.labels import counted


class Conversation(NamedTuple):
    """A conversation whose last message is the assistant's answer."""

    messages: tuple[Message, ...]
    rejected: str = ""  # a worse answer than the last one, if the file holds preferences

    @staticmethod
    def of_pair(question: str, answer: str) -> "Conversation":
        return Conversation((Message("user", question), Message("assistant", answer)))

    @property
    def prompt(self) -> tuple[Message, ...]:
        return self.messages[:-1]

    @property
    def chosen(self) -> str:
        return self.messages[-1].content


class ConversationTable(MessageTable):
    def find_header(self, is_required: bool) -> Row | None:
        for row in self.table.rows[:MAX_TITLE_ROWS]:
            names = ColumnNames(row.cells)
            if names.named(MESSAGES) or (names.questions and names.answers):
                return row
        return super().find_header(is_required)

    def _named_columns(self, names: ColumnNames) -> tuple[list[int], list[int]]:
        """The columns that could hold the question, and those that could hold the answer."""
        answers = names.answers
        whole = [column for column in self._message_columns if column in names.named(MESSAGES)]
        is_preference = bool(names.named({"chosen"}))
        if is_preference and names.questions:
            return names.questions, answers
        if whole:
            return whole, answers
        if names.questions:
            return names.questions, answers
        if is_preference:  # `chosen` may hold the whole conversation
            return [column for column in answers if column in self._message_columns], []
        if self.table.width == 2 and not any(self.names) and not self._message_columns:
            return [0], [1]  # bare pairs, in the order in which they are spoken
        return self._message_columns, answers

    @cached_property
    def parts(self) -> Layout:
        names = ColumnNames(self.names)
        question, answer = (self.find_column(each) if each else None for each in self.asked)
        if question is not None and question == answer:
            raise InputError(f"Column {question + 1} cannot be both the question and the answer.")
        questions, answers = self._named_columns(names)
        if question is None:
            question = self._only([each for each in questions if each != answer], "questions")
        answers = [each for each in answers if each != question]
        if answer is None and (answers or question not in self._message_columns):
            answer = self._only(answers, "answers")
        layout = names.layout(question, answer)
        if names.keys[question] == "chosen" and answer is None:
            return layout._replace(rejected=next(iter(names.named({"rejected"})), None))
        return layout

    def _only(self, columns: list[int], what: str) -> int:
        if len(columns) != 1 and self.table.width < 2:
            raise InputError(
                f"{self.name} does not hold questions and answers. It needs a column for each, "
                "such as “question” and “answer”, or a list of “messages” in each row."
            )
        return super()._only(columns, what)

    def _rejected(self, row: Row) -> str:
        spoken = self._spoken(row, self.parts.rejected, "assistant")
        return spoken[-1].content if spoken else ""

    @cached_property
    def _read(self) -> tuple[list[Row], dict[int, Conversation]]:
        by_line = {}

        def mark(row: Row) -> Row:
            try:
                messages = self._messages(row, self.parts)
                kept = up_to_last_answer(messages)
                by_line[row.line] = Conversation(tuple(kept), self._rejected(row))
            except UnusableRow as fault:
                return row.left_out(str(fault))
            if len(kept) < len(messages):
                return row._replace(oddity="all but the last message, which nothing answers")
            return row

        return self.marked_rows(mark), by_line

    @property
    def rows(self) -> list[Row]:
        return self._read[0]

    @property
    def by_line(self) -> dict[int, Conversation]:
        return self._read[1]

    @property
    def conversations(self) -> list[Conversation]:
        return list(self.by_line.values())

    @property
    def summary(self) -> str:
        parts = self.parts
        noun = "conversation" if parts.answer is None else "example"
        return f"{counted(len(self.by_line), noun)}, {self.layout}."

    def _is_spaced(self, row: Row) -> bool:
        """Whether a message began with a space, as the completions in many files do."""
        columns = {self.parts.question, self.parts.answer}
        lists = (row.cell(column) for column in self._message_columns if column in columns)
        margins = (row.margin(column) for column in columns if column is not None)
        return any(each.before == " " for each in margins) or any(map(has_spaced_message, lists))

    @property
    def explanation(self) -> list[str]:
        """Sentences that tell the user how each column is used."""
        parts, title = self.parts, self._title
        if parts.answer is None:
            sentences = [f"Every turn in {title(parts.question)} is read."]
        else:
            given = " and then ".join(map(title, (parts.question, *parts.contexts)))
            sentences = [f"The user says {given}, and the answer is {title(parts.answer)}."]
        sentences += self._about_earlier_messages(parts)
        if parts.rejected is not None:
            sentences.append(
                "These are preferences: it trains on “chosen”, and does not use "
                f"{title(parts.rejected)}."
            )
        sentences += self._about_unused(parts)
        if spaced := sum(row.is_usable and self._is_spaced(row) for row in self.rows):
            sentences.append(
                f"In {counted(spaced, 'example')}, a message begins with a space. It is read as "
                "the space that the template puts after the speaker’s name, so it is not doubled."
            )
        return sentences
