"""The Backprop page for an image, against autograd on Hugging Face's model."""

import pytest
import torch
from torch.nn.functional import cross_entropy

from tests.support import image_models
from tests.support.explanations import check, walk
from tests.support.image_pages import assert_whole_caption, opened_with_theirs, picture_called
from tests.support.picture_files import saved
from tests.support.small_models import SmallModels
from tests.support.visitor import Visit
from transformer.analysis import Cell
from transformer.experiments import own_images
from transformer.images.photographs import PHOTOGRAPHS
from transformer.images.reading import read_image
from transformer.scene import teaching
from transformer.views.backprop import pixels as pixel_view
from transformer.views.backprop import weights
from transformer.views.backprop.page import IMAGE_TABS
from transformer.views.common.phrases import figure

DOG = torch.tensor([3])


def column_of(visit, id, column):
    rows = picture_called(visit, id)["rows"]
    return {row["cells"][0]["text"]: row["cells"][column] for row in rows}


def take_the_step(visit):
    controls = visit.view("controls")["controls"]
    return visit.send(next(x["event"] for x in controls if x["label"] == "Take this step"))


@pytest.mark.parametrize("name", image_models.CLASSIFIERS)
def test_the_gradient_over_the_pixels_is_autograds(name, tmp_path):
    visit, model, pixels = opened_with_theirs(name, tmp_path, "backprop", right_word="dog")
    cross_entropy(model(pixels.requires_grad_()).logits, DOG).backward()
    rows, columns = visit.scene.config.patch_grid
    by_pixel = pixels.grad[0].norm(dim=0)[: 4 * rows, : 4 * columns]
    by_patch = by_pixel.reshape(rows, 4, columns, 4).norm(dim=(1, 3)).flatten()
    for id, expected in (("pixel-gradient", by_pixel), ("patch-gradient", by_patch[None])):
        assert torch.allclose(picture_called(visit, id)["picture"].values, expected, atol=1e-5)
    row, column = divmod(int(by_patch.argmax()), columns)
    said = f"row {row}, column {column}. The gradient there has a size of {figure(by_patch.max())}"
    stands_out = by_patch.max() >= 1.5 * by_patch.median()
    assert (said if stands_out else "No patch stands out") in assert_whole_caption(visit)["finding"]
    names = [pixel_view.BY_PIXEL, pixel_view.BY_PATCH, pixel_view.BY_COLOUR]
    walk(visit.scene.trace, names, 3, visit.scene.numbers)


def test_every_tab_and_every_weight_can_be_shown(tmp_path):
    visit, *_ = opened_with_theirs("dinov2-classifier", tmp_path, "backprop")
    for tab in IMAGE_TABS:
        assert "text" not in str(assert_whole_caption(visit.choose(view=tab))).replace("text m", "")
    for matrix in weights.listed_weights(visit.scene):
        assert_whole_caption(visit.choose(view="weights", matrix=matrix))


def test_a_step_does_what_it_forecast_and_what_sgd_does_to_both_pictures(tmp_path):
    link = {"view": "update", "right_word": "dog", "step_rate": 0.01, "other_image": "rocket"}
    visit, model, coffee = opened_with_theirs("vit", tmp_path, "backprop", **link)
    rocket = image_models.their_pixels(tmp_path, read_image(PHOTOGRAPHS["rocket"].path))
    cross_entropy(model.requires_grad_()(coffee).logits, DOG).backward()
    torch.optim.SGD(model.parameters(), 0.01).step()
    tables = {"own-guesses": coffee, "other-guesses": rocket}
    forecast = {id: column_of(visit, id, 2) for id in tables}
    check(visit.scene.numbers, Cell.parse(forecast["other-guesses"]["dog"]["cell"]))

    take_the_step(visit).reload()
    assert "taught to say “dog”" in visit.notices
    for id, pixels in tables.items():
        chances = model(pixels).logits[0].softmax(dim=-1).tolist()
        for label, chance in zip(model.config.id2label.values(), chances, strict=True):
            assert forecast[id][label]["value"] == pytest.approx(chance, abs=1e-4)
            assert column_of(visit, id, 2)[label]["value"] == pytest.approx(chance, abs=1e-4)


def test_a_step_on_an_upload_is_its_owners_alone():
    visit, name = Visit("backprop", "viewer", SmallModels(), view="update"), "own-0123456789ab"
    own_images.keep(visit.host.visitor, name, saved(image_models.noise(), "PNG"))
    assert len(take_the_step(visit.choose(image=name)).scene.loaded.steps) == 1
    assert not teaching.parse_steps(visit.choices.taught, visit.scene.loaded.untaught)


def test_a_model_with_too_many_patches_says_so(monkeypatch):
    monkeypatch.setattr(teaching, "MAX_IMAGE_TOKENS", 64)
    assert "makes 65" in Visit("backprop", "viewer", SmallModels()).view("message")["text"]
