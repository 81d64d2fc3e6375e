"""Break it, with a model that reads images."""

import pytest
import torch

from tests.support.image_models import TINY, noise, save_tiny, their_pixels
from tests.support.small_models import SmallModels
from tests.support.visitor import OneModel, Visit
from transformer import load
from transformer.analysis import breaking


def finding(visit):
    return visit.view("heading")["caption"]["finding"]


def test_reversing_moves_whole_patches_and_leaves_the_margin(tmp_path):
    model = load(save_tiny("vit-oblong", tmp_path), "cpu")
    image, side = noise(21, 14), model.config.patch_size
    boxes = [(x, y, x + side, y + side) for y in range(0, 12, side) for x in range(0, 20, side)]
    expected = image.copy()
    for box, source in zip(boxes, reversed(boxes), strict=True):
        expected.paste(image.crop(source), box)
    assert breaking.reversed_inputs(model.trace(image)).pixels == expected.tobytes()


def test_only_the_positions_tell_the_order_of_the_patches():
    visit = Visit("build", "viewer", SmallModels(), view="break", look="order")
    assert "Reversing the patches changes a token’s numbers by up to" in finding(visit)
    assert "leaves each token’s numbers as they were" in finding(visit.choose(off="positions"))


def test_the_gradient_in_each_layer_is_hugging_faces(tmp_path):
    folder, image = save_tiny("vit", tmp_path), noise()
    theirs = TINY["vit"][0].from_pretrained(folder)
    output = theirs(
        their_pixels(folder, image), labels=torch.tensor([0]), output_hidden_states=True
    )
    expected = [
        float(g.norm()) for g in torch.autograd.grad(output.loss, output.hidden_states[:-1])
    ]
    assert breaking.gradient_sizes(load(folder, "cpu").trace(image)) == pytest.approx(
        expected, 1e-3
    )


def test_a_model_with_no_labels_offers_no_gradient(tmp_path):
    models = OneModel(save_tiny("dinov2", tmp_path))
    visit = Visit("build", "own", models, view="break", look="gradient")
    assert "the vector of" in finding(visit).lower() and "“look=gradient” is not" in visit.notices


def test_an_explanation_of_the_reversed_picture_borrows_no_thumbnails():
    visit, cell = Visit("build", "viewer", SmallModels()), "encoder.0.resid_post"
    assert "is_of_another_image" not in visit.choose(explain=f"{cell}[1,0]").view("explanation")
    assert visit.choose(explain=f"reversed({cell})[1,0]").view("explanation")["is_of_another_image"]
