"""The route by which a browser sends a visitor's own picture."""

import secrets

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from tests.support.picture_files import png_of, quarters, saved
from transformer.experiments import IMAGES, own_images
from transformer.images.limits import MAX_BYTES
from transformer.ui.server import images
from transformer.ui.visitor import COOKIE

MINE = "own-0123456789ab"
ADDRESS, FILE = f"/{IMAGES}/{MINE}", saved(quarters(), "PNG")


def browser():
    visitor = secrets.token_hex(16)
    headers = {"x-glassformer": "upload", "cookie": f"{COOKIE}={visitor}"}
    return visitor, TestClient(Starlette(routes=images.routes()), headers=headers)


def test_a_picture_is_kept_and_removed_only_for_its_sender():
    (mine, client), (theirs, other) = browser(), browser()
    assert client.post(ADDRESS, content=FILE).json()["source"].startswith("data:image/jpeg")
    assert own_images.find(theirs, MINE) is None
    other.post(ADDRESS, content=saved(quarters(10, 10), "PNG"))
    other.delete(ADDRESS)
    assert own_images.find(mine, MINE).size == (96, 64)
    client.delete(ADDRESS)
    assert own_images.find(mine, MINE) is None


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: bytes(MAX_BYTES + 1), "over 20 MB"),
        (lambda: iter([bytes(MAX_BYTES), b"1"]), "over 20 MB"),  # its length is not announced
        (lambda: png_of(8001, 8000, 8, 0, []), "8,001 × 8,000 pixels"),
        (lambda: b"", "empty"),
    ],
)
def test_a_file_that_is_refused_gets_the_reason(content, words):
    visitor, client = browser()
    answer = client.post(ADDRESS, content=content())
    assert answer.status_code == 400 and words in answer.text
    assert own_images.find(visitor, MINE) is None


@pytest.mark.parametrize("header", ["x-glassformer", "cookie"])
def test_only_the_apps_own_page_may_send_one(header):
    visitor, client = browser()
    del client.headers[header]
    assert client.post(ADDRESS, content=FILE).status_code == 400
    assert own_images.find(visitor, MINE) is None
