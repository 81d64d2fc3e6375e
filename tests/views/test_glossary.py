"""The terms and questions: each is well formed, and opens a view that has its picture."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support import oracle
from tests.support.reader import Reader, parts_of
from tests.support.small_models import SmallModels
from tests.support.visitor import Visit
from transformer.datafiles.entries import Fault
from transformer.lessons.steps import ThisApp
from transformer.scene.models import Models
from transformer.training.plan import LORA_TASKS
from transformer.views.glossary.cards import (
    IMAGE_MODELS,
    IMAGES,
    LABELS,
    NEEDS,
    card,
    listed_articles,
    stand_ins,
)
from transformer.views.glossary.terms import read_articles
from transformer.views.pages import BY_PATH

SHOWN = [article for article in listed_articles() if article.see]
TEXT = "I pray you, my good"


def link_of(article):
    address = urlsplit(article.see)
    return address.path.strip("/"), dict(parse_qsl(address.query, keep_blank_values=True))


def is_about_pictures(article):
    return article.needs in (IMAGES, LABELS) or link_of(article)[1].get("model") in IMAGE_MODELS


def test_every_entry_leads_to_a_page_with_settings_that_exist():
    assert sum(article.kind == "question" for article in SHOWN) >= 80
    for article in SHOWN:
        path, settings = link_of(article)
        page = BY_PATH[path]
        tabs = (page.image_tabs or {}) if is_about_pictures(article) else page.tabs
        assert settings.get("view", "") in ("", *tabs), article.title
        for name, value in settings.items():
            assert name in ThisApp.settings and ThisApp(Models()).spell(name, value) == value
        assert article.needs in ("", *NEEDS) and (article.shows or path == "lessons")


def test_every_answer_is_two_or_three_sentences_under_a_title_of_its_own():
    titles = [article.title for article in listed_articles()]
    assert len(set(titles)) == len(titles)
    for article in listed_articles():
        assert len(re.findall(r"[.?](?= |$)", article.answer)) in (2, 3), article.title


def test_a_misspelled_key_is_refused_with_its_line(tmp_path):
    (file := tmp_path / "new.txt").write_text("question: Why? = Because.\nsea: /tokens", "utf-8")
    with pytest.raises(Fault, match=r"new\.txt, line 2: .*see"):
        read_articles(file)


FOR_IMAGES = {"images": "vit", "labels": "vit"}
FOR_TEXT = {"text": "tiny", "any": "tiny", "decoder": "tiny"}


@pytest.mark.parametrize(
    ("model", "recipe", "expected"),
    [
        ("tiny", "", FOR_IMAGES),
        ("smollm2", "", FOR_IMAGES),
        ("bert", "", FOR_IMAGES | {"decoder": "tiny"}),
        ("built", "", FOR_IMAGES | {"any": "tiny", "decoder": "tiny"}),
        ("built", "stacks:images", FOR_IMAGES | FOR_TEXT),
        ("viewer", "", FOR_TEXT),
        ("dinov2", "", FOR_TEXT | {"labels": "vit"}),
    ],
)
def test_a_card_keeps_the_visitors_model_if_that_can_show_it(model, recipe, expected):
    assert stand_ins(Visit("glossary", model, SmallModels(), recipe=recipe).host) == expected


def test_a_server_that_starts_on_an_image_model_opens_only_its_pictures_on_that():
    class PrefersImages(SmallModels):
        preferred = "viewer"

    assert stand_ins(Visit("glossary", "viewer", PrefersImages()).host) == FOR_TEXT
    assert stand_ins(Visit("glossary", "tiny", PrefersImages()).host)["labels"] == "viewer"


def test_a_card_about_pictures_names_an_image_model_for_a_new_tab():
    about_pictures = [each for each in SHOWN if each.needs in (IMAGES, LABELS)]
    assert about_pictures
    assert all(card(each)["address"].endswith("model=vit") for each in about_pictures)


def unshown(articles, model):
    """The titles of the cards that do not lead from this model to their picture."""
    missing = []
    for article in articles:
        visitor, opened = Reader("glossary", model, text=TEXT), card(article)
        stand_in = visitor.view("glossary")["stand_ins"].get(opened["needs"], model)
        visitor.send(opened["event"] | {"set": {"model": stand_in, **opened["event"]["set"]}})
        ids = {part.get("id") for part in parts_of(visitor.places["page"])}
        if article.shows and article.shows not in ids:
            missing.append(article.title)
    return missing


def needs_a_download(article):
    path, settings = link_of(article)
    is_small = settings.get("model", "tiny") in ("tiny", "random", "built")
    is_small &= article.needs not in (IMAGES, LABELS)
    return not is_small or path == "chat" or settings.get("task") in LORA_TASKS


def test_every_card_opens_its_picture():
    assert not unshown([each for each in SHOWN if not needs_a_download(each)], "tiny")


@pytest.mark.parametrize("model", ["gpt2", "bert", "t5"])
def test_so_does_every_card_that_names_its_model(model):
    named = [each for each in SHOWN if link_of(each)[1].get("model") == model]
    assert named and not unshown(named, "tiny")


def test_and_every_card_about_pictures():
    oracle.folder("vit"), oracle.folder("dinov2")
    about_pictures = [*filter(is_about_pictures, SHOWN)]
    assert about_pictures and not unshown(about_pictures, "tiny")


@pytest.mark.exhaustive
@pytest.mark.parametrize("model", ["gpt2", "bert", "t5", "built", "vit", "dinov2"])
def test_and_every_card_from_each_kind_of_model(model):
    assert not unshown(SHOWN, model)


def test_the_facts_that_answers_quote_about_gpt2_and_bert():
    gpt2, bert = oracle.tokenizer("gpt2"), oracle.tokenizer("bert")
    assert len(gpt2.tokenize(" strawberry")) == 1 < len(gpt2.tokenize(" unflappable"))
    assert len({*gpt2.encode("cat cat Cat")}) == 3 and bert.tokenize("🙂") == ["[UNK]"]

    _, link = link_of(next(each for each in SHOWN if "“it” refers" in each.title))
    tokens = bert.convert_ids_to_tokens(bert.encode(link["text"]))
    assert [tokens[int(link[name])] for name in ("queries", "keys")] == ["it", "animal"]
