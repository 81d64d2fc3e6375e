import pytest
from playwright.sync_api import expect, sync_playwright

from scripts.chromium import QUIET, installed_chromium
from tests import oracle
from tests.browser.app import PATIENCE_MS, Server, Visitor

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def context():
    """One for all the tests, so that Streamlit's scripts are fetched and compiled once."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed_chromium(), args=QUIET)
        yield browser.new_context(viewport={"width": 1366, "height": 768})


@pytest.fixture(scope="session")
def server():
    for name in oracle.PRETRAINED:
        oracle.folder(name)  # downloads it if need be
    with Server("--offline") as running:
        yield running


@pytest.fixture
def visit(context):
    """Makes visitors, and checks that none met a script error or an outside request."""
    visitors = []

    def visitor(server):
        visitors.append(Visitor(context, server))
        return visitors[-1]

    yield visitor
    for each in visitors:
        each.leave()


@pytest.fixture
def app(visit, server):
    return visit(server)
