"""What the Generate page says of each step and of a beam search, against Hugging Face."""

import re

import pytest

from tests.support import oracle
from tests.support.reader import CachingModels, Reader
from transformer.scene.choices import spell_ids

CAT, TEA = "The cat sat on the", "I like tea. I like tea. I like"
MODELS = CachingModels()

pytestmark = pytest.mark.usefixtures("both_gpt2s")


def finding(text, written="", **link):
    ids = spell_ids(oracle.tokenizer("gpt2")(written).input_ids)
    page = Reader("generate", models=MODELS, text=text, written=ids, **link)
    return page.view("heading")["caption"]["finding"]


def named(text, word):
    (token,) = oracle.tokenizer("gpt2")(f" {word}").input_ids
    share = float(oracle.outputs("gpt2", text).logits[0, -1].softmax(-1)[token])
    return f"“{word}” ({share:.{int(share < 0.1)}%})"


def test_a_step_is_told_beside_the_models_favourite():
    floor, bed = named(CAT, "floor"), named(CAT, "bed")
    assert f"likeliest next token is {floor}. The Step button picks one at random" in finding(CAT)
    assert f"{floor}. The writing is greedy" in finding(CAT, greedy=1)
    assert f"goes on with {floor}, which the model found likeliest" in finding(CAT, " floor")
    assert f"goes on with {bed}, although the model found {floor} likelier" in finding(CAT, " bed")
    assert "stops with the end token" in finding(CAT, "<|endoftext|>")


def test_a_penalty_is_named_only_where_it_changes_the_favourite():
    tea, coffee = named(TEA, "tea"), named(TEA, "coffee")
    assert f"is {tea}, but the penalties put {coffee} on top" in finding(
        TEA, no_repeat_ngram_size=3
    )
    assert f"preferred {tea}, but the penalties" in finding(TEA, " coffee", no_repeat_ngram_size=3)
    assert "penalties" not in finding(CAT, no_repeat_ngram_size=3)


def test_a_loop_is_told_until_a_step_is_picked():
    loop = " I like tea." * 3
    assert "stretch of 4 tokens, 3 times in a row" in finding(CAT, loop)
    assert finding(CAT, loop, written_step=1).startswith("After “I”, the text goes on with “like”")


def test_beam_search_is_compared_with_greedy_writing():
    tokenizer, model = oracle.tokenizer("gpt2"), oracle.theirs("gpt2")
    inputs = tokenizer(CAT, return_tensors="pt")
    start = inputs.input_ids.shape[1]

    def written(beams):
        ids = model.generate(**inputs, max_new_tokens=4, num_beams=beams)[0]
        probabilities = model(ids[None]).logits[0, start - 1 : -1].softmax(-1).detach()
        return tokenizer.decode(ids[start:]), float(probabilities[range(4), ids[start:]].prod())

    (text, likely), (_, greedy) = written(4), written(1)
    told = finding(CAT, view="beams", beam_steps=4)
    assert f"writes “{text.strip()}”" in told
    times = float(re.search(r"([\d.]+) times as likely", told)[1])
    assert times == pytest.approx(likely / greedy, rel=0.01)
    assert "“tea.”, the same as taking the likeliest" in finding(TEA, view="beams", beam_steps=2)


def test_beams_are_ranked_by_a_printed_product_and_keep_their_line_breaks():
    text = "He grew up in Italy, so he speaks fluent"
    page = Reader("generate", models=MODELS, text=text, view="beams", beam_steps=4)
    before = [1]
    for step in page.view("beams")["steps"]:
        products = [before[beam["parent"]] * beam["probability"]["value"] for beam in step]
        before = [beam["whole_text"]["value"] for beam in step]
        assert before == pytest.approx(products, rel=1e-4) and before == sorted(before)[::-1]
    assert "“Italian.↵↵” (↵ is a line break)" in page.view("heading")["caption"]["finding"]
    assert "Italian.↵↵" in page.words("table")
