"""The pages offer what suits a model that the visitor has trained."""

import pytest

from tests.support.reader import Reader, parts_of
from tests.support.training import CPU, trainer_for
from tests.support.waiting import wait_until
from transformer.experiments import workspace as workspaces
from transformer.work.accelerator import ACCELERATOR
from transformer.work.scheduler import SCHEDULER


@pytest.fixture
def page_with_run(tmp_path, monkeypatch):
    monkeypatch.setenv("GLASSFORMER_HOME", str(tmp_path))
    monkeypatch.setattr(workspaces, "_workspaces", {})
    monkeypatch.setattr(ACCELERATOR, "_tried", (CPU, ""))

    def train(task):
        page = Reader("tokens", "tiny")
        workspace = page.host.workspace
        workspace.start({task: lambda: trainer_for(task, steps=1, batch=2, width=8)})
        wait_until(lambda: not workspace.is_preparing)
        SCHEDULER.run(workspace.require("").stop)
        return page, workspace.require("").history.examples[0].prompt

    yield train
    SCHEDULER.run(lambda: workspaces._forget(workspaces.all_experiments()))


def test_backprop_offers_a_mirror_model_only_what_it_can_read(page_with_run):
    page, example = page_with_run("mirror")
    page.choose(model="trained", run="mirror-1", text=example).go("Backprop")
    assert not [
        part for part in parts_of(page.views) if "text" in (part.get("event") or {}).get("set", {})
    ]
    second = page.choose(view="update").control("Second sentence")["placeholder"]
    assert second != example and second.replace(" ", "").isdigit()
    assert page.rows("for the second sentence")


def test_translate_offers_the_visitors_own_translator(page_with_run):
    page, example = page_with_run("translation")
    page.go("Translate").click("Use your translation-1").type(example)
    assert page.scene.loaded.source.title.startswith("translation-1") and page.picture(
        "Cross-attention"
    )
