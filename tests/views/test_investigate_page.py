"""What the Investigate page finds, against Hugging Face's model with hooks on it."""

import pytest
import torch

from tests.support import hooked, oracle
from tests.support.browser.app import near
from tests.support.reader import Reader, printed, words_in
from transformer.trace.inputs import Inputs

DRINK = "When Mary and John went to the store, {} gave a drink to"
JORDAN = "Michael Jordan plays the sport of"
MARY, JOHN = 5335, 1757
EFFECTS, BY_TOKEN, BY_HEAD = "Change with each head", "Copying one token", "Copying one head"

pytestmark = pytest.mark.usefixtures("both_gpt2s")


def gpt2_inputs(text):
    return Inputs(tuple(oracle.tokenizer("gpt2").encode(text)))


def lead(inputs, *hooks):
    logits = hooked.logits(oracle.theirs("gpt2"), inputs, hooks)[-1]
    return float(logits[MARY] - logits[JOHN])


def explained(page):
    """The number in the panel, whose second opinion must agree."""
    recomputed, traced = page.verdict()
    assert recomputed == near(traced, 1e-3)
    return traced


def test_who_wrote_mary_and_when_the_model_knew():
    theirs, inputs = oracle.theirs("gpt2"), gpt2_inputs(DRINK.format("John"))
    page = Reader("investigate").click("Split the score")
    assert [page.fact("all the parts"), page.fact("the model’s own")] == [printed("2.006")] * 2
    assert [row[0] for row in page.rows("The largest")[1:3]] == ["head 9.6", "head 10.7"]
    part = "What each part adds", 9, 6
    assert page.cell(*part) == near(explained(page.explain(*part)))
    assert "head 9.6 adds directly" in page.words("explanation")

    logit = hooked.logits(theirs, inputs)[-1, MARY]
    assert page.choose(explain="").check("Without a rival").fact("all the parts") == near(
        logit, 0.01
    )
    assert page.click("Compare with “them”").link["rival"] == "them"
    page.set("Rival", "John").click("When did it know?")
    early = hooked.lens(theirs, inputs, "decoder.10.resid_pre")[-1]
    assert page.chart("lens-probability")[0]["y"][10] == near(early.softmax(0)[MARY])
    assert page.chart("lens-probability")[0]["y"][-1] == near(0.446, 5e-4)
    assert page.chart("lens-rank")[1]["y"][10] == 1 + int((early > early[JOHN]).sum())
    page.send(page.view("chips")["rows"][11][-1]["event"])
    assert explained(page) == near(early.softmax(0).max())
    assert (
        "decoder.9.resid_post[13," in page.follow("logit").follow("x").follow("x").link["explain"]
    )


def test_a_head_is_switched_off_on_every_page():
    theirs, inputs = oracle.theirs("gpt2"), gpt2_inputs(DRINK.format("John"))
    page = Reader("investigate").click("Split the score").click("Which heads matter?")
    assert page.picture("estimated")  # it stands in until the sweep is done
    assert "estimated" not in page.swept().words("pictures")
    assert "The map is now exact. The estimate that it showed at first was" in page.words("sweep")
    assert page.rows("Probabilities")[0][:2] == ["·Mary", printed("0.4460")]
    for head, after in (("10.7", "2.808"), ("9.9", "2.191"), ("8.10", "1.652")):
        assert page.choose(ablated=head).fact("after") == printed(after)
        assert page.cell(EFFECTS, *map(int, head.split("."))) == near(float(after) - 2.006, 1e-3)
        if head != "8.10":
            assert "ablated" not in page.click(f"head {head} ×").link
    assert explained(page.explain(EFFECTS, 8, 10)) == near(1.652 - 2.006, 1e-3)
    assert "With only head 8.10 off" in page.follow("after").words("explanation")

    hook = hooked.setting(theirs, "decoder.8.attn.z", 10)
    without = hooked.logits(theirs, inputs, [hook])[-1].softmax(0)[MARY]
    assert "One head is switched off" in page.go("Generate").words("notices")
    assert {row[0]: row[1] for row in page.rows("Likeliest")}["·Mary"] == near(without, 5e-5)
    page.go("Attention").choose(explain="decoder.8.attn.z[10,13,0]")
    assert "This head is switched off" in page.words("explanation") and page.verdict()[1] == 0


def test_a_long_texts_sweep_waits_with_an_estimate_in_its_place():
    page = Reader("investigate", view="ablation", text="cat " * 60)
    assert page.view("sweep")["state"] == "waiting" and page.picture("estimated")


def test_one_sentence_is_patched_into_another():
    theirs = oracle.theirs("gpt2")
    first, second = (gpt2_inputs(DRINK.format(name)) for name in ("John", "Mary"))
    start, end = lead(first), lead(second)
    page = Reader("investigate").click("Patch one into the other").swept()
    for title, name, layer, place in (
        (BY_TOKEN, "decoder.8.resid_pre", 8, 9),
        (BY_HEAD, "decoder.8.attn.z", 8, 10),
    ):
        hook = hooked.setting(theirs, name, place, hooked.value_of(theirs, second, name))
        assert page.cell(title, layer, place) == near((lead(first, hook) - start) / (end - start))
    assert explained(page.explain(BY_HEAD, 8, 10)) > 0.2

    page.choose(explain="").set("Second sentence", "When <b>Seán</b> left")
    assert "the first has 14 and the second 10" in page.words("message")
    assert {"·drink", "·<", "án"} <= set(page.words("aligned").split())


def test_two_sentences_are_compared():
    page = Reader("investigate").click("Compare two sentences")
    river, money = (oracle.outputs("gpt2", page.link[name]) for name in ("text", "second"))
    banks = (each.hidden_states[6][0, -1] for each in (river, money))
    cosines = page.chart("likeness")[0]["y"]
    assert cosines[0] == near(1) and cosines[6] == near(torch.cosine_similarity(*banks, dim=0))
    best = river.logits[0, -1].softmax(0).max()
    assert page.click("Predictions").rows("Probabilities")[0][1] == near(best, 5e-5)
    page.select("Compare", "Attention").click("Most different head")
    layer, head = (int(page.link[name]) for name in ("layer", "head"))
    gaps = torch.cat(river.attentions) - torch.cat(money.attentions)
    assert divmod(int(gaps.square().sum(dim=(2, 3)).argmax()), 12) == (layer, head)
    assert page.cell("Difference", 7, 4) == near(gaps[layer, head, 7, 4])
    assert explained(page.explain("Difference", 7, 4)) == near(gaps[layer, head, 7, 4])


def test_which_words_mattered_and_two_models():
    page = Reader("investigate", text=JORDAN, view="words").swept()
    assert max(page.rows("each word")[:2], key=lambda row: row[1])[0] == "·Jordan"
    page.click("What if a word changes?").select("Compare with", "DistilGPT-2")
    best = page.click("Predictions").rows("DistilGPT-2")[0][1]
    assert best == near(oracle.outputs("distilgpt2", JORDAN).logits[0, -1].softmax(-1).max())


def test_an_encoder_decoder():
    page = Reader("investigate", "t5").click("Patch one into the other").swept()
    car = page.click("Encoder").swept().strip["encoder"]["labels"].index("·car")
    assert page.cell(BY_TOKEN, 0, car) == near(1, 1e-3)  # the whole difference
    page.click("Which parts chose it?")
    assert page.fact("all the parts") == near(page.fact("the model’s own"), 2e-3)

    crossing = ",".join(f"cross.{layer}.{head}" for layer in range(6) for head in range(8))
    page = Reader("next-token", "t5", text=page.choices.text, ablated=crossing)
    assert "48 heads" in page.words("notices") and "Auto" not in words_in(page.tokens)
    assert "Auto" in words_in(page.click("Restore all").tokens)


def test_a_post_norm_model():
    page = Reader("investigate", "by-hand", text="hello world", view="attribution")
    assert "post-norm" in page.words("message")
    page.click("Switch heads off instead").select("A head that is off sends", "its average").swept()
    assert page.cell(EFFECTS, 0, 1) == near(explained(page.explain(EFFECTS, 0, 1)))
    assert "no token for “cat”" in page.choose(explain="").set("Answer", "cat").words("message")
