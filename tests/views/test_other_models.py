"""What the pages show of BERT, SmolLM2 and a classifier, against Hugging Face."""

import shutil

import pytest
import torch

from tests.support import oracle
from tests.support.browser.app import near
from tests.support.reader import Reader, printed
from tests.support.visitor import OneModel

ATTENTION, FEED_FORWARD = "Q|K|V|head 0|blend|heads|add", "widen|narrow|add"


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("gpt2", f"token|+ position|in|norm|{ATTENTION}|norm|{FEED_FORWARD}|norm"),
        ("t5", f"token|norm|token|in|norm|{ATTENTION}|norm|{ATTENTION}|norm|{FEED_FORWARD}|norm"),
        ("bert", f"token|+ position|+ part|norm|in|{ATTENTION}|norm|{FEED_FORWARD}|norm|norm"),
    ],
)
def test_the_overviews_stages_follow_the_architecture(model, expected):
    bands = Reader("", model, layer=0, head=0, detail=1).view("overview")["bands"]
    stages = [column for band in bands for column in band["columns"] if column["kind"] != "blocks"]
    assert "|".join(stage["title"] for stage in stages) == expected


def test_bert_fills_a_gap_and_looks_both_ways():
    page = Reader("next-token", "bert", text="The capital of France is [MASK].")
    assert page.rows("Likeliest")[0][:3:2] == ["paris", printed("0.4168")]
    assert page.click("Put “paris” in this place").choices.text == "The capital of France is paris."

    wide = "The animal didn't cross the street because it was too wide."
    page.go("Attention").type(wide).click("Find the head")
    pair = {"queries": page.tokens.index("it"), "keys": page.tokens.index("street")}
    page.send({"set": pair, "action": "best_head"})
    assert page.rows("144 heads")[0][:2] == ["6.10", near(0.59, 0.005)]
    upper = oracle.outputs("bert", wide).attentions[6][0, 10, 2, 12]
    assert page.cell("Head 6.10", 2, 12) == near(upper)
    assert page.picture("Head 6.10")["hidden"] is None
    page.choose(text=wide.replace("wide", "tired"), queries=10, keys=8)
    assert page.rows("144 heads")[0][1] < 0.235


def test_smollm2_and_the_position_schemes():
    page = Reader("", "smollm2", text="The Eiffel Tower is located in the city of")
    best = page.view("layers")["prediction"]["candidates"][0]
    assert (best["label"], best["probability"]["value"]) == ("·Paris", printed("0.8810"))
    page.go("Positions").click("Four schemes")
    learned = oracle.theirs("gpt2").transformer.wpe.weight[2, 3].item()
    assert page.cell("Learned (GPT-2)", 2, 3) == near(learned)
    speed = oracle.theirs("smollm2").model.rotary_emb.inv_freq[4]
    assert page.cell("Rotary turns (SmolLM2)", 9, 4) == near(torch.cos(9 * speed))
    bias = oracle.theirs("t5").encoder.block[0].layer[0].SelfAttention.compute_bias(51, 51)
    assert page.cell("Relative bonus (T5)", 30, 2) == near(bias[0, 2, 50, 30].item())
    page.click("Rotation")
    assert (
        page.cell("The score", 5, 2)
        == near(page.cell("The score", 20, 17))
        != page.cell("The score", 5, 3)
    )


def test_a_classifiers_pages_show_the_label_of_the_whole_text(tiny_folder, tmp_path):
    folder = shutil.copytree(tiny_folder("gpt2"), tmp_path / "classifier")
    theirs = oracle.hf.GPT2ForSequenceClassification.from_pretrained(
        folder, id2label=dict(enumerate("abc")), pad_token_id=50256
    )
    torch.manual_seed(0)
    oracle.randomize(theirs)
    theirs.save_pretrained(folder)
    first, second = "A fine film<|endoftext|>", "A very dull film"

    def expected(text):
        logits = oracle.run(theirs, oracle.tokenizer("gpt2"), text).logits[0]
        return {label: near(p, 1e-3) for label, p in zip("abc", logits.softmax(-1), strict=True)}

    def column(rows, at):
        return {row[0]: row[at] for row in rows}

    page = Reader("next-token", "own", OneModel(folder), text=first)
    assert column(page.rows("Labels for the whole text"), 2) == expected(first)
    page.go("Investigate").choose(view="compare", compare="predictions", second=second, token=0)
    rows = page.rows("Probabilities for the whole text")
    assert (column(rows, 1), column(rows, 2)) == (expected(first), expected(second))
    assert "end in different places" in page.choose(compare="patching").words("message")
