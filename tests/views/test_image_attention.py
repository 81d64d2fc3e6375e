"""The Attention page for an image, against Hugging Face's attention weights."""

import re
from functools import cache

import pytest
import torch

from tests.support import image_models
from tests.support.explanations import check
from tests.support.image_pages import assert_whole_caption, finding_of, picture_called
from tests.support.small_models import SmallModels
from tests.support.visitor import OneModel, Visit
from transformer.analysis import Cell
from transformer.images.photographs import PHOTOGRAPHS
from transformer.images.reading import read_image
from transformer.views.attention.images import pictures, words
from transformer.views.attention.images.tabs import TABS
from transformer.views.attention.steps import STEPS
from transformer.views.common.phrases import OVERFLOWED, percent

ROWS, COLUMNS = 3, 5  # of the oblong model's patches
SET_UPS = [
    *({"view": tab} for tab in TABS if tab != "steps"),
    *({"view": "steps", "attention_step": step} for step in STEPS),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return image_models.save_tiny("vit-oblong", tmp_path_factory.mktemp("vit"))


@pytest.fixture(scope="module")
def opened(folder):
    models = OneModel(folder)
    return lambda **link: Visit("attention", "own", models, **{"layer": 1, "head": 2} | link)


@pytest.fixture(scope="module")
def theirs(folder):
    model_class = image_models.TINY["vit-oblong"][0]
    return cache(
        lambda image="cat": image_models.their_attention(
            model_class, folder, read_image(PHOTOGRAPHS[image].path)
        )
    )


@pytest.mark.parametrize("image", PHOTOGRAPHS)
def test_the_browser_gets_every_patchs_row_with_the_pixels_that_were_read(opened, theirs, image):
    visit = opened(image=image, encoder_token=7)
    overlay = picture_called(visit, "patch-reads")
    torch.testing.assert_close(overlay["picture"].values, theirs(image)[1, 2], atol=1e-4, rtol=0)
    assert overlay["picture"].rows.chosen == picture_called(visit, "photograph")["chosen"] == 7
    photo = overlay["photo"]
    assert (photo.rows, photo.columns, photo.width) == (ROWS, COLUMNS, 21)
    assert photo.pixels == visit.scene.trace.inputs.pixels


def test_each_thumbnail_is_the_chosen_patchs_row_folded_into_the_grid(opened, theirs):
    shades = picture_called(opened(encoder_token=7), "all-heads")["shades"]
    rows = theirs()[:, :, 7, 1:]
    expected = (254 * rows / rows.amax(dim=-1, keepdim=True)).unflatten(-1, (ROWS, COLUMNS))
    torch.testing.assert_close(shades.float(), expected, atol=0.6, rtol=0)


def test_the_matrix_and_the_steps_hold_every_key(opened, theirs):
    matrix = picture_called(opened(view="matrix"), "pattern")["values"]
    torch.testing.assert_close(matrix, theirs()[1, 2], atol=1e-4, rtol=0)
    steps = Visit("attention", "viewer", SmallModels(), view="steps", encoder_token=60)
    assert len(picture_called(steps, "keys")["values"]) == 65
    assert 60 in picture_called(steps, "queries")["rows"].places


@pytest.mark.parametrize("token", range(ROWS * COLUMNS + 1))
def test_the_finding_names_what_the_chosen_position_reads_most(opened, theirs, token):
    weights, finding = theirs()[1, 2, token], finding_of(opened(encoder_token=token))
    key = int(weights.argmax())
    assert percent(weights[key]) in finding
    if weights[key] < 2 / len(weights):
        assert "nothing stands out" in finding
        return
    name = "the patch in row {}, column {}".format(*divmod(key - 1, COLUMNS))
    assert (
        f"reads {'itself' if key == token else name if key else 'the class token'} most" in finding
    )


def test_the_finding_gives_the_reason_for_an_odd_mark_or_else_the_share_nearby(opened):
    scene, count = opened(encoder_token=1).scene, ROWS * COLUMNS + 1
    even = torch.full((count, count), 1 / count)
    assert "nothing stands out" in words.what_it_reads(scene, even)
    resting = 0.5 * even + 0.5 * torch.eye(count)[9]
    assert "Most patches read that one" in words.what_it_reads(scene, resting)
    # A corner touches three patches, so with itself it has four of the sixteen even shares.
    local = 0.4 * even + 0.6 * torch.eye(count).roll(1, dims=1)
    assert words.what_it_reads(scene, local).endswith("that touch it get 70% together.")
    assert OVERFLOWED in words.what_it_reads(scene, even * torch.nan)


def test_each_dot_explains_its_distance_and_the_buttons_go_to_the_extremes(opened):
    visit = opened(view="distance")
    dots, chosen, _ = picture_called(visit, "head-distances")["data"]
    for cell, distance in zip(dots["customdata"], dots["y"], strict=True):
        assert check(visit.scene.numbers, Cell.parse(cell)).value == distance
    assert chosen["text"] == ["head 1.2"]
    for at, extreme in enumerate((min, max)):
        visit.send(visit.view("controls")["controls"][at]["event"])
        assert picture_called(visit, "head-distances")["data"][1]["y"] == [extreme(dots["y"])]


@pytest.mark.parametrize(
    ("values", "told"),
    [
        ([[1, 2, 9], [8, 9, 9]], "1 to 9 pixels away on average, and those of layer 1 read 8 to 9"),
        ([[1, 2, 9], [8, 9, 9]], "stays much nearer than any in layer 1"),
        ([[8, 8, 8], [8, 8, 9]], "No head stands out: all of them read 8 to 9 pixels"),
    ],
)
def test_the_distances_are_told_as_they_are(opened, values, told):
    distances = pictures.Distances(opened().scene)
    distances.values = torch.tensor(values, dtype=torch.float32)
    assert told in words.distance(distances).finding
    distances.values = distances.values.flip(0)
    assert "much nearer" not in words.distance(distances).finding


def test_the_matrix_names_only_the_stripes_that_it_has():
    scene, even = Visit("attention", "viewer", SmallModels()).scene, torch.full((65, 65), 1 / 65)
    next_patch, one_patch = torch.eye(65).roll(1, dims=1), torch.eye(65)[[7] * 65]
    readings = [words.matrix(scene, each, False).reading for each in (even, next_patch, one_patch)]
    assert ["Diagonal" in each for each in readings] == [False, True, False]
    assert ["upright" in each for each in readings] == [False, False, True]


def test_texts_and_pictures_each_keep_their_own_head():
    visit = Visit("attention", "tiny", SmallModels()).choose(layer=1, head=2)
    assert (visit.choose(model="viewer").choices.layer, visit.choices.head) == (4, 3)
    visit.choose(layer=0, head=1)
    assert (visit.choose(model="tiny").choices.layer, visit.choices.head) == (1, 2)
    assert (visit.choose(model="viewer").choices.layer, visit.choices.head) == (0, 1)
    assert visit.choose(model="tiny", layer=0, head=0).choices.head == 0


def test_rollout_begins_at_the_class_token_and_states_its_limits(opened, theirs):
    visit = opened().choose(view="rollout")
    first, second = (theirs().mean(dim=1) + torch.eye(ROWS * COLUMNS + 1)) / 2
    rolled, last = (picture_called(visit, id)["picture"] for id in ("rollout", "last-layer"))
    torch.testing.assert_close(rolled.values, second @ first, atol=1e-4, rtol=0)
    torch.testing.assert_close(last.values, theirs()[1].mean(dim=0), atol=1e-4, rtol=0)
    assert rolled.rows.chosen == 0 and "rough estimate" in visit.view("note")["text"]
    assert percent((second @ first)[0, 1:].max()) in finding_of(visit)
    assert visit.choose(view="heads").scene.token > 0


@pytest.mark.parametrize("link", SET_UPS, ids=lambda link: "-".join(link.values()))
def test_every_tab_has_a_whole_caption_that_never_speaks_of_words(opened, link):
    for more in ({}, {"encoder_token": 0}, {"ablated": "1.2"}, {"off": "residual"}):
        visit = opened(**link, **more)
        caption = assert_whole_caption(visit)
        assert not re.search(r"\bwords?\b", caption["finding"] + caption["reading"])
        assert [key for key, _ in visit.view("heading")["tabs"][0]["options"]] == [*TABS]


def test_choices_that_are_about_words_change_nothing(opened):
    plain = opened(view="matrix").as_sent()
    assert opened(view="matrix", words=1, aside=1, pool="all").as_sent() == plain
    visit = opened(view="find")
    assert picture_called(visit, "patch-reads") and "view=find" in visit.notices.replace(" ", "")
