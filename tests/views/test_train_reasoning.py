"""The Train page's views of chain of thought and of rewards, against the models themselves."""

import math
import statistics

import pytest

from tests.support.findings import Captioned
from tests.support.lessons import read
from tests.support.reasoning import small_reasoning, totals_of  # noqa: F401
from tests.support.waiting import wait_until
from transformer.analysis.heads import working_scores
from transformer.api import Model
from transformer.lessons import runs
from transformer.training.history import Check, History
from transformer.training.plan import plan_for
from transformer.training.reasoning.sums import TOKENIZER
from transformer.views.page import ScenePage
from transformer.views.pages import PAGES
from transformer.views.train.reasoning import changed_step, progress
from transformer.work import limits

pytestmark = pytest.mark.usefixtures("small_reasoning")
PROMPT = "3+9+4+1+0+7+7+2="


@pytest.fixture(autouse=True)
def no_saved_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("GLASSFORMER_HOME", str(tmp_path))


def trained(task, **form):
    return Captioned("train", "tiny", task=task, **form).act("start_run").settle()


def run_of(page):
    return page.host.workspace.find("").run


def model_at(page, step):
    return Model(run_of(page).snapshot_near(step)[1], TOKENIZER)


def probability_of(model, prompt, written):
    ids = TOKENIZER.encode(prompt + written)
    rows = model.trace(ids)["logits"].double().softmax(dim=-1)
    return math.prod(float(rows[at - 1, ids[at]]) for at in range(16, len(ids)))


def test_the_views_of_chain_of_thought():
    page = trained("reasoning", train_steps=6)
    history, model = run_of(page).history, model_at(page, -1)
    own, rival = page.chart("race")
    assert own["y"] == [check.measures["greedy accuracy"] for check in history.checks]
    assert rival["y"] == [each["greedy accuracy"] for each in history.baselines[0].measures]
    assert [bars["x"] for bars in page.chart("by-digits")] == [[2, 3, 8]] * 2
    assert page.finding.startswith("After 6 steps, the model that writes its working gets")

    page.click("Change one step").set("Sum", "1 + 2 + 3").select("With the digit", "9")
    prompt, rows = "1+2+3+0+0+0+0+0=", page.rows("Its working")
    written, after = ("".join(row[at] for row in rows).removesuffix("<end>") for at in (3, 5))
    assert "".join(row[2] for row in rows) == totals_of(prompt)
    assert written == model.generate(prompt, 9)
    assert after == f"{written[:2]}9{model.generate(f'{prompt}{written[:2]}9', 6)}"
    expected = probability_of(model, prompt, after[:4]) / probability_of(model, prompt, after[:3])
    assert page.explain_row("Its working", 3, 6).verdict() == [pytest.approx(expected, 1e-4)] * 2
    assert "up to 8 single digits" in page.set("Sum", "12+5").words() and page.control("Sum")

    assert "up to 8 single digits" in page.click("Its attention").words()
    page.set("Sum", "1+2+3")
    pattern = model.trace(prompt + "13666666")["decoder.1.attn.pattern"][2].tolist()
    digit = statistics.fmean(pattern[15 + done][2 * done] for done in range(8))
    total = statistics.fmean(pattern[at][at] for at in range(16, 23))
    assert page.rows("Each head")[6] == ["1.2", pytest.approx(digit), pytest.approx(total)]
    assert "No head gives the next digit more than" in page.finding
    best = max(page.rows("Each head"), key=lambda row: row[1])
    page.click("Find these heads on Attention")
    assert page.rows("best first")[0][:2] == [best[0], pytest.approx(best[1])]
    assert page.choices.text == prompt + "13666666"
    assert page.control("Rank by")["value"] == "next-digit"
    assert [working_scores(model.trace(text)).keys() for text in ("3+9", PROMPT)] == [
        set(),
        {"next-digit"},
    ]


def test_a_groups_numbers_are_the_models_own_and_each_explains_itself():
    page = trained("reward", reward="even", train_steps=2).choose(watched_step=1)
    page.click("One group of answers")
    prompt, rows = page.table("tries at")["title"].split()[3].rstrip(","), page.rows("tries at")
    texts = [row[1].replace(" ", "") for row in rows]
    texts = [text.removesuffix("(noend)") if "(" in text else f"{text}<end>" for text in texts]
    rewards = [float(text.endswith(tuple(f"{n}<end>" for n in "02468"))) for text in texts]
    mean, spread = statistics.fmean(rewards), statistics.stdev(rewards)
    assert [row[2] for row in rows] == rewards and 0 < mean < 1
    assert [row[3] for row in rows] == pytest.approx([(r - mean) / spread for r in rewards])
    before = [probability_of(model_at(page, 1), prompt, text) for text in texts]
    assert [row[4] for row in rows] == pytest.approx(before, rel=1e-4, abs=0)
    assert "any even last digit earns" in page.view("heading")["caption"]["reading"]
    rose = sum(row[6] > 0 for row in rows if row[2])
    assert f"{rose} of the {sum(rewards):.0f} rewarded" in page.finding and rose
    for column in range(2, 7):
        expected = pytest.approx(rows[1][column], rel=1e-3, abs=1e-3 if column == 6 else 0)
        assert page.explain_row("tries at", 1, column).verdict() == [expected] * 2
    page.explain_row("tries at", 1, 3)
    assert page.follow("spread").verdict() == [pytest.approx(spread)] * 2
    assert page.follow("mean").verdict() == [pytest.approx(mean)] * 2

    # The whole step, taken again from the snapshot, is the one that the run took.
    page.check("Learn from all the step’s groups")
    after = [probability_of(model_at(page, 2), prompt, text) for text in texts]
    assert [row[5] for row in page.rows("tries at")] == pytest.approx(after, rel=1e-4, abs=0)


def test_a_group_that_is_all_wrong_moves_nothing():
    page = trained("reward", train_steps=1).click("One group of answers")
    rows = page.select("Group", "one whose rewards are all alike").rows("tries at")
    assert [(row[2], row[3], row[6]) for row in rows] == [(0, 0, 0)] * 8
    assert (
        page.finding.startswith("None of the 8 answers") and "no probability moves" in page.finding
    )
    assert page.explain_row("tries at", 0, 3).verdict() == [0, 0]
    assert "other groups" in page.check("Learn from all the step’s groups").finding


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ("32677413<end>", "32788524<end>", "adds on correctly from there, and so its answer goes"),
        ("32677413<end>", "32777413<end>", "not add on correctly from there, and its answer stays"),
        ("32677413<end>", "327777777", "After that, the model does not end with a digit"),
        ("32777413<end>", "32777413<end>", "by itself, so nothing has changed"),
    ],
)
def test_what_is_said_of_a_changed_step(before, after, said):
    change = changed_step.Change(
        TOKENIZER.encode(PROMPT), 3, *map(TOKENIZER.encode, (before, after))
    )
    assert said in changed_step.caption(change).finding


@pytest.mark.parametrize(
    ("reward", "right", "rewarded", "ending"),
    [
        (
            "right",
            0.8,
            0.8,
            "has risen from 40% to 80%. It was told only which of its tries were right.",
        ),
        ("even", 0.1, 0.99, "has fallen from 40% to 10%. This is reward hacking."),
        ("even", 0.42, 0.99, "has hardly moved, from 40% to 42%."),
    ],
)
def test_hacking_is_named_only_when_the_reward_rises_as_the_accuracy_falls(
    reward, right, rewarded, ending
):
    history = History(plan_for("reward", reward=reward), "", [])
    for step, shares in enumerate([(0.4, 0.5), (right, rewarded)]):
        measures = dict(zip(("sampled accuracy", "reward"), shares, strict=True))
        history.checks.append(Check(step, 0, [], 0, [], measures=measures))
    assert progress.finding(history, history.checks[-1]).endswith(ending)


@pytest.mark.parametrize("task", ["reasoning", "reward"])
def test_a_class_shares_one_run(task, monkeypatch):
    monkeypatch.setattr(limits, "_in_force", limits.CLASSROOM)
    settings = f"model: tiny\ntask: {task}\npage: train\ntrain: yes\ntrain_steps: 2"
    step = read(f"format: 3\ntitle: T\nstep: S\n{settings}\nsay: Hi").steps[0]
    students = [Captioned("train", "tiny").host for _ in range(3)]
    for student in students:
        runs.start(step, student)
    wait_until(lambda: not any(student.workspace.is_preparing for student in students))
    followed = [runs.run_for(step, student) for student in students]
    assert followed[0].run is followed[1].run is followed[2].run
    wait_until(lambda: followed[0].has_ended)


@pytest.mark.exhaustive
@pytest.mark.parametrize("task", ["reasoning", "reward"])
def test_the_model_opens_on_every_page(task):
    page = trained(task, train_steps=2).click("Open in the other pages")
    for other in (each for each in PAGES if isinstance(each, ScenePage)):
        for tab in other.tabs or [""]:
            page.go(other.title).choose(view=tab).settle()
            assert "cannot be shown" not in page.words("message"), (other.title, tab)


def test_a_run_that_breaks_down_says_so_in_every_view():
    page = trained("reasoning", train_steps=15, rate="10")
    assert "Diverged" in page.view("runs")["status"] and "diverged" in page.finding
    for view, picture in (("Change one step", "Its working"), ("Its attention", "Each head")):
        assert page.click(view).rows(picture)
