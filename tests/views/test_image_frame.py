"""What is around an image model's pages speaks of pictures, and of the numbers that it uses."""

from tests.support.small_models import SmallModels
from tests.support.visitor import Visit
from transformer.ui.navigation import footer


def next_link(path, model):
    visit = Visit(path, model, SmallModels())
    return footer(visit.host, visit.scene)["next"][0]


def test_the_footer_asks_about_patches_and_passes_over_the_pages_that_need_words():
    assert "patch" in next_link("tokens", "viewer")["question"]
    assert next_link("next-token", "viewer")["path"] == "by-hand"
    assert "word" in next_link("tokens", "tiny")["question"]
    assert next_link("next-token", "tiny")["path"] == "generate"


def test_the_diagram_gives_one_row_of_scores_for_the_whole_picture():
    visit = Visit("architecture", "viewer", SmallModels())
    *_, linear, softmax = visit.view("architecture")["towers"]["decoder"]["boxes"]
    assert linear["shape"] == softmax["shape"] == f"[{len(visit.scene.config.labels)}]"
