"""The Train page's overfitting race and race of sizes."""

import pytest

from tests.support.findings import Captioned, numbers_in
from tests.support.races import short_races  # noqa: F401
from tests.support.training import few_checks  # noqa: F401
from transformer.training.history import Check, Curve, History
from transformer.training.plan import plan_for
from transformer.training.race_records import Size
from transformer.training.task import Recital, Shares
from transformer.views.train.races import overfitting, sizes

pytestmark = pytest.mark.usefixtures("short_races")


@pytest.fixture(autouse=True)
def no_saved_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("GLASSFORMER_HOME", str(tmp_path))


def test_overfitting_starts_with_no_file_and_quotes_its_charts():
    page = Captioned("train", "tiny").choose(card="overfitting").set("Steps", 3)
    page.select("Small share", "500 characters")
    assert "“Simple sentences”" in page.finding and "only 500 characters" in page.finding
    page.click("Start").settle()
    small, large = (page.chart(f"{share}-share-loss")[1]["y"][-1] for share in ("small", "large"))
    assert numbers_in(page.finding) == pytest.approx([3, small, large], abs=0.006)
    sources = [row[0] for row in page.rows("What it writes at step 3")]
    assert sources == ["unseen text", "training text", "training text"]
    assert page.choose(watched_step=0).finding.startswith("Before any training")


def test_sizes_are_drawn_against_their_compute_on_log_axes():
    page = Captioned("train", "tiny", task="sizes", train_steps=2)
    assert "16, 32, 64 and 128" in page.finding
    page.click("Start").settle()
    layout = page.find("the chart", lambda part: part.get("key") == "scaling")["layout"]
    assert layout["xaxis"]["type"] == layout["yaxis"]["type"] == "log"
    for curve, row in zip(page.chart("scaling"), page.table("At step 2")["rows"], strict=True):
        name, _, flops, loss = row["cells"]
        assert (name, flops["value"]) == (curve["name"], curve["x"][-1])
        assert loss["value"] == curve["y"][-1]
    assert "So small a range proves little" in page.words("note")
    assert page.choose(watched_step=0).finding.startswith("Before any training")


def race_of(small, large):
    """Each is a list of validation losses. Both training losses fall."""
    recitals = [Recital("", True, ["a", "bcd"])]
    measures = [{"training loss": 1 / (1 + step)} for step in range(3)]
    checks = [
        Check(step, loss, [], 0, [], measures=measures[step], recitals=recitals)
        for step, loss in enumerate(small)
    ]
    curve = Curve("large share", 1, 0, [*range(len(large))], large, measures, [recitals] * 3)
    plan = plan_for("text", baseline="more-text")
    return History(plan, "", [], checks=checks, baselines=[curve], shares=Shares(5, 50, 3))


@pytest.mark.parametrize(
    ("small", "large", "words"),
    [
        (
            [4, 2, 3],
            [4, 2, 1],
            "copies 75% of what it writes, and its loss on unseen text has risen to 3, against 1",
        ),
        ([4, 2, 3], [4, 1, 2], "That one is overfitting too."),
        ([4, 2, 2.05], [4, 2, 1], "has not got clearly worse"),
        ([4, 2, 3], [4, 2], "broken down"),
    ],
)
def test_overfitting_is_claimed_only_where_it_is_measured(small, large, words):
    assert words in overfitting.finding(race_of(small, large), 2)


@pytest.mark.parametrize(
    ("losses", "ending"),
    [
        # A tenth of its steps is half way from 1 to 100 on a log axis, and √(4 × 1) = 2.
        (
            {1: 4, 100: 1},
            "took 10 times the compute. On the smallest’s budget it was behind, at 2.",
        ),
        ({1: 1.2, 100: 1}, "loss, 1 against the smallest’s 1.5, but took 10 times the compute."),
        ({1: 4, 100: 1.49}, "whose loss is 1.5. The best of them has 1.49."),
        ({1: 4}, "The table says which."),
    ],
)
def test_the_sizes_are_compared_by_step_and_by_budget(losses, ending):
    models = [Size("small", 1, 1, {1: 4, 100: 1.5}), Size("large", 10, 10, losses)]
    assert sizes.finding(models, 100).endswith(ending)
