"""Attention's captions, against the numbers that are drawn and against Hugging Face."""

import numpy
import pytest

from tests.support import oracle
from tests.support.findings import Captioned, as_figures, as_percent, named, numbers_in
from transformer.scene.examples import OPENINGS

TEXT = "I will not speak, my"
REST = "Attention must add up to 100%, so any that is spare goes to"
# With no positions, every copy of a word has the same key.
EVEN = {"recipe": "layers:1,heads:2,width:8,head_size:4,positions:none", "text": "cat cat cat"}


def attention(model="tiny", **link):
    return Captioned("attention", model, **{"text": TEXT, "layer": 1, "head": 2, "token": 5} | link)


@pytest.mark.parametrize("positions", ["learned", "rotary"])
def test_step_one_multiplies_the_query_by_the_key_that_it_matches(positions):
    recipe = f"layers:2,heads:4,kv_heads:2,width:16,head_size:4,positions:{positions}"
    page = attention("built", recipe=recipe, view="steps")
    query, key, products, totals = (
        page.drawn(id)[0]
        for id in ("matched-query", "matched-key", "query-times-key", "key-totals")
    )
    scores = page.scene.trace["decoder.1.attn.scores"][2, 5, :6].sort(descending=True).values
    assert products == pytest.approx(query * key, abs=1e-5)
    assert totals == pytest.approx(scores.numpy() * 4**0.5, abs=1e-5)
    assert products.sum() == pytest.approx(totals[0], abs=1e-5)
    assert numbers_in(page.picture("products that add up")["title"]) == as_figures(totals[0])


def test_the_finding_names_what_the_marked_token_reads_most_in_every_head():
    page = attention()
    for layer in range(page.scene.depth):
        for head in range(page.scene.config.n_heads):
            row = page.choose(layer=layer, head=head).drawn("pattern")[5]
            if "nothing stands out" not in page.finding:
                key = int(row.argmax())
                name = f"In head {layer}.{head} (layer {layer}, head {head}), "
                assert page.finding.startswith(name)
                told = page.finding.removeprefix(name).split(". ")[0]
                assert [max(numbers_in(told))] == as_percent(row[key])
                assert f"to {'itself' if key == 5 else named(page.tokens[key])}" in page.finding


def test_an_even_row_and_a_row_with_no_choice_say_so():
    page = attention("built", **EVEN)
    assert page.drawn("pattern")[2] == pytest.approx([1 / 3] * 3)
    assert "nothing stands out" in page.finding
    # Random weights have learned no habit, so their dark column has another reason.
    assert "early tokens have few others to read" in page.finding and REST not in page.finding
    assert page.choose(token=0).finding.startswith("“cat” can read only itself")
    assert "is empty" in page.check("Set the first token aside").finding


def test_combined_heads_are_not_spoken_of_as_one():
    page = attention(pool="heads", by="max", aside=1)
    assert page.finding.startswith("In one of these heads, “my” gives")
    assert numbers_in(page.finding) == as_percent(page.drawn("pattern")[5].max())
    assert "adds up to 100%" not in page.caption["example"]


def test_step_1_looks_past_a_resting_place_only_to_a_key_that_gets_much():
    page = attention("gpt2", view="steps", text=OPENINGS["gpt2"].text, layer=9, head=8, token=9)
    weights = oracle.outputs("gpt2", OPENINGS["gpt2"].text).attentions[9][0, :, 9]
    assert weights[8].topk(2).indices.tolist() == [0, 4]
    assert "the key of “Italy” best (after “He”, where spare attention goes)" in page.finding
    page.choose(head=int(weights[:, 0].argmax()))
    assert "the key of “He” best, where spare attention often goes" in page.finding


def test_a_lesson_that_asks_which_key_matches_does_not_show_it():
    page = attention(view="steps")
    page.host.choices.lesson = "attention"
    page.draw()
    assert page.picture("Key (K)")["title"] == "Key (K)"
    assert page.picture("Key (K)")["rows"]["chosen"] is None


def test_each_step_speaks_of_its_own_pictures():
    page = attention(view="steps")
    dots = page.drawn("keys") @ page.drawn("queries")[5]
    if "rotated-keys" in str(page.views):
        dots = page.drawn("rotated-keys") @ page.drawn("rotated-queries")[5]
    best = int(dots.argmax())
    assert f"the key of {named(page.tokens[best])} best" in page.finding
    assert numbers_in(page.finding)[-1:] == as_percent(
        page.scene.trace["decoder.1.attn.pattern"][2, 5, best]
    )
    for title in ("Key (K)", "Value (V)"):
        assert page.picture(title)["rows"]["chosen"] == best
        assert named(page.tokens[best]) in page.picture(title)["title"]
    assert numbers_in(page.caption["example"])[-1:] == as_figures(dots.max())

    page.choose(attention_step="compare")
    bars = (page.drawn(id).max() for id in ("scaled-row", "unscaled-row"))
    assert numbers_in(page.finding)[:2] == as_percent(*bars)
    root = f"√{page.scene.config.d_head}"
    assert f"{root} times the size of one term. Dividing by {root} undoes" in page.words("step")

    page.choose(attention_step="gather")
    parts = page.drawn("pattern")[5] * numpy.linalg.norm(page.drawn("values-to-blend"), axis=-1)
    assert f"the value of {named(page.tokens[parts.argmax()])}" in page.finding
    assert numbers_in(page.caption["example"])[-1:] == as_figures(
        page.drawn("blended-values")[5, 0]
    )
    assert "switched off" in page.choose(ablated="1.2").finding

    page.choose(attention_step="concatenate", ablated="")
    blends = page.drawn("concatenated")[5].reshape(page.scene.config.n_heads, -1)
    longest, length = numpy.linalg.norm(blends, axis=-1).argmax(), page.drawn("output")[5]
    assert numbers_in(page.finding)[2:] == as_figures(longest, numpy.linalg.norm(length))


def test_nothing_is_found_or_glossed_before_two_tokens_are_picked():
    page = attention(view="find")
    assert page.finding.startswith("Pick two tokens") and "%" not in page.finding
    assert not page.all("note")
    assert "A head is labelled" in page.choose(order="sink").words("note")


def test_the_ranking_is_told_as_it_is_listed():
    page = attention(view="find", queries="5", keys="3")
    rows = page.rows("best first")
    layer, head = map(int, rows[0][0].split("."))
    assert f"strongest in head {head} of layer {layer}" in page.finding
    assert numbers_in(page.finding)[2:] == as_percent(rows[0][1], rows[len(rows) // 2][1])
    assert "hides later tokens" in page.choose(queries="1").finding
    page = attention("built", **EVEN, view="find", queries="2", keys="1")
    assert page.finding.startswith("No head stands out.")
    assert "so no head stands out" in page.choose(order="sink").finding


def test_a_saved_file_speaks_of_the_same_row_whichever_token_is_marked():
    page = attention()
    live = {page.choose(token=token).finding for token in (2, 5)}
    page.host.is_recording = True
    saved = {page.choose(token=token).finding for token in (2, 5)}
    assert len(live) == 2 and len(saved) == 1
    page.host.is_recording = False
    assert saved < {page.choose(token=token).finding for token in range(6)}


@pytest.mark.exhaustive
@pytest.mark.parametrize(("model", "place"), [("gpt2", "the first token"), ("bert", "“[SEP]”")])
def test_every_head_that_rests_says_why(model, place):
    text, key = OPENINGS[model].text, 0 if model == "gpt2" else -1
    page = Captioned("attention", model, text=text)
    for layer, patterns in enumerate(oracle.outputs(model, text).attentions):
        for head, pattern in enumerate(patterns[0]):
            share = pattern[1:, key].mean() if model == "gpt2" else pattern[:, key].mean()
            finding = page.choose(layer=layer, head=head).finding
            says_so = REST in finding and finding.endswith(f"{place}.")
            assert says_so if share > 0.5 else share > 0.14 or not says_so, (layer, head)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("model", "link"),
    [
        ("gpt2", "“fluent” gives 39% of its attention to “Italy” and 41% to “He”"),
        ("bert", "“[MASK]” gives 63% of its attention to “france”"),
        ("t5", "“gesehen” gives 97% of its attention to “habe”"),
    ],
)
def test_a_model_opens_on_a_head_that_links_two_words(model, link):
    text, (layer, head) = OPENINGS[model]
    assert link in Captioned("attention", model, text=text, layer=layer, head=head).finding
