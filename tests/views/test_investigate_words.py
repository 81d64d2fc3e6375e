"""What Investigate's captions say, against fresh passes and the numbers that are drawn."""

import math

import pytest
import torch

from tests.support import oracle
from tests.support.findings import named
from tests.support.reader import Reader
from transformer.views.common.phrases import figure, percent
from transformer.views.glossary.cards import card
from transformer.views.glossary.terms import articles
from transformer.views.investigate.compare import TOOLS
from transformer.views.investigate.questions import TABS

TEXT, SECOND = "I pray you, my good", "I pray you, a good"
OVERFLOWING = {"recipe": "layers:12,width:16,head_size:4,mlp:64,init:unit", "off": "residual,norm"}


def finding(page):
    return page.view("heading")["caption"]["finding"]


def opened(view, model="tiny", **link):
    return Reader("investigate", model, **{"view": view, "text": TEXT} | link).settle()


def chances(text, **edits):
    return oracle.ours("tiny").trace(text, edits=edits)["next_logits"].softmax(-1)


def test_the_start_names_the_answer_and_fills_every_row_of_cards():
    page = opened("start")
    assert f"“lord”, with a probability of {percent(chances(TEXT).max())}" in finding(page)
    assert len(page.view("questions")["cards"]) == 6


def test_the_word_that_helps_most_is_the_one_whose_loss_costs_most():
    whole, answer = chances("And you my good").max(dim=0)
    shorter = {"And": " you my good", "you": "And my good", "my": "And you good"}
    without = {word: chances(text)[answer] for word, text in shorter.items()}
    word = min(without, key=without.get)
    page = opened("words", text="And you my good")
    said, shown = finding(page), [row[2] for row in page.rows("What each word adds")]
    assert shown[:3] == [*map(percent, without.values())]
    assert f"“{word}” helps most" in said
    assert ("the last word" in said) == bool(chances("And you my")[answer] < without[word])
    assert f"falls from {percent(whole)} to {percent(without[word])}" in said


def test_a_word_that_helps_almost_as_much_is_named_too():
    page = opened("words", "bert", text="The capital of France is [MASK].")
    first, second = sorted(page.rows("What each word adds"), key=lambda row: -row[1])[:2]
    assert second[1] > 0.95 * first[1]
    assert finding(page).endswith(f"“{second[0].strip('·')}” helps almost as much.")


def test_no_word_stands_out_when_each_is_replaced_by_itself():
    assert "stands out" in finding(opened("words", "by-hand", text="how how", stand_in="how"))


def test_the_layer_that_settles_is_the_one_in_the_grid():
    page = opened("lens")
    _, *rows = page.view("chips")["rows"]
    column = [row[-1]["label"] for row in rows]
    last_miss = max(at for at, label in enumerate(column) if label != column[-1])
    since = "the last layer" if last_miss == len(column) - 2 else f"layer {last_miss}"
    assert f"in {since}," in finding(page)
    assert f"would have said “{column[last_miss].strip('·')}”" in finding(page)
    assert "is not the model’s answer" in finding(page.set("Answer", "the"))


def test_the_part_that_does_most_is_the_largest_in_the_table():
    page = opened("attribution")
    first, second = chances(TEXT).topk(2).values
    part, adds, _ = max(page.rows("The largest"), key=lambda row: row[1])
    assert f"scores {figure(math.log(first / second))} more" in finding(page)
    assert f"adds most to “lord” directly: {figure(adds)}." in finding(page)
    assert part in finding(page) and f"({percent(second)})" in finding(page)


def test_the_head_that_helps_most_does_what_is_said_when_it_is_off():
    page, (whole, answer) = opened("ablation"), chances(TEXT).max(dim=0)

    def without(layer, head):
        edit = {f"decoder.{layer}.attn.z": lambda z: z.index_fill(0, torch.tensor(head), 0)}
        return chances(TEXT, **edit)[answer]

    config = page.scene.config
    heads = [(layer, n) for layer in range(config.decoder_layers) for n in range(config.n_heads)]
    (layer, head), second, *_ = sorted(heads, key=lambda each: without(*each))
    fall = f"falls from {percent(whole)} to {percent(without(layer, head))}."
    assert f"head {head} of layer {layer} (written {layer}.{head}) is missed most" in finding(page)
    assert finding(page).endswith(f"{fall} Next is head {second[1]} of layer {second[0]}.")
    assert page.picture("Change with each head")["scale"]["is_reversed"]  # so that it is orange
    assert "helps" not in page.words("sweep")
    assert finding(page.choose(ablated=f"{layer}.{head}")).endswith(f"off, “lord” {fall}")


def test_an_estimate_is_called_one():
    page = opened("ablation").type("I pray you, my")
    assert page.view("sweep")["state"] == "waiting" and "estimate" in finding(page)
    assert page.picture("Change with each head")["scale"]["is_reversed"]


def test_two_sentences_are_compared_by_their_real_numbers():
    page = opened("compare", second=SECOND, compare="predictions")
    assert all(percent(chances(text).max()) in finding(page) for text in (TEXT, SECOND))
    least = min(page.click("One word").chart("likeness")[0]["y"])
    assert "start out the same" in finding(page) and figure(least) in finding(page)
    page.select("Compare", "Attention")
    at = int(abs(page.picture("Difference")["values"]).argmax())
    first, second = (page.picture(title)["values"][at] for title in ("First", "Second"))
    assert f"{percent(first)} of its attention" in finding(page)
    labels = page.picture("Second")["rows"]["labels"]
    reader, read = (named(labels[each]) for each in divmod(at, len(labels)))
    assert f"but {reader} gives {read} {percent(second)}." in finding(page)
    share = page.click("Patching").settle().picture("one head")["values"].max()
    assert f"{percent(share)} of the way" in finding(page)


def test_a_comparison_of_attention_says_whether_the_guess_changes():
    for second in (SECOND, "He is a very good", TEXT):
        best = [int(chances(text).argmax()) for text in (TEXT, second)]
        page = opened("compare", second=second)
        guess = finding(page).split(" head ")[0]
        assert all(page.scene.trace.output_name(token) in guess for token in best)
        assert ("stays" in guess) == (best[0] == best[1])


def test_a_changed_word_is_named_as_each_sentence_has_it():
    page = opened("compare", text="my lord", second="my good")
    heads = range(page.scene.config.n_heads)
    told = [finding(page.choose(head=head)).partition(", but ")[2] for head in heads]
    # The first token can read only itself, so any change is in the row of the second.
    assert any(told) and all(each.startswith("“good” gives") for each in told if each)


def test_the_same_sentence_twice_is_said_to_be_alike():
    page = opened("compare", second=TEXT)
    assert "reads both sentences alike" in finding(page)
    assert "stay alike" in finding(page.click("One word"))


@pytest.mark.parametrize(
    ("model", "text", "second"),
    [
        ("tiny", "He grew up in Italy, so", "He grew up in France, so"),
        ("tiny", "I pray you, my good", "I you pray, my good"),
        ("by-hand", "hello world", "world hello"),
    ],
)
def test_a_comparison_opens_on_a_slightly_changed_sentence(model, text, second):
    page = opened("compare", model, text=text)
    assert page.control("Second sentence")["placeholder"] == second
    assert page.picture("Difference")["values"].any()
    assert (page.click("Swap the two").choices.text, page.own.second) == (second, text)


def test_one_word_has_no_second_sentence():
    assert "takes a second sentence" in opened("compare", text="I").words("message")


@pytest.mark.parametrize(
    "article", [each for each in articles() if "&second=" in each.see], ids=lambda each: each.title
)
def test_a_search_result_leaves_a_way_back_to_the_second_sentence(article):
    event = card(article)["event"]
    page = opened("compare").set("Second sentence", "My own words")
    assert "set aside" not in page.notices and "own_second" not in page.link
    page.go("Tokens").send(event | {"set": event["set"] | {"model": "tiny"}})
    assert page.own.second != "My own words" and "“My own words”" in page.notices
    assert page.click("Bring it back").own.second == "My own words"
    assert "set aside" not in page.notices


@pytest.mark.parametrize(
    "link", [*({"view": tab} for tab in TABS), *({"view": "compare", "compare": t} for t in TOOLS)]
)
def test_numbers_that_overflow_make_no_finding(link):
    page = Reader("investigate", "built", **OVERFLOWING | link, text="a b c", layer=11)
    assert finding(page) and "NaN" not in finding(page) and "alike" not in finding(page)


def test_a_translation_is_asked_about_where_the_two_sentences_part():
    page = Reader("investigate", "t5", text="I have seen the red car.")
    assert "after “habe” is “das”" in finding(page)
    page.choose(view="compare", compare="predictions")
    assert "“Auto”" in finding(page) and "“Haus”" in finding(page)


def test_the_neurons_that_help_are_sorted_by_a_number_that_explains_itself():
    page = Reader("feed-forward", "tiny", view="neuron", text=TEXT)
    helps = [row[-1] for row in page.rows("Neurons that help")]
    assert helps == sorted(helps, reverse=True) and helps[0] > helps[-1]
    assert (
        page.explain_row("Neurons that help", 3, 3).verdict() == [pytest.approx(helps[3], 1e-3)] * 2
    )
