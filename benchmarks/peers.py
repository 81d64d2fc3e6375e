"""BertViz and TransformerLens, installed on first use into an environment of their own."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Route

from benchmarks.measuring import GPT2, MemoryWatch, median, new_text
from scripts.environment import PROGRAMS, PYTHON, VENV
from transformer.checkpoints.sources import folder_of

HOME = VENV / "peers"
THEIR_PYTHON = HOME / PROGRAMS.name / PYTHON.name
PACKAGES = ["torch==2.13.0", "transformer-lens==4.5.0", "bertviz==1.4.1"]
# BertViz's page asks a CDN for these. They are served from disk, which only helps it.
SCRIPTS = {
    "require.min.js": ("requirejs@2.3.6", "requirejs/require.js"),
    "d3.min.js": ("d3@5.7.0", "d3/dist/d3.min.js"),
    "jquery.min.js": ("jquery@2.1.4", "jquery/dist/jquery.min.js"),
}
IS_DRAWN = "!!document.querySelector('svg line')"  # it adds all of its lines in one go
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def install() -> None:
    if not (HOME / "node_modules").exists():
        print("Installing the peers. This takes a few minutes, once.", flush=True)
        subprocess.run([sys.executable, "-m", "venv", HOME], check=True)
        subprocess.run([THEIR_PYTHON, "-m", "pip", "install", "-q", *PACKAGES], check=True)
        npm = [str(shutil.which("npm")), "install", "--silent", "--prefix", str(HOME)]
        subprocess.run([*npm, *(package for package, _ in SCRIPTS.values())], check=True)


@contextmanager
def running(peer: str) -> Iterator[tuple[Callable[[str], Any], int]]:
    """A function from a text to the peer's answer, and its process."""
    command = [
        THEIR_PYTHON,
        "-P",
        Path(__file__).with_name("peer_worker.py"),
        peer,
        folder_of(GPT2),
    ]
    with subprocess.Popen(
        list(map(str, command)),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"},
        text=True,
    ) as worker:

        def ask(text: str) -> Any:
            assert worker.stdin and worker.stdout
            print(json.dumps(text), file=worker.stdin, flush=True)
            answer = next(line for line in worker.stdout if line.startswith("answer "))
            return json.loads(answer.removeprefix("answer "))

        yield ask, worker.pid


def _from_disk(route: Route) -> None:
    route.fulfill(path=HOME / "node_modules" / SCRIPTS[route.request.url.rsplit("/", 1)[1]][1])


def bertviz_seconds(browser: Browser, lengths: tuple[int, ...]) -> dict[int, float]:
    """From a new text to its all-heads view painted, with the model already loaded."""
    with running("bertviz") as (ask, _):

        def once(length: int) -> float:
            with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
                page.route(re.compile("^https://"), _from_disk)
                start = time.perf_counter()
                page.set_content(ask(new_text(length)), timeout=300_000)
                page.wait_for_function(IS_DRAWN, timeout=300_000)
                page.evaluate(TWO_FRAMES)
                return time.perf_counter() - start

        return {length: median(partial(once, length), 3) for length in lengths}


def lens_peak_bytes(length: int) -> int:
    with running("lens") as (ask, pid):
        memory = MemoryWatch(pid)
        assert ask(new_text(length)) > 100
        return memory.peak
