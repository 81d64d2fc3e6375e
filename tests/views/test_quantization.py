"""The Quantization tab and the rounded model, against Hugging Face with rounded weights."""

import copy
import math
import threading
import time
from functools import cache

import pytest
import torch

from tests.support import hooked, oracle
from tests.support.explanations import check
from tests.support.reader import CachingModels, Reader, parts_of
from tests.support.rounding import matrices_in_blocks, round_matrix, rounded_copy
from tests.support.small_models import SmallModels
from tests.support.visitor import OneModel
from transformer.analysis import Cell
from transformer.analysis.quantization import Rounding, rounding_on_the_fly
from transformer.checkpoints.memory import size_in_words
from transformer.export.view import as_file
from transformer.scene.choices import Choices
from transformer.scene.variants import altered
from transformer.ui.models import loaded as loaded_models
from transformer.ui.models.shared import AppModels
from transformer.ui.sharing import code
from transformer.views.build.quantization import losses
from transformer.views.build.quantization.sample import PARAGRAPH
from transformer.views.common.phrases import figure, percent
from transformer.views.pages import PAGES
from transformer.work import limits, pausing
from transformer.work.accelerator import Accelerator

TEXT = "The cat sat on the"
EIFFEL = "The Eiffel Tower is located in the city of"
ASPECTS = ("weights", "error", "loss", "outlier")
SLOW = pytest.mark.exhaustive
EVERY_PAGE = "Use the rounded model on every page"


@pytest.fixture(scope="module")
def pair(tiny_folder):
    @cache
    def ours_and_theirs(name):
        folder = tiny_folder(name)
        return OneModel(folder), oracle.open_with(oracle.TINY[name][1], folder)

    return ours_and_theirs


class Patient(Reader):
    def settle(self):
        """Drawing the page again and again would take longer than the job that it waits for."""
        while self.host.asks_again_ms is not None:
            job = self.host.state(losses.Watching).curve.job
            while job and job.is_live:
                self.host.state(losses.Watching).at = time.monotonic()
                time.sleep(0.01)
            self.draw()
        return self


def tab(model="tiny", models=None, **link):
    link = {"view": "quantization", "text": TEXT, **link}
    return Patient("build", model, models, **link).settle()


def finding(app):
    return app.view("heading")["caption"]["finding"]


def series(app, chart, name):
    return next(each for each in app.chart(chart) if each["name"] == name)


def cells_on(app):
    parts = [*parts_of(app.places["page"])]
    drawn = [cell for part in parts for cell in (part.get("customdata") or [])[::7]]
    return [*drawn, *(part["cell"] for part in parts if part.get("cell"))]


@pytest.mark.parametrize("group", ["8", "matrix"])
def test_the_weights_guesses_and_errors_are_those_of_hugging_face_rounded(pair, group):
    (models, theirs), size = pair("llama"), None if group == "matrix" else 8
    link = {"bits": 3, "group": group, "layer": 1, "rounded_matrix": "attn.query"}
    app, small = tab("own", models, group_number=4, **link), rounded_copy(theirs, 3, size)
    row, columns = (1, slice(8, 16)) if size else (4, slice(24))
    for name, model in (("before", theirs), ("after", small)):
        expected = model.model.layers[1].self_attn.q_proj.weight[row, columns].tolist()
        assert series(app, "rounded-group", name)["y"] == pytest.approx(expected)
    levels = {y for y in series(app, "rounded-group", "levels")["y"] if y is not None}
    assert len(levels) <= 7
    assert all(min(abs(y - level) for level in levels) < 1e-6 for y in expected)

    inputs = app.scene.trace.inputs
    before, after = (hooked.logits(each, inputs)[-1].softmax(-1) for each in (theirs, small))
    rows = app.rows("Probabilities")
    best = int(before.argmax())
    assert rows[0][1:] == pytest.approx([before[best].item(), after[best].item()], rel=1e-3)
    assert max(row[2] for row in rows) == pytest.approx(after.max().item(), rel=1e-3)
    listed = {*before.topk(7).indices.tolist(), *after.topk(7).indices.tolist()}
    others = [*listed - {best, int(after.argmax())}]
    higher = before.maximum(after)[others].sort(descending=True).values.tolist()
    assert [max(row[1:]) for row in rows[-len(others) :]] == pytest.approx(higher, rel=1e-3)
    assert len(rows) == len(listed) and "by luck" in app.all("table")[-1]["legend"]
    assert ("is still" in finding(app)) == (best == after.argmax())
    assert percent(before.max()) in finding(app) and percent(after.max()) in finding(app)

    app.click("Error by layer").choose(decoder_token=2)
    exact, moved = (hooked.value_of(m, inputs, "decoder.1.resid_pre")[2] for m in (theirs, small))
    error = float((moved - exact).norm() / exact.norm())
    assert series(app, "rounding-error", "error")["y"][0] == pytest.approx(error, rel=1e-3)
    assert f"“sat” by {percent(error)} of its length after the first layer" in finding(app)


def their_loss(name, model, text, app):
    tokenizer = oracle.tokenizer(oracle.TINY[name][0])
    ids = tokenizer(text, return_tensors="pt").input_ids
    labels = ids.clone()
    if name == "bert":  # every seventh word is hidden, from the fourth on
        labels[:] = -100
        labels[0, 4:-1:7] = ids[0, 4:-1:7]
        ids[0, 4:-1:7] = tokenizer.mask_token_id
    if name == "t5":
        ids, labels = torch.tensor([app.scene.trace.ids]), torch.tensor([app.scene.expected])
    return model(ids, labels=labels).loss.item()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("llama", TEXT),
        ("bert", PARAGRAPH),
        ("t5", TEXT),
        pytest.param("gpt2", PARAGRAPH, marks=SLOW),
    ],
    ids=["llama", "bert", "t5", "gpt2"],
)
def test_the_loss_against_bits_is_hugging_faces(pair, name, text):
    models, theirs = pair(name)
    app = tab("own", models, aspect="loss", loss_text="prompt" if text == TEXT else "paragraph")
    whole = their_loss(name, theirs, text, app)
    assert series(app, "rounding-loss", "not rounded")["y"] == pytest.approx([whole] * 2, abs=1e-4)
    for title, group in (
        ("one scale for every 32 weights", 32),
        ("one scale for each matrix", None),
    ):
        curve = series(app, "rounding-loss", title)
        assert curve["x"] == [2, 3, 4, 5, 6, 7, 8]
        expected = [their_loss(name, rounded_copy(theirs, n, group), text, app) for n in (2, 4)]
        assert curve["y"][0:3:2] == pytest.approx(expected, abs=1e-4)
    assert f"{whole:.2f}" in finding(app) and "Measured so far" not in app.words()


def test_the_memory_is_counted_from_the_stored_weights(pair):
    models, theirs = pair("llama")
    app = tab("own", models, aspect="loss", loss_text="prompt", bits=3, group="8")
    count = sum(matrix.numel() for matrix in matrices_in_blocks(theirs))
    rest = sum(weight.numel() for weight in theirs.parameters()) - count
    sizes = [[4 * count, 3 * count / 8], [0, 4 * count / 8], [4 * rest, 4 * rest]]
    sizes.append([*map(sum, zip(*sizes, strict=True))])
    shown = [1e6 * size for row in app.rows("memory") for size in row[1:]]
    assert shown == pytest.approx([size for row in sizes for size in row])
    before, after, kept = map(size_in_words, (*sizes[-1], 4 * rest))
    assert f"would take {after} instead of {before}." in finding(app)
    assert app.rows("memory") == app.choose(aspect="weights").rows("memory")
    assert f"The other {kept} stays in 32 bits" in app.view("heading")["caption"]["guide"][1]


def test_one_outlier_sends_a_whole_matrix_to_zero_but_only_one_group(pair, tiny_folder):
    link = {"aspect": "outlier", "layer": 0, "rounded_matrix": "mlp.widen", "group": "8"}
    assert "No weight stands far out" in finding(tab("own", pair("llama")[0], **link))
    models = OneModel(tiny_folder("llama"))
    matrix = models.model.network.decoder.blocks[0].mlp.widen.weight.data
    matrix[5, 17] = -40
    app = tab("own", models, **link)
    shares = [float((round_matrix(matrix, 4, size) == 0).float().mean()) for size in (None, 8)]
    assert shares[0] == pytest.approx(1 - 1 / matrix.numel()) and shares[1] < 0.25
    facts = [fact for view in app.all("facts") for fact, _ in view["facts"]]
    assert [float(fact["value"]) for fact in facts[1::2]] == pytest.approx(shares)
    assert float(facts[0]["value"]) == pytest.approx(40 / 7)
    assert f"is {figure(40 / matrix.abs().mean(), 2)} times the average" in finding(app)
    assert all(percent(share) in finding(app) for share in shares)
    assert set(series(app, "one-scale", "after")["y"]) == {0}
    app.click("Go to the largest weight")
    assert series(app, "own-scale", "before")["y"] == matrix[5, 16:24].tolist()


@pytest.mark.parametrize("aspect", ASPECTS)
@pytest.mark.parametrize("link", [{}, {"rounded": 1, "off": "positions", "ablated": "0.1"}])
def test_every_number_explains_itself(aspect, link):
    app = tab(aspect=aspect, loss_text="prompt", ablation="mean", group="128", **link)
    waiting, seen = [(cell, 0) for cell in cells_on(app)], set()
    assert waiting
    while waiting:
        cell, depth = waiting.pop()
        name = Cell.parse(cell).name
        if name not in seen and depth < 4 and not name.startswith("sample_losses"):
            working = check(app.scene.numbers, Cell.parse(cell)).working
            lines = [working.line, *(term.line for term in getattr(working.terms, "shown", [])[:1])]
            cells = [getattr(part, "cell", None) for line in lines for part in line]
            waiting += [(str(each), depth + 1) for each in cells if each]
        seen.add(name)
    if aspect == "loss":  # a token's loss leads to the pass of a rounded copy, and agrees with it
        app.choose(explain="sample_losses(3,matrix)[2]")
        expected = app.scene.numbers.value(Cell("sample_losses(3,matrix)", (2,)))
        assert app.verdict() == pytest.approx([expected] * 2, rel=1e-4)


def test_the_rounded_model_opens_on_other_pages_and_can_be_put_back(pair):
    models, theirs = pair("gpt2")
    app = tab("own", models).click("3").click("Whole matrix")
    assert "rounded" not in app.go("Next token").notices and "bits" not in app.link
    exact = app.scene.trace["logits"]
    app.go("Build").click("Quantization").check(EVERY_PAGE).go("Next token").reload()
    assert "rounded to 3 bits, with one scale for each matrix" in app.notices
    assert "simulated in 32-bit numbers, so it is no faster" in app.notices
    expected = hooked.logits(rounded_copy(theirs, 3, None), app.scene.trace.inputs)
    oracle.assert_close(app.scene.trace["logits"], expected, 1e-4)
    assert app.view("heading")["model"].endswith("(rounded to 3 bits)")

    app.choose(explain="weight(decoder.blocks.0.mlp.widen.weight)[3,2]").follow("level")
    app.follow("steps").follow("weight")
    stored = theirs.transformer.h[0].mlp.c_fc.weight[2, 3].item()
    assert float(app.view("explanation")["value"]) == pytest.approx(stored)
    assert (
        torch.equal(app.click("Undo the rounding").scene.trace["logits"], exact) and not app.notices
    )


def test_rounding_goes_together_with_steps_parts_and_heads(pair):
    models, theirs = pair("gpt2")
    app = Reader("next-token", "own", models, text=TEXT, rounded=1, ablated="1.2", off="positions")
    small = rounded_copy(theirs, 4, 32)
    small.transformer.wpe.weight.data.zero_()
    off = [hooked.setting(small, "decoder.1.attn.z", 2)]
    oracle.assert_close(
        app.scene.trace["logits"], hooked.logits(small, app.scene.trace.inputs, off), 1e-4
    )
    assert app.scene.loaded.unbroken.rounding and app.scene.loaded.unablated.rounding

    taught = Reader("backprop", "tiny", text=TEXT, rounded=1, taught="sgd:0.1::0:5:1.2:")
    loaded, name = taught.scene.loaded, "decoder.blocks.0.attn.value.weight"
    now, exact, at_first = (
        each.model.network.get_parameter(name)
        for each in (loaded, loaded.unrounded, loaded.untaught)
    )
    assert torch.equal(now, round_matrix(exact, 4, 32)) and not torch.equal(exact, at_first)
    assert "A rounded model cannot be trained" in taught.choose(view="update").words()


def test_the_python_code_of_a_picture_rounds_the_model_too():
    app = Reader("attention", "tiny", text=TEXT, rounded=1, bits=3, group="matrix")
    name, scope = "decoder.1.attn.pattern", {}
    exec(code.for_tensors(app.scene, [{"name": name}]), scope)
    oracle.assert_close(scope["values"].cpu(), app.scene.trace[name], 1e-5)


def test_a_class_shares_a_copy_and_none_that_is_in_use_makes_way(monkeypatch):
    size = sum(w.nbytes for n, w in oracle.ours("tiny").network.named_parameters() if is_matrix(n))
    monkeypatch.setattr(limits, "_in_force", limits.CLASSROOM._replace(variants_bytes=2.5 * size))
    models = AppModels()
    variants = models.loaded.variants

    def opened(bits, text=TEXT):
        return altered(models.load("tiny"), Choices(rounded=True, bits=bits, text=text))

    def copies():
        return {each.key[1].bits: n for each in variants.values() if (n := variants.size(each))}

    assert opened(4).model.network is opened(4, "Another text").model.network
    for bits in (3, 2, 4, 2):
        assert opened(bits).rounding == Rounding(bits)
    assert copies() == {4: size, 3: size}
    monkeypatch.setattr(loaded_models, "IN_USE_SECONDS", 0)
    assert opened(2).rounding and copies() == {4: size, 2: size}


def is_matrix(name):
    return ".blocks." in name and name.endswith(".weight")


def with_and_without_a_copy():
    with_copy, without = CachingModels(), CachingModels()
    without.copy_limit = lambda: 0
    return with_copy, without


@pytest.mark.parametrize("link", [{}, {"off": "positions", "ablated": "0.1"}])
def test_with_no_room_for_a_copy_the_numbers_are_the_same(link):
    link |= {"text": TEXT, "rounded": 1, "bits": 3, "optimizer": "adamw"}
    scenes = [Reader("backprop", "tiny", m, **link).scene for m in with_and_without_a_copy()]
    assert [rounding_on_the_fly(each.trace.network) for each in scenes] == [None, Rounding(3)]
    matrix = "decoder.blocks.1.attn.key.weight"
    for name in ("logits", "grad(decoder.0.resid_post)", f"weight({matrix})"):
        assert torch.equal(*(scene.numbers[name].read(2) for scene in scenes)), name
    steps = (scene.numbers.backward.descent.direction(matrix, slice(None)) for scene in scenes)
    assert torch.equal(*steps)
    on_a_device = Accelerator()._copy_of(scenes[1].trace.network)
    assert rounding_on_the_fly(on_a_device) == Rounding(3)


@SLOW
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.path)
def test_with_no_room_for_a_copy_every_tab_is_the_same(page):
    def numbers_on(models, view):
        app = Reader(page.path, "tiny", models, view=view, text=TEXT, rounded=1, bits=3).settle()
        keys = ("finding", "value", "values", "y")
        return [str(part[k]) for part in parts_of(app.places["page"]) for k in keys if k in part]

    for view in page.tabs or [""]:
        with_copy, without = (numbers_on(models, view) for models in with_and_without_a_copy())
        assert with_copy == without, view


@pytest.fixture
def passes(monkeypatch):
    """The points whose pass has begun. Each stands paused until `go` is set."""
    begun, go, real = [], threading.Event(), losses.token_losses

    def counted(scene, sample, point, network):
        begun.append(point)
        while not go.wait(0.002):
            pausing.switch_away()
        return real(scene, sample, point, network)

    monkeypatch.setattr(losses, "token_losses", counted)
    monkeypatch.setattr(pausing, "LATER_SECONDS", 0)
    yield begun, go
    go.set()


def test_the_loss_is_measured_in_the_background_once_for_a_whole_class(passes):
    (begun, go), models = passes, SmallModels()
    link = {"view": "quantization", "aspect": "loss", "loss_text": "prompt", "text": "A class"}
    first, second = (Reader("build", "tiny", models, **link) for _ in range(2))
    assert "Measured so far: 0 of 15" in second.words() and "being measured" in finding(first)
    assert Reader("attention", "tiny", AppModels(), text=TEXT).view("pictures")
    go.set()
    assert first.settle().chart("rounding-loss") == second.settle().chart("rounding-loss")
    assert len(begun) == len(set(begun)) == 15 and torch.is_grad_enabled()


def test_the_job_ends_when_its_visitor_leaves(passes):
    link = {"view": "quantization", "aspect": "loss", "loss_text": "prompt", "text": "Leaving"}
    app = Reader("build", "tiny", **link)
    job = app.host.state(losses.Watching).curve.job
    app.go("Tokens")
    while job.is_live:
        app.draw()
    assert job.state == "done" and len(passes[0]) <= 1


def test_a_saved_page_holds_the_whole_curve_and_its_explanations():
    app = Reader(
        "build", "tiny", view="quantization", aspect="loss", loss_text="prompt", text="Hi!"
    )
    host = copy.copy(app.settle().host)
    assert as_file(host) == as_file(host) and not as_file(host)[1]


@pytest.mark.parametrize(
    ("model", "link"),
    [
        ("tiny", {"text": "a", "loss_text": "prompt"}),
        ("by-hand", {"text": "hello world"}),
        ("built", {"recipe": "stacks:encoder,layers:1", "off": "mlp"}),
        ("built", {"recipe": "layers:12,width:16,head_size:4,init:unit", "off": "residual,norm"}),
        ("bert-headless", {}),
        pytest.param("granite", {"loss_text": "prompt"}, marks=SLOW),
        pytest.param("minilm", {}, marks=SLOW),
    ],
)
def test_every_aspect_has_something_true_to_say_of_an_odd_model(pair, model, link):
    models = pair(model)[0] if model in oracle.TINY else None
    app = tab("own" if models else model, models, **link)
    for aspect in ASPECTS:
        caption = app.choose(aspect=aspect).settle().view("heading")["caption"]
        assert "cannot be shown" not in app.words() and len(caption["finding"]) <= 220
        assert "NaN" not in caption["finding"] and len(caption["guide"]) == 3


@SLOW
def test_smollm2_gives_the_reference_table():
    app, theirs = tab("smollm2", text=EIFFEL), oracle.theirs("smollm2")
    assert app.rows("Probabilities")[0] == [
        "·Paris",
        *(pytest.approx(p, abs=5e-4) for p in (0.881, 0.8911)),
    ]
    app.click("Memory and loss").settle()
    for title, group in (
        ("one scale for every 32 weights", 32),
        ("one scale for each matrix", None),
    ):
        for bits in (3, 4, 8):
            loss = their_loss("llama", rounded_copy(theirs, bits, group), PARAGRAPH, app)
            assert math.isclose(
                series(app, "rounding-loss", title)["y"][bits - 2], loss, abs_tol=2e-3
            )
