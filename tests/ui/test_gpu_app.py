"""The real server on a GPU, simulated or real, beside one on the CPU. A misuse fails its exit."""

import re
from contextlib import contextmanager

import httpx2
import pytest

from scripts.protocol import Client
from tests.support import oracle
from tests.support.browser.app import Server
from tests.support.gpu import needs_gpu
from tests.support.tabs import TEXT, tabs_of, until
from tests.support.walk import events_in, pictures
from transformer.device import choose_device
from transformer.training.plan import LORA_TASKS
from transformer.views.pages import PAGES
from transformer.views.train.set_up import CARDS

GPUS = ["tests.support.simulated_gpu", pytest.param("tests.support.real_gpu", marks=needs_gpu)]


@contextmanager
def serving(folder, module, has_downloads=False):
    command = [module, "--no-browser", "--offline", "--model=tiny", "--port"]
    places = dict.fromkeys(("GLASSFORMER_HOME", "HF_HOME", "SIMULATED_GPU_FOLDER"), str(folder))
    if has_downloads:
        del places["HF_HOME"]
    options = ["--device=cpu"] if module == "transformer" else []
    with Server(*options, command=command, **places) as server:
        server.folder = folder
        server.kind = "SIMULATED" if "simulated" in module else choose_device().type.upper()
        yield server


@pytest.fixture(scope="module", params=GPUS)
def servers(request, tmp_path_factory, tiny_folder):
    with (
        serving(tmp_path_factory.mktemp("gpu"), request.param) as gpu,
        serving(tmp_path_factory.mktemp("cpu"), "transformer") as cpu,
    ):
        for server in (gpu, cpu):
            with Client(server.port) as owner:
                for name in ("bert", "t5"):
                    owner.act("add_model", str(tiny_folder(name)))
        yield gpu, cpu


def products_on(gpu):
    return (gpu.folder / "operations").stat().st_size


def assert_alike(visitors):
    for visitor in visitors:
        until(visitor, lambda it: (it.view("sweep") or {}).get("state") != "running")
    ours, theirs = visitors
    assert ours.view("message") == theirs.view("message")
    assert (ours.view("sweep") or {}).get("state") == (theirs.view("sweep") or {}).get("state")
    for one, other in zip(pictures(ours), pictures(theirs), strict=True):
        assert one[:2] == other[:2]
        assert one[2] == pytest.approx(other[2], rel=1e-3, abs=1e-3, nan_ok=True)


@pytest.mark.parametrize("name", ["tiny", "bert", "t5"])
def test_every_tab_of_every_page_shows_what_the_cpu_shows(name, servers, tiny_folder):
    model, before = name if name == "tiny" else tiny_folder(name).name, products_on(servers[0])
    for page in PAGES:
        gpu, cpu = (Client(server.port, page.path, model=model, **TEXT) for server in servers)
        with gpu, cpu:
            assert gpu.parameters["model"] == model
            for tab in tabs_of(gpu):
                assert_alike([each.send(tab) for each in (gpu, cpu)])
                cells = [e for e in events_in(gpu.views) if e.get("set", {}).get("explain")]
                for event in cells[:1]:
                    assert_alike([each.send(event) for each in (gpu, cpu)])
    assert products_on(servers[0]) > before


def test_the_loss_against_bits_is_measured_on_the_gpu(servers):
    link, curves = {"view": "quantization", "aspect": "loss", "loss_text": "prompt"}, []
    for server in servers:
        with Client(server.port, "build", **TEXT, **link) as visitor:
            until(visitor, lambda it: "Measured so far" not in it.view("chart")["alt"])
            curves.append([loss for each in visitor.view("chart")["data"] for loss in each["y"]])
    assert len(curves[0]) == 16 and curves[0] == pytest.approx(curves[1], abs=1e-3)


@pytest.mark.parametrize(
    ("path", "choices"),
    [
        ("attention", {"text": "the cat saw me there"}),  # which reuses the start of the text
        ("attention", {"ablated": "0.1", "ablation": "mean"}),
        ("build", {"view": "break", "off": "norm", "look": "gradient"}),
        ("build", {"view": "break", "model": "built", "off": "positions", "look": "order"}),
        ("attention", {"rounded": 1, "bits": 3, "ablated": "0.1"}),
        ("investigate", {"view": "compare", "compare": "predictions"}),
        ("investigate", {"view": "compare", "compare": "patching"}),
        ("investigate", {"view": "ablation", "explain": "effects()[1,1]"}),
    ],
)
def test_altered_models_and_further_passes_run_on_the_gpu(path, choices, servers):
    gpu, cpu = (Client(server.port, path, **TEXT | {"text": "a cat saw me"}) for server in servers)
    with gpu, cpu:
        for visitor in (gpu, cpu):
            visitor.choose(text=f"{path} {choices}"[:40])
        before = products_on(servers[0])
        other_text = {"text": "the cow saw me", "second": "the hen saw me"}
        assert_alike([each.choose(**other_text | choices).act("sweep") for each in (gpu, cpu)])
        assert f"({servers[0].kind})" in gpu.view("strip")["details"][-1]
        assert products_on(servers[0]) > before


@pytest.mark.parametrize("task", [task for task in CARDS if task not in LORA_TASKS])
def test_every_task_trains_on_the_gpu_as_on_the_cpu(task, servers):
    losses, before = [], products_on(servers[0])
    for server in servers:
        settings = {"task": task, "train_steps": 2, "train_size": "small", "dropout": "0.1"}
        settings |= {"data": "simple"} if task == "text" else {}
        with Client(server.port, "train", **settings) as visitor:
            visitor.act("start_run")
            until(visitor, lambda it: "Finished" in (it.view("runs") or {}).get("status", ""))
            timeline = next(view for view in visitor.views if view.get("look") == "timeline")
            loss = float(re.search(r"Validation loss ([\d.]+)", str(timeline))[1])
            # A run that shows only charts at first is compared by its loss.
            losses.append(drawn[-1][2] if (drawn := pictures(visitor)) else loss)
            opened = next(event for event in events_in(timeline) if event.get("action") == "go")
            assert pictures(visitor.send(opened)) and visitor.parameters["model"] == "trained"
    assert losses[0] == pytest.approx(losses[1], abs=2e-2) and products_on(servers[0]) > before


def test_a_run_is_paused_downloaded_and_resumed_on_the_gpus_own_thread(servers):
    def step(visitor):
        return (visitor.view("runs") or {}).get("progress", 0)

    with Client(servers[0].port, "train", task="mirror", train_steps=2000) as visitor:
        until(visitor.act("start_run"), step)
        name = visitor.view("runs")["runs"][-1]["name"]
        paused_at = step(visitor.act("pause_run", name))
        cookie = visitor.headers
        url = f"{servers[0].url}/glassformer-run/{name}"
        assert b"optimizer" in httpx2.get(url, headers=cookie, timeout=300, trust_env=False).content
        until(visitor.act("resume_run", name), lambda it: step(it) > paused_at)
        visitor.act("stop_run", name)


@pytest.mark.parametrize(
    ("path", "choices", "action"),
    [
        ("attention", {"text": "so it fills"}, "go_on"),
        ("generate", {}, "step"),
        ("investigate", {"view": "lens"}, "go_on"),
        ("investigate", {"view": "ablation"}, "sweep"),
    ],
)
def test_when_the_gpu_fills_up_the_cpu_takes_over_and_says_so(path, choices, action, servers):
    own_model = {"model": "built", "recipe": f"seed:{len(path + action)}", "text": "the cat"}
    own_model["written"] = "5"  # the first step's logits are there before it is taken
    gpu, cpu = (Client(server.port, path, **own_model) for server in servers)
    with gpu, cpu:
        (servers[0].folder / "full").touch()
        try:
            event = {"set": choices, "action": action}
            assert_alike([each.send(event) for each in (gpu, cpu)])
        finally:
            (servers[0].folder / "full").unlink()
        assert gpu.parameters == cpu.parameters
        assert "out of memory" in gpu.act("go_on").notices
        assert "the CPU" in gpu.view("strip")["details"][-1]


def test_a_run_that_fills_the_gpu_goes_on_on_the_cpu(servers):
    with Client(servers[0].port, "train", task="mirror", train_steps=40) as visitor:
        until(visitor.act("start_run"), lambda it: (it.view("runs") or {}).get("progress"))
        (servers[0].folder / "full").touch()
        try:
            until(visitor, lambda it: "Finished" in it.view("runs")["status"])
        finally:
            (servers[0].folder / "full").unlink()


def test_a_card_too_old_to_run_anything_leaves_the_work_to_the_cpu(tmp_path):
    (tmp_path / "old").touch()
    with (
        serving(tmp_path, "tests.support.simulated_gpu") as old,
        Client(old.port, "attention") as visitor,
    ):
        assert pictures(visitor) and "the CPU" in visitor.view("strip")["details"][-1]
        assert "no kernel image" in visitor.notices


@pytest.mark.exhaustive
@pytest.mark.parametrize("module", GPUS)
def test_lora_trains_and_chats_on_the_gpu(module, tmp_path):
    oracle.folder("smollm2"), oracle.release()
    with serving(tmp_path, module, has_downloads=True) as gpu:
        with Client(gpu.port, "train", task="instruct", train_steps=1) as visitor:
            visitor.act("start_run")
            until(visitor, lambda it: "Finished" in (it.view("runs") or {}).get("status", ""))
            assert visitor.view("replies")["rows"][0][1]["text"].startswith("Tokyo")
        before = products_on(gpu)
        with Client(gpu.port, "chat", visitor.cookie, model="trained") as visitor:
            visitor.act("go_on")
            assert visitor.view("chat")["reply"]
        assert products_on(gpu) > before


@pytest.mark.exhaustive
@pytest.mark.parametrize("module", GPUS)
def test_preferences_are_sampled_trained_and_explained_on_the_gpu(module, tmp_path):
    oracle.folder("smollm2"), oracle.release()
    with (
        serving(tmp_path, module, has_downloads=True) as gpu,
        Client(gpu.port, "train", task="preference", data="clicks", train_steps=1) as visitor,
    ):
        until(visitor, lambda it: "is writing two answers" not in str(it.views))
        assert "This is better." in str(visitor.views)
        visitor.choose(data="pairs").act("start_run")
        until(visitor, lambda it: "Finished" in (it.view("runs") or {}).get("status", ""))
        before = products_on(gpu)
        visitor.choose(preference_view="pair", watched_step=0, explain="pair_loss(0)[0]")
        assert visitor.view("explanation")["value"] == pytest.approx(0.6931, abs=1e-4)
        assert products_on(gpu) > before
