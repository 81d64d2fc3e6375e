"""The Chat page's "Formula and code": how messages become one text, and the loop that writes."""

import json
import re

from transformer.generation.decoding import choose, write
from transformer.views.chat.conversation import Conversation
from transformer.views.common.source import FORMULA_FOLD, highlighted
from transformer.views.components import Description, Views, describe, side_by_side, tables
from transformer.views.components.formulas import mathml
from transformer.views.host import Host, fold

NEXT_TOKEN = r"\text{next token} = \text{argmax}_{w} \, p(w | \text{the text so far})"


def on_several_lines(template: str) -> str:
    """Templates often come as one long line. A line break straight after a tag writes nothing."""
    return re.sub(r"%\}(?=\{[%{])", "%}\n", template)


def _listing(text: str, language: str) -> Description:
    from pygments.lexers import get_lexer_by_name  # imported late, as most visits never need it

    tokens = get_lexer_by_name(language).get_tokens(text)
    return describe("code", pieces=[[(" ".join(kind), part) for kind, part in tokens]], wraps=True)


def _to_one_text(conversation: Conversation) -> Views:
    template, messages = conversation.tokenizer.input_format.chat, conversation.messages
    assert template
    lines = ",\n ".join(json.dumps(message, ensure_ascii=False) for message in messages)
    yield tables.note("1. The conversation is a list of messages, each with who said it.")
    yield _listing(f"[{lines}]", "json")
    yield tables.note(
        "2. The chat template comes with the model. It is a small program, in the Jinja language, "
        "that goes through the messages and writes each one out."
    )
    yield _listing(on_several_lines(template.source), "jinja")
    yield tables.note("3. The result is one text, which stops just where the reply should begin.")
    yield _listing(template.render(messages), "text")


def _writing() -> Views:
    yield tables.note(
        "4. The model continues that text. This loop adds one token at a time, until it has added "
        "an end token. Here the temperature is 0, so it always takes the likeliest token."
    )
    yield describe("formula", mathml=mathml(NEXT_TOKEN))
    yield describe("code", pieces=[highlighted(write), highlighted(choose)])


def formula_and_code(conversation: Conversation, host: Host) -> Description | None:
    def content() -> Views:
        yield side_by_side([2, 3], _to_one_text(conversation), _writing())

    return None if host.is_recording else fold(host, "Formula and code", FORMULA_FOLD, content())
