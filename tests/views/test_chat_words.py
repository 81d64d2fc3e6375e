"""The Chat page's reply as plain text, its caption and its code."""

import random

import jinja2
import pytest

from tests.support import oracle
from tests.support.reader import Reader, parts_of
from tests.support.small_models import SmallModels, assistant
from transformer.text.chat import ChatTemplate
from transformer.views.chat import conversation
from transformer.views.chat.code import on_several_lines
from transformer.views.chat.plain_text import plain_pieces
from transformer.views.common.phrases import percent

CHARACTERS = ["a", " ", "\n", "北", "京", "😀", "👍🏽", "👩\u200d🔬", "🇵🇪", "e\u0301", "❤️"]
HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture
def page(monkeypatch):
    monkeypatch.setattr(conversation, "MAX_REPLY_TOKENS", 5)
    return Reader("chat", "assistant", SmallModels(), chat='["Hello"]')


def finding(page):
    return page.view("heading")["caption"]["finding"]


def test_no_piece_parts_a_character_wherever_the_tokens_do():
    chance = random.Random(0)
    for _ in range(200):
        characters = chance.choices(CHARACTERS, k=6)
        raw = "".join(characters).encode()
        cuts = [0, *sorted(chance.sample(range(1, len(raw)), 5)), len(raw)]
        tokens = [raw[cuts[at] : cuts[at + 1]] for at in range(6)]
        pieces = plain_pieces(tokens)
        between = {"".join(characters[:count]) for count in range(7)}
        for count, piece in enumerate(pieces, start=1):
            assert "".join(each.text for each in pieces[:count]) in between
            assert b"".join(tokens[at] for at in piece.tokens) == piece.text.encode()
        assert [at for piece in pieces for at in piece.tokens] == [*range(6)]


def test_a_character_waits_for_its_last_byte():
    north = "北".encode()
    assert [piece.text for piece in plain_pieces([b"a", b"b" + north[:2]])] == ["a", "b"]
    assert [piece.text for piece in plain_pieces([b"a", north[:2], north[2:]])] == ["a", "北"]


def test_the_caption_follows_the_reply_as_it_is_written(page):
    model = assistant()
    trace = model.trace(HELLO)
    assert f"one text of {len(trace.ids)} tokens, and is writing" in finding(page)
    first = float(trace["next_logits"].softmax(-1).max())
    assert "adds 5 more. It gave" in finding(page.settle())
    assert finding(page).endswith(f"a probability of {percent(first)}.")
    reply = "".join(piece["text"] for piece in page.view("chat")["reply"])
    assert reply == model.generate(HELLO, 5)
    assert "The conversation is empty" in finding(page.click("New chat"))
    assert "cannot reply" in finding(page.choose(chat="{"))


def test_the_code_shows_the_messages_the_template_and_the_text_that_it_makes(page):
    page.act("fold", ["formula", True])
    listings = [part["pieces"] for part in parts_of(page.places) if part.get("view") == "code"]
    messages, template, text, loop = (
        "".join(words for piece in each for _, words in piece) for each in listings
    )
    assert messages == '[{"role": "user", "content": "Hello"}]\n'
    assert text == jinja2.Template(template, trim_blocks=True).render(messages=HELLO)
    assert "def write(" in loop and "andbox" not in loop


def test_a_template_on_several_lines_writes_what_hugging_face_writes():
    theirs = oracle.tokenizer("smollm2-instruct")
    shown = on_several_lines(theirs.chat_template)
    expected = theirs.apply_chat_template(HELLO, tokenize=False, add_generation_prompt=True)
    assert shown != theirs.chat_template and ChatTemplate(shown).render(HELLO) == expected
