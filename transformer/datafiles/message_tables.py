"""What the readers of conversations and of preferences share: from a row to its messages."""

from transformer.datafiles.layouts import ColumnNames, Layout
from transformer.datafiles.messages import (
    Message,
    UnusableRow,
    earlier_turns_in,
    holds_messages,
    messages_in,
)
from transformer.datafiles.reader import TableReader, UnclearColumns
from transformer.datafiles.tables import Row
from transformer.lazy import cached_property

MAX_TITLE_ROWS = 10
MAX_MESSAGES = 1000
SAMPLE_ROWS = 20


def up_to_last_answer(messages: list[Message]) -> list[Message]:
    roles = [message.role for message in messages]
    if len(messages) > MAX_MESSAGES:
        raise UnusableRow(f"over {MAX_MESSAGES:,} messages")
    if "user" not in roles:
        raise UnusableRow("no question")
    if "assistant" not in roles[roles.index("user") :]:
        raise UnusableRow("no answer")
    kept = messages[: len(roles) - roles[::-1].index("assistant")]
    if not all(message.content for message in kept):
        raise UnusableRow("an empty message")
    return kept


class MessageTable(TableReader):
    @cached_property
    def _message_columns(self) -> list[int]:
        rows = self.table.rows
        sample = [*rows[:SAMPLE_ROWS], *rows[:: len(rows) // SAMPLE_ROWS + 1]]
        names = ColumnNames(self.names)
        # An `output` or an `answer` is text, even one that spells a message in JSON.
        texts = names.named({"instruction", "input", "context", "output", "answer", "history"})
        return [
            column
            for column in range(self.table.width)
            if column not in texts and any(holds_messages(row.cell(column)) for row in sample)
        ]

    def _only(self, columns: list[int], what: str) -> int:
        if len(columns) == 1:
            return columns[0]
        if columns:
            both = " or ".join(map(self._title, columns[:5]))
            raise UnclearColumns(f"In {self.name}, the {what} could be in {both}. {self.listing}")
        raise UnclearColumns(
            f"No name in {self.name} says which column holds the {what}. {self.listing}"
        )

    def _title(self, column: int) -> str:
        return f"“{self.names[column][:40]}”" if self.names[column] else f"column {column + 1}"

    def _spoken(self, row: Row, column: int | None, role: str) -> list[Message]:
        """The messages in a cell, or its text as one message."""
        cell = "" if column is None else row.cell(column)
        if column in self._message_columns and (messages := messages_in(cell)):
            return messages
        return [Message(role, cell)] if cell else []

    def _question(self, row: Row, parts: Layout) -> list[Message]:
        if parts.question in self._message_columns:
            cell = row.cell(parts.question)
            if (messages := messages_in(cell)) or not cell:
                return messages
            if parts.answer is None:
                raise UnusableRow("not a list of messages")
        texts = [row.cell(column) for column in (parts.question, *parts.contexts)]
        return [Message("user", "\n\n".join(filter(None, texts)))] if any(texts) else []

    def _messages(self, row: Row, parts: Layout) -> list[Message]:
        messages = self._question(row, parts)
        if parts.history is not None:
            messages = earlier_turns_in(row.cell(parts.history)) + messages
        answer = self._spoken(row, parts.answer, "assistant")
        # Many data sets repeat a message in two columns. It must be read only once.
        if all(message in answer for message in messages if message.role != "system"):
            messages = [each for each in messages if each not in answer] + answer
        elif messages[-1:] != answer:
            messages += answer
        system = self._spoken(row, parts.system, "system")
        if messages[:1] != system:
            messages = system + messages
        return [each for each in messages if each.content or each.role != "system"]

    def _about_earlier_messages(self, parts: Layout) -> list[str]:
        sentences = []
        if parts.system is not None:
            sentences.append(f"The system message is {self._title(parts.system)}.")
        if parts.history is not None:
            sentences.append(f"Earlier turns come from {self._title(parts.history)}.")
        return sentences

    def _about_unused(self, parts: Layout) -> list[str]:
        used = {parts.question, parts.answer, parts.system, parts.history, parts.rejected}
        unused = [at for at in range(self.table.width) if at not in (*used, *parts.contexts)]
        listed = ", ".join(map(self._title, unused[:5]))
        more = " and others" if len(unused) > 5 else ""
        return [f"It does not use {listed}{more}."] if unused else []
