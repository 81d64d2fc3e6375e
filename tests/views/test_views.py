"""Views that only some texts or choices bring out, against Hugging Face."""

import pytest
import torch
from torch.nn.functional import max_pool2d

from tests.support import oracle
from tests.support.visitor import Visit
from transformer.analysis.pairs import Pair
from transformer.views.attention import head_finder
from transformer.views.attention.patterns import AttentionView
from transformer.views.backprop import weights
from transformer.views.frame import explanation
from transformer.views.investigate import compare, models
from transformer.views.next_token import pictures as next_token


def attentions(text, model="gpt2"):
    return torch.cat(oracle.outputs(model, text).attentions)


def test_thinned_logits_are_real_and_keep_the_front_runners():
    scene = Visit("next-token", "gpt2", text=oracle.ANIMAL).scene
    _, drawn = next_token.vectors(scene, is_thinned=True)["items"]
    logits, places = oracle.outputs("gpt2", oracle.ANIMAL).logits[0, -1], drawn.columns.places
    assert len(places) < len(logits) / 10 and int(logits.argmax()) in places
    oracle.assert_close(drawn.values[0], logits[places], 1e-3)


def test_a_long_texts_thumbnails_show_the_largest_weight_of_each_block():
    text = " ".join([oracle.ANIMAL] * 23)
    shades = AttentionView(Visit("attention", "gpt2", text=text).scene).thumbnails()
    expected = max_pool2d(attentions(text), 16, ceil_mode=True)
    oracle.assert_close(shades / 254, expected, 1 / 254)


def test_find_the_head_counts_the_heads_that_rest_on_the_first_token():
    visit = Visit("attention", "gpt2", text=oracle.ANIMAL, view="find", queries=8, keys=0)
    warning, _ = head_finder.Finder(AttentionView(visit.scene, visit.own)).table(390)
    resting = int((attentions(oracle.ANIMAL)[:, :, 8, 0] > 0.5).sum())
    assert f" {resting} heads" in warning["notices"][0]["text"]


def test_sentences_of_different_lengths_differ_only_where_tokens_have_partners():
    first, second = "the big cat sat", "the cat sat"
    scene = Visit("investigate", "gpt2", text=first, second=second, view="compare").scene
    drawn = compare.attention(scene, Pair(scene.numbers), 400)["items"][-1]
    assert drawn.hidden[1].all() and drawn.hidden[:, 1].all() and drawn.values.isfinite().all()
    ours, theirs = (attentions(text)[scene.layer, scene.head] for text in (first, second))
    paired = [0, 2, 3]
    oracle.assert_close(drawn.values[paired][:, paired], ours[paired][:, paired] - theirs, 1e-4)


def test_a_second_model_is_asked_where_the_chosen_token_ends():
    link = {"text": "It is 2017 and she lives in", "view": "compare", "compare": "vector"}
    visit = Visit("investigate", "gpt2", second_model="smollm2", token=3, **link)
    assert visit.scene.labels[3] == " and"
    tables = models.pictures(visit.scene, visit.own, 400)
    for name, table in zip(("gpt2", "smollm2"), tables, strict=True):
        best = oracle.outputs(name, "It is 2017 and").logits[0, -1].softmax(-1).max()
        assert table["rows"][-1]["cells"][-1]["value"] == pytest.approx(float(best), abs=1e-3)


@pytest.mark.parametrize("path", ["attn.output.weight", "mlp.widen.bias", "attn_norm.gain", None])
def test_each_kind_of_weight_draws_the_gradient_that_its_cells_explain(path):
    matrix = f"decoder.blocks.*.{path}" if path else "token_table.weight"
    scene = Visit("backprop", "tiny", text="the king is", view="weights", matrix=matrix).scene
    assert weights.chosen(scene, matrix) == matrix.replace("*", str(scene.layer))
    largest = weights.largest_in(scene, weights.chosen(scene, matrix))
    *_, row = weights.making(scene, matrix, largest, 400)
    drawn = row["items"][-1]
    place = {"row": drawn.rows.places[0], "column": drawn.columns.places[-1]}
    cell = f"{drawn.name}[{','.join(str(place[axis]) for axis in drawn.index)}]"
    by_chain_rule = explanation.panel(scene, cell, [], None)["result"]
    assert float(drawn.values[0, -1]) == pytest.approx(by_chain_rule, rel=1e-3, abs=1e-6)


def test_a_loss_in_mid_sentence_is_for_the_token_that_really_follows():
    scene = Visit("backprop", "gpt2", text=oracle.ANIMAL, token=4).scene
    following = oracle.tokenizer("gpt2")(oracle.ANIMAL).input_ids[5]
    expected = -oracle.outputs("gpt2", oracle.ANIMAL).logits[0, 4].log_softmax(-1)[following]
    assert scene.numbers.backward.target == (4, following)
    assert scene.numbers.backward.gradients.loss == pytest.approx(float(expected), abs=1e-3)
