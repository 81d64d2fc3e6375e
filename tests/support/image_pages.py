"""Read a page that an image model has drawn."""

import re

from tests.support import image_models, oracle
from tests.support.pictures import pictures_on
from tests.support.visitor import OneModel, Visit
from transformer.images.photographs import PHOTOGRAPHS
from transformer.images.reading import read_image

A_WHOLE_SENTENCE = re.compile(r"[^a-z\s].*[.?!][”)]?", re.DOTALL)
MAX_FINDING, MAX_READING_AND_TRY = 220, 330  # as for a text


def picture_called(visit, id):
    return next(picture for picture in pictures_on(visit) if picture["id"] == id)


def finding_of(visit):
    return visit.view("heading")["caption"]["finding"]


def assert_whole_caption(visit):
    assert not visit.view("message"), visit.view("message")
    caption = visit.view("heading")["caption"]
    finding, reading, to_try, guide, example = caption.values()
    for words in (finding, reading, to_try, *guide, example):
        assert A_WHOLE_SENTENCE.fullmatch(words), words
    assert len(finding) <= MAX_FINDING and len(reading + to_try) <= MAX_READING_AND_TRY
    return caption


def opened_with_theirs(name, folder, path, **link):
    """A visit to a small checkpoint, Hugging Face's model for it, and its pixels of the coffee."""
    image_models.save_tiny(name, folder)
    model = oracle.open_with(image_models.TINY[name][0], folder).requires_grad_(False)
    pixels = image_models.their_pixels(folder, read_image(PHOTOGRAPHS["coffee"].path))
    return Visit(path, "own", OneModel(folder), image="coffee", **link), model, pixels
