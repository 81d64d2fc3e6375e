"""The Investigate page for an image, against Hugging Face on the same changed pixels."""

import pytest
import torch
from PIL import Image

from tests.support import image_models
from tests.support.explanations import check
from tests.support.image_pages import (
    assert_whole_caption,
    finding_of,
    opened_with_theirs,
    picture_called,
)
from tests.support.reader import CachingModels
from tests.support.small_models import SmallModels
from tests.support.visitor import Visit
from transformer.analysis import Cell
from transformer.analysis.goal import outputs_of
from transformer.errors import InputError
from transformer.views.common.phrases import percent
from transformer.views.components.overlay import parse_patches
from transformer.views.investigate import sweeps


def chances_in(visit, column):
    rows = picture_called(visit, "probabilities")["rows"]
    return {row["cells"][0]["text"]: row["cells"][column]["value"] for row in rows}


def their_chances(model, pixels):
    chances = model(pixels).logits[0].softmax(dim=-1).tolist()
    return dict(zip(model.config.id2label.values(), chances, strict=True))


def box_of(position, config):
    (row, column), side = divmod(position - 1, config.patch_grid[1]), config.patch_size
    return column * side, row * side, (column + 1) * side, (row + 1) * side


def on_the_canvas(visit):
    config, photo = visit.scene.config, picture_called(visit, "covering")["photo"]
    return Image.frombytes("RGB", (config.image_width, config.image_height), photo.pixels)


@pytest.mark.parametrize("name", ["vit", "vit-oblong"])
@pytest.mark.parametrize("shuffle", [0, 3])
def test_the_labels_are_those_of_the_picture_as_it_is_painted(name, shuffle, tmp_path):
    visit, model, pixels = opened_with_theirs(name, tmp_path, "investigate")
    config, original = visit.scene.config, on_the_canvas(visit)
    painted = on_the_canvas(visit.choose(covered="2-4.11", shuffle=shuffle))
    boxes = [box_of(position, config) for position in range(1, config.context)]
    tiles = [[each.crop(box).tobytes() for box in boxes] for each in (original, painted)]
    assert sorted(tiles[0]) == sorted(tiles[1]) and (tiles[0] != tiles[1]) == bool(shuffle)

    for position in (2, 3, 4, 11):
        painted.paste((128, 128, 128), box_of(position, config))
    before = their_chances(model, pixels)
    after = their_chances(model, image_models.their_pixels(tmp_path, painted))
    assert chances_in(visit, 1) == pytest.approx(before, abs=1e-5)
    assert chances_in(visit, 2) == pytest.approx(after, abs=1e-5)
    best, finding = max(before, key=before.get), assert_whole_caption(visit)["finding"]
    assert finding.startswith(f"With 4 of the {len(boxes)} patches covered")
    assert percent(before[best]) in finding and percent(after[best]) in finding
    check(visit.scene.numbers, Cell("tampered(logits)", (0, 1)))


def test_painting_outlasts_a_reload_but_not_another_picture():
    visit = Visit("investigate", "viewer", SmallModels(), covered="1-64", shuffle=2)
    assert finding_of(visit.reload()).startswith(
        "With every patch covered and the picture shuffled"
    )
    assert "Hide parts of the picture" in finding_of(visit.choose(image="rocket"))


def test_a_covered_patch_stays_covered_wherever_it_is_moved():
    visit = Visit("investigate", "viewer", SmallModels(), covered="2-4.11")

    def hidden():
        canvas, config = on_the_canvas(visit), visit.scene.config
        covered = parse_patches(visit.own.covered, range(1, config.context))
        return sorted(canvas.crop(box_of(at, config)).tobytes() for at in covered)

    at_first = hidden()
    for label in ("Shuffle the patches", "Shuffle again", "Put back in order"):
        buttons = visit.view("controls")["controls"]
        visit.send(next(each["event"] for each in buttons if each["label"] == label))
        assert hidden() == at_first
    assert (visit.own.covered, visit.own.shuffle) == ("2-4.11", 0)


@pytest.mark.parametrize("view", ["lens", "attribution", "ablation"])
def test_the_other_tabs_say_that_they_read_the_original(view):
    visit = Visit("investigate", "viewer", SmallModels(), view=view).settle()
    assert "original picture" not in visit.notices
    assert "original picture" in visit.choose(shuffle=1).settle().notices


def test_patches_that_the_picture_lacks_are_refused_and_can_be_cleared():
    visit = Visit("investigate", "viewer", SmallModels(), covered="60-70")
    assert "numbered 1 to 64" in visit.view("message")["text"]
    clear = visit.view("controls")["controls"][-1]
    assert_whole_caption(visit.send(clear["event"]))


def test_the_lens_and_the_parts_agree_with_hugging_face(tmp_path):
    visit, model, pixels = opened_with_theirs("vit", tmp_path, "investigate", view="lens")
    outputs = image_models.run(model, pixels)
    rows = picture_called(visit, "lens")["rows"]
    for row, hidden in zip(rows, outputs.hidden_states, strict=True):
        best = model.classifier(model.vit.layernorm(hidden)[0, 0]).softmax(dim=-1).max(dim=-1)
        assert row["cells"][1]["text"] == model.config.id2label[int(best.indices)]
        assert row["cells"][2]["value"] == pytest.approx(float(best.values), abs=1e-4)
    assert_whole_caption(visit)
    assert_whole_caption(visit.choose(view="attribution"))
    first, second = outputs.logits[0].topk(2).values
    total, _ = visit.view("facts")["facts"][-2]
    assert total["value"] == pytest.approx(float(first - second), abs=1e-4)


def test_each_pictures_heads_are_swept_afresh_and_match_hugging_face(tmp_path):
    visit, model, pixels = opened_with_theirs("vit", tmp_path, "investigate", view="ablation")
    visit.settle().choose(image="rocket").settle().choose(image="coffee").settle()
    coffee = picture_called(visit, "head-effects")["values"]
    assert_whole_caption(visit)
    scores = model(pixels).logits[0].log_softmax(dim=-1)
    outputs = [each for name, each in model.named_modules() if name.endswith("o_proj")]
    for layer, head in ((0, 2), (1, 0)):
        kept = torch.arange(24) // 8 != head
        with outputs[layer].register_forward_pre_hook(lambda _, z, kept=kept: z[0] * kept):
            change = model(pixels).logits[0].log_softmax(dim=-1) - scores
        assert float(coffee[layer, head]) == pytest.approx(float(change[scores.argmax()]), abs=1e-4)
    rocket = picture_called(visit.choose(image="rocket").settle(), "head-effects")["values"]
    assert not torch.allclose(rocket, coffee, atol=1e-3)


def test_a_long_sweep_waits_with_an_estimate_and_can_be_stopped(monkeypatch):
    monkeypatch.setattr(sweeps, "MAX_AUTOSTART_PRODUCTS", 0)
    visit = Visit("investigate", "viewer", SmallModels(), view="ablation")
    assert "quick estimate" in visit.view("sweep")["text"]
    assert visit.act("sweep").act("cancel_sweep").view("sweep")["state"] != "running"
    assert visit.act("sweep").settle().view("sweep")["state"] == "done"


@pytest.mark.parametrize("path", ["investigate", "backprop"])
def test_a_model_with_no_labels_says_so_and_offers_one_that_has_them(path, tmp_path):
    visit, *_ = opened_with_theirs("dinov2", tmp_path, path)
    for tab, _ in visit.view("heading")["tabs"][0]["options"]:
        message = visit.choose(view=tab).view("message")
        assert message["title"] == "This model gives no labels"
        assert "ViT" in message["buttons"][0]["label"]


def test_a_label_is_found_by_any_of_its_names(tmp_path, monkeypatch):
    model_class, settings, preprocessor = image_models.TINY["vit"]
    names = ["tiger cat", "tabby, tabby cat", *(f"thing {at}" for at in range(20))]
    many = settings | {"id2label": dict(enumerate(names))}
    monkeypatch.setitem(image_models.TINY, "many", (model_class, many, preprocessor))
    visit, model, pixels = opened_with_theirs("many", tmp_path, "investigate")
    trace = visit.scene.trace
    assert outputs_of("Tabby", trace) == outputs_of("tabby cat", trace) == [1]
    for typed, hint in (("cat", "tabby cat, tiger cat"), ("taby", "Did you mean 'tabby'")):
        with pytest.raises(InputError, match=hint):
            outputs_of(typed, trace)

    likeliest_first = model(pixels).logits[0, :2].argsort(descending=True).tolist()
    offers = visit.choose(answer="cat").view("message")["buttons"]
    assert [each["label"] for each in offers] == [
        ["tiger cat", "tabby"][at] for at in likeliest_first
    ]
    assert names[likeliest_first[1]] in finding_of(visit.send(offers[1]["event"]))

    notice, *_ = visit.go("backprop", right_word="cat").view("notices")["notices"]
    assert "This page uses" in notice["text"] and not visit.view("message")
    assert not visit.send(notice["buttons"][1]["event"]).notices
    assert visit.scene.numbers.backward.target[1] == likeliest_first[1]


@pytest.mark.exhaustive
def test_the_shuffled_cat_is_hardly_an_egyptian_cat():
    visit = Visit("investigate", "vit", CachingModels(), shuffle=1)
    assert chances_in(visit, 1)["Egyptian cat"] == pytest.approx(0.9772, abs=1e-3)
    assert chances_in(visit, 2)["Egyptian cat"] == pytest.approx(0.11, abs=0.02)
