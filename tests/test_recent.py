import torch

import transformer
from scripts.protocol import Client
from tests.browser.app import Server
from transformer.trace.trace import bytes_in
from transformer.ui.recent import Recent


def test_what_was_used_longest_ago_goes_and_asking_is_not_using():
    recent = Recent(most_bytes=4, most_values=9, size=len)
    recent.put("used", "ab")
    recent.put("asked about", "cd")
    assert recent.get("used") == "ab" and "asked about" in recent
    recent.put("new", "ef")
    assert recent.values() == ["ab", "ef"]


def test_what_a_trace_makes_later_counts_against_the_limit():
    model = transformer.load("random", device="cpu")
    first, second, third = (model.trace(text) for text in ("a b", "b a", "a a"))
    recent = Recent(most_bytes=3 * first.nbytes + 100, most_values=9, size=bytes_in)
    recent.put("first", first).remember("large", lambda: {"rows": (torch.zeros(1000),)})
    recent.put("second", second)
    assert recent.values() == [first, second]
    recent.put("third", third)
    assert recent.values() == [second, third]


def test_writing_goes_on_unchanged_when_its_kv_cache_was_dropped():
    command = ["tests.forgetful_server", "--no-browser", "--offline", "--model=tiny", "--port"]
    with (
        Server(command=command) as server,
        Client(server.port, "generate", text="the cat", greedy=1) as writer,
        Client(server.port, "generate", text="a dog") as rival,
    ):
        for action in ("step", "step", "step", "undo", "step", "step"):
            writer.act(action)
            rival.act("step")
        written = [int(token) for token in writer.parameters["written"].split(".")]
    model = transformer.load("tiny", device="cpu")
    expected = model.generate("the cat", max_new_tokens=4, temperature=0)
    assert len(written) == 4 and model.tokenizer.continuation(written) == expected
