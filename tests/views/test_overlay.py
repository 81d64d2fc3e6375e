"""The descriptions of numbers over a photograph. tests/browser/test_images.py draws them."""

import random

import pytest

from transformer.errors import InputError
from transformer.views.components import overlay

PATCHES = range(1, 197)


def test_covered_patches_are_written_as_runs():
    assert overlay.spell_patches([9, 4, 3, 5, 4]) == "3-5.9"
    assert overlay.spell_patches([]) == "" and overlay.parse_patches("", PATCHES) == []


def test_any_covered_patches_are_read_back():
    chance = random.Random(0)
    for count in range(0, 197, 7):
        covered = chance.sample(PATCHES, count)
        assert overlay.parse_patches(overlay.spell_patches(covered), PATCHES) == sorted(covered)


@pytest.mark.parametrize(
    ("text", "reason"),
    [("cat", "listed like"), ("0", "1 to 196"), ("5-3", "1 to 196"), ("1-999999", "1 to 196")],
)
def test_patches_that_the_image_lacks_are_refused(text, reason):
    with pytest.raises(InputError, match=reason):
        overlay.parse_patches(text, PATCHES)
