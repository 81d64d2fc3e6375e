"""Files of preferences, in the layouts that data sets have."""

import json

import pytest

from transformer.datafiles.messages import Message
from transformer.datafiles.preferences import Preference, PreferenceTable
from transformer.datafiles.reader import read_table
from transformer.errors import InputError

PLAIN = Preference("The day was", " very fine.", " quite awful.")
CHAT = Preference((Message("user", "How are you?"),), "Very well.", "Go away.")
ASKED, GOOD, BAD = (
    {"role": role, "content": text}
    for role, text in [
        ("user", "How are you?"),
        ("assistant", "Very well."),
        ("assistant", "Go away."),
    ]
)


def read(text, columns=("", "")):
    return PreferenceTable(read_table(text, "a"), "a", columns)


def of_record(record):
    return read(json.dumps([record] * 3))


def texts(prompt, chosen, rejected):
    return {"prompt": prompt, "chosen": chosen, "rejected": rejected}


@pytest.mark.parametrize(
    "record",
    [
        texts(*PLAIN),
        texts("The day was", "very fine.", "quite awful."),
        texts("The day was ", " very fine.", "quite awful. "),
        texts("The day was", "The day was very fine.", "The day was quite awful."),
        {"chosen": "The day was very fine.", "rejected": "The day was quite awful.", "id": 7},
        {"Rejected answer": "quite awful.", "Question": "The day was", "Chosen": "very fine."},
        {"text": "The day was", "better": "very fine.", "worse": "quite awful."},
        {"system": "", **texts(*PLAIN)},
        list(PLAIN),
    ],
)
def test_a_plain_prompt_is_continued(record):
    assert of_record(record).preferences == [PLAIN] * 3


@pytest.mark.parametrize(
    "record",
    [
        texts([ASKED], [GOOD], [BAD]),
        texts([ASKED], "Very well.", "Go away."),
        texts("How are you?", [ASKED, GOOD], [ASKED, BAD]),
        {"source": "a web site", "chosen": [ASKED, GOOD], "rejected": [ASKED, BAD]},
        {"messages": [ASKED, GOOD], **texts("How are you?", [ASKED, GOOD], [ASKED, BAD])},
        {"input": {"messages": [ASKED]}, "preferred_output": [GOOD], "non_preferred_output": [BAD]},
        {
            "conversations": [{"from": "human", "value": "How are you?"}],
            "chosen": {"from": "gpt", "value": "Very well."},
            "rejected": {"from": "gpt", "value": "Go away."},
        },
    ],
)
def test_messages_make_a_chat(record):
    assert of_record(record).preferences == [CHAT] * 3


def test_a_system_message_makes_a_chat_too():
    found = of_record({"system": "Be kind.", **texts("How are you?", *CHAT[1:])}).preferences[0]
    assert found == CHAT._replace(prompt=(Message("system", "Be kind."), *CHAT.prompt))


@pytest.mark.parametrize(
    ("prompt", "answer", "whole"),
    [
        ("def f():\n", "    return 1", "def f():\n    return 1"),
        ("Title\n", "\nText", "Title\n\nText"),
        ("2+2=", "4", "2+2=4"),
        ("2+2= ", "4", "2+2= 4"),
        ("Why?", "Because.", "Why? Because."),
        ("오늘 날씨는", "좋다", "오늘 날씨는 좋다"),
        ("天气怎么样？", "很好", "天气怎么样？很好"),
        ("It", "'s fine", "It's fine"),
    ],
)
def test_what_stood_between_a_prompt_and_its_answer_is_kept(prompt, answer, whole):
    found = of_record(texts(prompt, answer, "no")).preferences[0]
    assert found.prompt + found.chosen == whole


@pytest.mark.parametrize(
    "text",
    [
        "prompt,chosen,rejected\nThe day was,very fine.,quite awful.",
        "Our survey;;\n;;\nrejected;chosen;prompt\nquite awful.;very fine.;The day was",
        "The day was | very fine. | quite awful.\n" * 3,
    ],
)
def test_spreadsheets_are_read(text):
    assert set(read(text).preferences) == {PLAIN}


def test_rows_that_teach_nothing_are_named():
    other = ASKED | {"content": "Who?"}
    records = [texts(*PLAIN), texts("a", "b", "b"), texts("a", "b", ""), texts("", "b", "c")]
    table = read(json.dumps([*records, texts("", [ASKED, GOOD], [other, BAD])]))
    assert table.preferences == [PLAIN]
    assert table.oddities == [
        "Left out, item 4: no prompt.",
        "Left out, item 3: no rejected answer.",
        "Left out, item 2: the two answers are the same.",
        "Left out, item 5: the two answers follow different conversations.",
    ]


def test_which_answer_is_better_is_never_guessed():
    text = json.dumps([{"prompt": PLAIN[0], "first": PLAIN[2], "second": PLAIN[1]}] * 3)
    with pytest.raises(InputError, match="says which column holds the chosen answers"):
        _ = read(text).preferences
    assert read(text, ("", "second", "first")).preferences[0] == PLAIN
    with pytest.raises(InputError, match="both the chosen answer and the rejected answer"):
        _ = read(text, ("", "2", "first")).preferences
    with pytest.raises(InputError, match="does not hold preferences"):
        _ = read("question,answer\nWhy?,Because.").preferences
    with pytest.raises(InputError, match="no column of prompts"):
        _ = read("chosen,rejected\na joy.,a pain.\nfine.,sad.\ngood.,bad.").preferences
