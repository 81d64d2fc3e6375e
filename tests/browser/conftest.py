import pytest
from playwright.sync_api import expect, sync_playwright

from scripts.chromium import QUIET, installed_chromium
from tests import oracle
from tests.browser.app import PATIENCE_MS, Server, Visitor

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=installed_chromium(), args=QUIET)


@pytest.fixture(scope="session")
def server():
    for name in oracle.PRETRAINED:
        oracle.folder(name)  # downloads it if need be
    with Server("--offline") as running:
        yield running


@pytest.fixture
def visit(browser):
    """Makes visitors, and checks that none met a script error or an outside request."""
    visitors = []

    def visitor(server, **options):
        visitors.append(Visitor(browser, server, **options))
        return visitors[-1]

    yield visitor
    for each in visitors:
        each.leave()


@pytest.fixture
def app(visit, server):
    return visit(server)
