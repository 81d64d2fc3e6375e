"""The real server with --classroom, on the loopback address."""

import shutil
import time

import httpx2
import numpy
import pytest

from scripts.protocol import Client
from tests.support.browser.app import Server
from transformer import cli
from transformer.paths import ASSETS
from transformer.ui import server as serving

SECRET = "A diary that nobody else should read.\n" * 100


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("teacher")


@pytest.fixture(scope="module")
def room(home):
    cli.main(["train", "addition", "--steps=1", "--width=8", f"--out={home}/models/private"])
    places = {"GLASSFORMER_HOME": str(home), "HF_HOME": str(home / "hub")}
    lesson = shutil.copy(min((ASSETS / "lessons").glob("*.txt")), home / "Week 1.txt")
    with Server(
        "--classroom",
        f"--lessons={lesson}",
        "--host=127.0.0.1",
        "--model=tiny",
        "--offline",
        **places,
    ) as server:
        yield server


def ask(room, client, method, path, content=None):
    headers = {"Cookie": f"glassformer_visitor={client.cookie}", "x-glassformer": "upload"}
    url = f"{room.url}/{path}"
    return httpx2.request(
        method, url, content=content, headers=headers, timeout=120, trust_env=False
    )


def until(client, condition):
    deadline = time.monotonic() + 120
    while not condition(client.act("go_on")):
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_it_listens_on_the_network_only_when_asked(monkeypatch):
    hosts = []
    monkeypatch.setattr(serving, "serve", lambda host, *_: hosts.append(host))
    for arguments in ([], ["--classroom"], ["--classroom", "--host=127.0.0.1"]):
        assert cli.main(arguments) == 0
    for value in ("1", "0"):
        monkeypatch.setenv("GLASSFORMER_CLASSROOM", value)
        assert cli.main([]) == 0
    assert hosts == ["127.0.0.1", "0.0.0.0", "127.0.0.1", "0.0.0.0", "127.0.0.1"]


def test_visitors_cannot_reach_the_teachers_files_or_the_network(room, home):
    with Client(room.port, "train", view="saved", run="private") as student:
        assert f"Students join at {room.url}" in room.output()
        assert student.view("table")["rows"] == [] and str(home) not in str(student.views)
        student.act("delete_run", "private").act("delete_run", "private")
        student.choose(task="text").act("start_run")
        until(student, lambda page: "only its owner can download" in page.notices)
        student.act("go", "").choose(model="trained")
        assert "no such run" in student.notices
        student.act("add_model", str(home / "models" / "private")).act("want_model", "bert")
        picker = student.view("prompt")["picker"]
        assert not picker["may_add"] and "Downloading" not in student.notices
        assert {offer["name"] for offer in picker["offers"]} == {
            "tiny",
            "tiny-translator",
            "random",
            "by-hand",
            "built",
        }
    assert [path.name for path in home.glob("models/*")] == ["private"]
    assert not list(home.glob("hub/**/*bert*"))


def test_a_visitors_text_and_runs_are_theirs_alone_and_outlast_a_reload(room, home):
    with Client(room.port, "train", task="text") as one, Client(room.port, "train") as other:
        assert ask(room, one, "POST", "glassformer-upload/text?name=a.txt", SECRET).is_success
        one.choose(data="own", train_size="small", train_steps=2).act("start_run")
        until(one, lambda page: page.view("runs") and "Finished" in page.view("runs")["status"])
        other.choose(task="text", data="own")
        assert "diary" not in str(other.views)
        assert other.choose(view="watch", watched="text-1").view("runs") is None
        assert ask(room, other, "GET", "glassformer-run/text-1").status_code == 404
        zipped = ask(room, one, "GET", "glassformer-run/text-1").content
        assert ask(room, other, "POST", "glassformer-upload/model", zipped).json()["watched"]
        too_much = ask(room, one, "POST", "glassformer-upload/text", b"a" * 2_000_001)
        assert "over the limit of 2 MB" in too_much.text
    with Client(room.port, "", one.cookie, model="trained") as reloaded:
        assert reloaded.view("heading")["title"] == "Inside text-1 at step 2"
    assert [path.name for path in home.glob("models/*")] == ["private"]


def test_the_teachers_lesson_is_on_offer(room):
    with Client(room.port, "lessons") as student:
        assert "week-1" in str(student.views)


def test_leaving_a_lesson_keeps_its_page_and_leaves_the_first_screen_simple(room):
    with Client(room.port, "lessons", lesson="tokens") as student:
        text = student.parameters["text"]
        assert student.act("lesson_leave").parameters["text"] == text
        assert student.act("go", "").view("layers") and not student.view("overview")


def test_training_generation_and_building_are_limited(room):
    with Client(room.port, "train", train_steps=20_000) as student:
        for number in range(3):
            student.act("pause_run", f"mirror-{number}").act("start_run")
            until(student, lambda page: page.view("runs"))
        assert "2 each" in student.notices and "of 2,000" in student.view("runs")["status"]
        student.act("go", "").choose(model="built", recipe="width:2048,mlp:8192")
        assert "limit is 200 MB" in student.notices
        assert student.act("go", "generate").act("play").view("bus")["keep_going"]
        with Client(room.port, "generate", student.cookie) as second_tab:
            assert not second_tab.act("play").view("bus")["keep_going"]
            assert "1 each" in second_tab.notices


def test_a_class_trains_a_lessons_run_once_and_each_can_pause_their_own(room):
    def run_of(student):
        return student.act("go_on").view("runs")

    with Client(room.port, "lessons") as ann, Client(room.port, "lessons") as bob:
        for student in (ann, bob):
            student.act("lesson_start", "learning").act("lesson_go", 4)
            while not run_of(student):
                time.sleep(0.05)
        ann.act("pause_run", "mirror-1")
        while "say" not in bob.act("go_on").view("lesson"):
            time.sleep(0.3)
        assert "Paused" in str(run_of(ann)) and "Finished" in str(run_of(bob))
        with Client(room.port, "lessons") as late:
            late.act("lesson_start", "learning").act("lesson_go", 4)
            while not run_of(late):
                time.sleep(0.05)
            assert late.act("go_on").view("lesson")["say"] == bob.view("lesson")["say"]


def test_an_answer_holds_only_what_changed_and_a_lost_one_is_made_good(room):
    with Client(room.port, "attention", text="To be or not to be, that is the question") as tab:
        change = tab.choose(layer=0, head=0).choose(head=1).received
        shown, tab.run, tab._parts = tab.view("pictures")["items"][0]["values"], tab.run - 1, {}
        assert (tab.choose(head=1).view("pictures")["items"][0]["values"] == shown).all()
        assert change < tab.received / 2
        tab.session = "0" * 32
        with pytest.raises(AssertionError, match="forgotten"):
            tab.choose(head=2)


@pytest.mark.parametrize("view", ["heads", "steps", "find"])
def test_a_page_sent_ahead_is_the_one_that_its_head_then_gets(room, view):
    with Client(room.port, "attention", text="The cat sat", view=view, layer=1, head=2) as student:
        ahead = {}
        for heads in ({"head": None}, {"layer": None}, {"layer": 3, "head": 0}):
            ahead |= student.act("look_ahead", heads).ahead
        assert {"1.0", "1.3", "0.2", "3.2", "3.0"} <= set(ahead) and "3.1" not in ahead
        for key, page in ahead.items():
            layer, head = key.split(".")
            numpy.testing.assert_equal(student.choose(layer=layer, head=head).page, page)
