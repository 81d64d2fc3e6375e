"""A scale is shared only while every picture can be read on it, and a full bar is 100%."""

import random

import pytest
import torch

from tests.support.pictures import pictures_on
from tests.support.visitor import Visit
from transformer.views.components.picture import scale_for
from transformer.views.components.shared_scales import MIN_SHARE, Extent, shared, step_between


def by_id(visit):
    return {picture["id"]: picture for picture in pictures_on(visit)}


def test_each_scale_covers_its_numbers_and_is_mostly_filled_by_them():
    rng = random.Random(28)
    for _ in range(300):
        starts = [rng.uniform(-3, 3) for _ in range(rng.randint(1, 5))]
        own = [Extent(start, start + 10 ** rng.uniform(-1, 2)) for start in starts]
        for numbers, scale in zip(own, shared(own), strict=True):
            assert scale.low <= numbers.low and numbers.high <= scale.high
            assert numbers.span >= MIN_SHARE * scale.span


def test_like_pictures_share_a_scale_across_an_unlike_one_and_so_do_zeros():
    wide, narrow = Extent(-2, 2), Extent(-0.1, 0.1)
    assert shared([Extent(-1, 1), narrow, wide, Extent(0, 0)]) == [wide, narrow, wide, wide]


@pytest.mark.parametrize(
    ("earlier", "later", "brief"),
    [
        (Extent(-64, 16), Extent(-8, 2), "÷ 8"),
        (Extent(-1, 1), Extent(-1234, 1234), "× 1,200"),
        (Extent(0, 1), Extent(50, 51), "moved"),
        (Extent(0, 1, is_log=True), Extent(-12, 1, is_log=True), "÷ 10¹²"),
    ],
)
def test_a_step_says_the_factor(earlier, later, brief):
    assert step_between(earlier, later)["brief"] == brief
    assert step_between(later, later) is None


def test_scaled_scores_have_their_own_scale_and_the_step_says_the_divisor():
    recipe = "layers:1,width:128,heads:2,head_size:64,mlp:16"
    shown = by_id(
        Visit("attention", "built", recipe=recipe, view="steps", attention_step="compare")
    )
    scores = shown["scores"]
    assert scores["rescaled"]["brief"] == "÷ 8" and shown["dot-products"]["rescaled"] is None
    assert scores["scale"].limit == pytest.approx(float(scores["values"].max()))


def test_t5s_vector_is_not_flat_after_its_norm():
    shown = by_id(Visit("layernorm", "t5"))
    for name in ("before", "standardized", "after"):
        assert shown[name]["values"].abs().max() >= MIN_SHARE * shown[name]["scale"].limit
    assert "smaller numbers, zoomed in" in shown["standardized"]["rescaled"]["sentence"]
    assert [each.get("xaxis") for each in shown["spread"]["data"]] == [None, "x2"]


def test_curves_that_are_powers_of_ten_apart_have_their_own_axes():
    recipe = "layers:12,width:16,heads:2,head_size:8,mlp:16,init:small,norm:none"
    visit = Visit("build", "built", recipe=recipe, view="break", look="gradient")
    before, after = (by_id(visit)[side]["layout"] for side in ("before", "after"))
    assert before["yaxis"]["range"] == after["yaxis"]["range"] and "annotations" not in after
    visit.choose(off="residual")
    before, after = (by_id(visit)[side]["layout"] for side in ("before", "after"))
    assert after["yaxis"]["range"][0] < before["yaxis"]["range"][0] - 9
    assert "times lower" in after["annotations"][0]["text"]


@pytest.mark.parametrize("temperature", [0.5, 1, 2])
def test_the_favourites_bar_is_as_long_as_its_probability(temperature):
    visit = Visit("next-token", "tiny", text="I pray you, my good", temperature=temperature)
    table = by_id(visit)["likeliest"]
    expected = (visit.scene.trace["logits"][-1] / temperature).softmax(-1).max()
    assert table["rows"][0]["cells"][2]["bar"] == pytest.approx(float(expected), rel=1e-4)
    assert "legend" not in table


def test_a_list_of_faint_probabilities_says_what_fills_a_bar():
    table = by_id(Visit("next-token", "random"))["likeliest"]
    favourite = table["rows"][0]["cells"][2]
    assert 0.1 < favourite["bar"] <= 1
    assert table["legend"] == f"A full bar is {100 * favourite['value'] / favourite['bar']:g}%."


def test_a_heatmap_of_faint_probabilities_ends_its_scale_at_the_largest():
    assert scale_for(torch.tensor([[0.01, 0.04]]), "probability").limit == pytest.approx(0.04)
    assert scale_for(torch.tensor([[0.01, 0.4]]), "probability").limit == 1
