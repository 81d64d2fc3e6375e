"""The walkthrough's views open, its controls exist, and its numbers are Hugging Face's."""

import re
from urllib.parse import parse_qsl, urlsplit

from scripts.record_walkthrough import WALKTHROUGH, pictures
from tests.support import oracle
from tests.support.reader import Reader
from transformer.scene.examples import ITALY
from transformer.views.menu import MENU

WORDS = " ".join(WALKTHROUGH.read_text(encoding="utf-8").split())
IN_THE_BROWSER = {"How to read this", "Search"}  # the scripts add these to every page


def test_every_view_opens_as_linked_and_has_the_controls_that_are_named():
    on_screen = " ".join(f"{item.title} {item.group}" for item in MENU)
    assert len(pictures()) == WORDS.count("![")
    for name, view in pictures().items():
        address = urlsplit(view)
        page = Reader(address.path, **dict(parse_qsl(address.query))).settle()
        assert (WALKTHROUGH.parent / name).is_file()
        assert not page.notices and not page.all("message"), view
        on_screen += page.words()
    named = {*re.findall(r"\*\*(.+?)\*\*", WORDS)} - IN_THE_BROWSER
    assert not {label for label in named if label not in on_screen}


def test_the_numbers_are_hugging_faces():
    outputs, tokenizer = oracle.outputs("gpt2", ITALY), oracle.tokenizer("gpt2")
    probability, best = outputs.logits[0, -1].softmax(-1).max(-1)
    assert f"gives “{tokenizer.decode(best).strip()}” {probability:.0%}" in WORDS
    assert f"gives {outputs.attentions[11][0, 2, 9, 4]:.0%} of its attention to “Italy”" in WORDS
    assert f"list of {len(tokenizer):,} pieces" in WORDS
    assert f"list of {outputs.hidden_states[0].shape[-1]} numbers" in WORDS
