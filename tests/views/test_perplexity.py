"""A text's perplexity on the Next token page, against Hugging Face's loss."""

import math

import pytest
import torch
import transformers as hf

from tests.support import oracle
from tests.support.visitor import OneModel, Visit
from transformer.analysis import Cell
from transformer.analysis.explain import explain

TEXT, TARGET = "The cat sat on the mat.", "Die Katze"


def with_id(visit, id):
    return next((view for view in visit.views if view.get("id") == id), None)


def assert_is_e_to_the_loss(visit, loss, count):
    tokens, mean, perplexity = with_id(visit, "perplexity")["rows"][0]["cells"]
    assert tokens["value"] == count
    assert mean["value"] == pytest.approx(loss / math.log(2), rel=1e-4)
    assert perplexity["value"] == pytest.approx(math.exp(loss), rel=1e-3)
    titled = with_id(visit, "surprise")["title"].partition("Perplexity: ")[2]
    assert float(titled.replace(",", "")) == pytest.approx(math.exp(loss), rel=6e-3)
    for figure in (mean, perplexity):
        working = explain(visit.scene.numbers, Cell.parse(figure["cell"])).working
        assert working.result == pytest.approx(figure["value"], rel=1e-4)


@torch.no_grad()
def test_a_decoders_is_e_to_its_loss_whatever_the_sampling():
    ids = oracle.tokenizer("gpt2")(TEXT, return_tensors="pt").input_ids
    loss = float(oracle.theirs("gpt2")(ids, labels=ids).loss)
    visit = Visit("next-token", "gpt2", text=TEXT, temperature=0.5, top_k=2, token=2)
    assert_is_e_to_the_loss(visit, loss, ids.numel() - 1)


@torch.no_grad()
def test_an_encoder_decoders_counts_its_target_to_the_end_token():
    source, target = (
        oracle.tokenizer("t5")(text, return_tensors="pt").input_ids
        for text in (f"translate English to German: {TEXT}", TARGET)
    )
    loss = float(oracle.theirs("t5")(source, labels=target).loss)
    visit = Visit("next-token", "t5", text=TEXT, target=TARGET)
    assert_is_e_to_the_loss(visit, loss, target.numel())
    assert "“</s>”, counts too" in with_id(visit, "perplexity")["legend"]


@pytest.mark.parametrize(
    ("link", "reason"),
    [
        ({"model": "tiny", "text": "I"}, "a text needs two"),
        ({"model": "built", "recipe": "stacks:encoder"}, "this is no test of guessing"),
    ],
)
def test_where_there_is_none_the_page_says_why(link, reason):
    visit = Visit("next-token", **link)
    assert reason in visit.view("note")["text"] and not with_id(visit, "perplexity")
    assert "Perplexity" not in with_id(visit, "surprise")["title"]


@pytest.mark.parametrize("kind", [hf.BertForSequenceClassification, hf.BertForTokenClassification])
def test_a_classifier_has_none(kind, tiny_folder, tmp_path):
    kind.from_pretrained(tiny_folder("bert")).save_pretrained(tmp_path)
    oracle.tokenizer("bert").save_pretrained(tmp_path)
    visit = Visit("next-token", "own", OneModel(tmp_path), text=TEXT)
    assert "chooses among labels" in visit.view("note")["text"]


def test_a_decoder_that_sees_ahead_is_not_fairly_scored():
    assert (
        "no fair test" in with_id(Visit("next-token", "tiny", off="mask"), "perplexity")["legend"]
    )
