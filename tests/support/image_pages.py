"""Read a page that an image model has drawn."""

import re

from tests.support.pictures import pictures_on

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
