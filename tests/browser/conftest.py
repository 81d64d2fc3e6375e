import pytest
from playwright.sync_api import expect, sync_playwright

from scripts.chromium import QUIET, installed_chromium
from tests.support import image_models, oracle
from tests.support.browser.app import PATIENCE_MS, VIEWPORT, Server, Visitor

expect.set_options(timeout=PATIENCE_MS)


# These fixtures end with this folder's tests, so that later tests get their memory.
@pytest.fixture(scope="package")
def context():
    """All the tests share it, so that Streamlit's scripts are fetched and compiled once."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed_chromium(), args=QUIET)
        yield browser.new_context(viewport=VIEWPORT)


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    for name in (*oracle.PRETRAINED, *image_models.PRETRAINED, "minilm"):
        oracle.folder(name)  # downloads it if need be
    command = ["tests.support.frugal_server", "--no-browser", "--offline", "--device=cpu", "--port"]
    home = str(tmp_path_factory.mktemp("home"))
    with Server(command=command, GLASSFORMER_HOME=home) as running:
        yield running


@pytest.fixture(scope="package")
def spare_tabs():
    """A used tab opens the app in half the time that a new one takes."""
    return []


@pytest.fixture
def visit(context, spare_tabs):
    """Makes visitors, and checks that none met a script error or an outside request."""
    visitors = []

    def visitor(server):
        visitors.append(Visitor(context, server, spare_tabs.pop() if spare_tabs else None))
        return visitors[-1]

    yield visitor
    for each in visitors:
        each.leave()
        if spare_tabs:
            each.page.close()
        else:
            spare_tabs.append(each.page)


@pytest.fixture
def app(visit, server):
    return visit(server)
