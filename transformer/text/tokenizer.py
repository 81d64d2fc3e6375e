"""What every tokenizer offers, whichever library does the splitting."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from transformer.errors import InputError
from transformer.text.chat import Messages
from transformer.text.input_format import InputFormat
from transformer.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class BuildStep:
    """One moment in the making of a word's tokens."""

    pieces: list[str]
    changed: list[int]  # which of the pieces this step made
    note: str


@dataclass(frozen=True)
class Word:
    """A stretch of text that is tokenized on its own: no token crosses its edges."""

    ids: list[int]
    first_position: int


def require_text(text: object) -> None:
    if not isinstance(text, str):
        raise InputError(f"The text must be a string, not {type(text).__name__}.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"Character {error.start + 1} is half of a surrogate pair. Remove it or retype it."
        ) from None


class Tokenizer(Vocabulary, ABC):
    method: str  # how it splits, in a few words
    input_format = InputFormat()

    def encode(self, text: str) -> list[int]:
        return [token for word in self.words(text) for token in word.ids]

    def encode_chat(self, messages: Messages) -> list[int]:
        if self.input_format.chat is None:
            raise InputError(
                "This model has no chat template. Give it plain text, or try smollm2-instruct."
            )
        # The template writes its own first and last tokens.
        return self.without_added(self.encode(self.input_format.chat.render(messages)))

    def words(self, text: str) -> list[Word]:
        require_text(text)
        words, position = [], 0
        for ids in self.split(text):
            words.append(Word(ids, position))
            position += len(ids)
        return words

    @abstractmethod
    def split(self, text: str) -> list[list[int]]:
        """The ids of each word."""

    @abstractmethod
    def piece(self, token: int) -> bytes:
        """The bytes of a known token, with the space that it puts before itself."""

    def build_steps(self, word: Word) -> list[BuildStep]:
        """How this word came to be these tokens."""
        return [BuildStep(self.labels(word.ids), [], f"{self.method.capitalize()}: no merges.")]

    def decode(self, ids: Sequence[int]) -> str:
        """A whole text from its tokens, without start, end and padding."""
        return self.join(self.content(ids))

    def join(self, ids: Sequence[int]) -> str:
        """The text of all these tokens, special ones included."""
        return b"".join(map(self.token_bytes, ids)).decode(errors="replace")

    def without_added(self, ids: Sequence[int]) -> list[int]:
        """The ids, less those that `encode` puts at the two ends by itself, such as [CLS]."""
        kept, (opening, closing) = list(ids), self._added_at_ends()
        if kept[: len(opening)] == opening:
            kept = kept[len(opening) :]
        if closing and kept[-len(closing) :] == closing:
            kept = kept[: -len(closing)]
        return kept

    def _added_at_ends(self) -> tuple[list[int], list[int]]:
        """The ids that `encode` puts before every text, and those that it puts after."""
        added = self.encode("")
        try:
            sample = self.encode("a")
        except InputError:  # only the vocabularies made here lack "a", and none opens a text
            return [], added
        count = next(at for at, token in enumerate([*sample, -1]) if token not in added)
        return added[:count], added[count:]

    def continuation(self, ids: Sequence[int]) -> str:
        """Like `decode`, but for text that follows other text, so its first space is kept."""
        pieces = [self.piece(token) for token in self.content(ids)]
        return b"".join(pieces).decode(errors="replace")

    def content(self, ids: Sequence[int]) -> list[int]:
        return [token for token in ids if token < self.size and not self.is_boundary(token)]

    def is_boundary(self, token: int) -> bool:
        """Whether it marks a start, an end or padding, and so is no part of the text."""
        return token in self.special_ids

    def as_typed(self, ids: Sequence[int]) -> str:
        """Text that gives these tokens when typed. A cut-off character is left out."""
        added = set(self.encode(""))  # the tokenizer puts these at the ends by itself
        kept = [
            token
            for position, token in enumerate(ids)
            if token not in added or 0 < position < len(ids) - 1
        ]
        return b"".join(map(self.token_bytes, kept)).decode(errors="ignore")


def as_tokenizer(vocabulary: Vocabulary) -> Tokenizer:
    """For work that only makes sense on text."""
    if not isinstance(vocabulary, Tokenizer):
        raise InputError("This model has no tokenizer, so it cannot read or write text.")
    return vocabulary


class ByteTokenizer(Tokenizer):
    """One token per UTF-8 byte. It reads any text and needs no files."""

    method = "one token per byte"
    size = 256

    def split(self, text: str) -> list[list[int]]:
        return [list(character.encode()) for character in text]

    def piece(self, token: int) -> bytes:
        return bytes([token])
