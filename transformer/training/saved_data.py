"""The examples of an unfinished run, as its folder holds them: one line of JSON for each.

A run saves what was read, so that resuming never depends on how a later release reads files.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from transformer.datafiles.conversations import Conversation
from transformer.datafiles.messages import Message
from transformer.datafiles.pairs import Pair
from transformer.datafiles.preferences import Preference
from transformer.errors import InputError


def _json_lines(records: Iterable[object]) -> str:
    return "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in records)


def _lines(text: str) -> list[str]:
    # splitlines would also split at rarer line breaks, inside a JSON string.
    return [line for line in text.split("\n") if line]


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("a text is missing")
    value.encode()  # this fails on a lone surrogate, which JSON allows
    return value


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise InputError(f"The saved data is damaged ({error}).") from None


def dump_pairs(pairs: Iterable[Pair]) -> str:
    return _json_lines(pairs)


def load_pairs(text: str) -> list[Pair]:
    with _reporting_damage():
        return [(_text(source), _text(target)) for source, target in map(json.loads, _lines(text))]


def dump_conversations(conversations: Iterable[Conversation]) -> str:
    return _json_lines(
        {"messages": [message._asdict() for message in messages], "rejected": rejected}
        for messages, rejected in conversations
    )


def _conversation(line: str) -> Conversation:
    record = json.loads(line)
    messages = [Message(_text(each["role"]), _text(each["content"])) for each in record["messages"]]
    if len(messages) < 2 or messages[-1].role != "assistant":
        raise ValueError("a conversation has no answer")
    return Conversation(tuple(messages), _text(record["rejected"]))


def load_conversations(text: str) -> list[Conversation]:
    with _reporting_damage():
        return [_conversation(line) for line in _lines(text)]


def dump_preferences(preferences: Iterable[Preference]) -> str:
    def record(preference: Preference) -> dict[str, object]:
        prompt = preference.prompt
        written = prompt if isinstance(prompt, str) else [each._asdict() for each in prompt]
        return preference._asdict() | {"prompt": written}

    return _json_lines(map(record, preferences))


def _preference(line: str) -> Preference:
    record = json.loads(line)
    prompt = record["prompt"]
    if isinstance(prompt, list):
        prompt = tuple(Message(_text(each["role"]), _text(each["content"])) for each in prompt)
    elif not _text(prompt):
        raise ValueError("a prompt is empty")
    return Preference(prompt, _text(record["chosen"]), _text(record["rejected"]))


def load_preferences(text: str) -> list[Preference]:
    with _reporting_damage():
        return [_preference(line) for line in _lines(text)]
