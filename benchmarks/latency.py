"""How long the engine and the attention page take, as multiples of one Hugging Face pass.

Run it with `python -m benchmarks.latency` on an idle computer. See docs/benchmarks.md.
"""

import itertools
import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import torch
import transformers
from playwright.sync_api import Page, sync_playwright

import transformer
from scripts.chromium import QUIET, installed_chromium
from transformer.checkpoints.registry import SHORT_NAMES
from transformer.checkpoints.sources import folder_of
from transformer.ui.addresses import free_port

LENGTHS = (16, 128)
REPEATS = 15
WORDS = "cat dog bird fish tree road house river stone cloud field light door book star moon rain"

# From an input event until the frame after the one in which the answer was drawn.
TIME_TO_PAINT = """async ([label, value]) => {
  const input = document.querySelector(`[aria-label="${label}"]`);
  const frame = () => new Promise(requestAnimationFrame);
  const start = performance.now();
  input.value = value;
  input.dispatchEvent(new Event("input"));
  while (document.documentElement.dataset.state !== "ready") await frame();
  await frame();
  return (performance.now() - start) / 1000;
}"""


def texts(length: int) -> Callable[[], str]:
    """Each call gives a text of this many tokens that differs from the others from its start."""
    firsts = itertools.cycle(WORDS.split())
    return lambda: f" {next(firsts)}" + " and" * (length - 1)


def median(measure: Callable[[], float]) -> float:
    measure()  # warm up
    return statistics.median(measure() for _ in range(REPEATS))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@torch.no_grad()
def engine_times(length: int) -> tuple[float, float]:
    folder, text = folder_of(SHORT_NAMES["gpt2"]), texts(length)
    ours = transformer.load("gpt2", device="cpu")
    theirs = transformers.GPT2LMHeadModel.from_pretrained(
        folder, dtype=torch.float32, attn_implementation="eager"
    )

    def their_pass() -> object:
        ids = torch.tensor([ours.tokenizer.encode(text())])
        return theirs(ids, output_attentions=True, output_hidden_states=True)

    return median(lambda: seconds(their_pass)), median(lambda: seconds(lambda: ours.trace(text())))


def page_times(page: Page, length: int) -> tuple[float, float]:
    text, heads = texts(length), itertools.cycle(range(12))

    def change(label: str, value: object) -> float:
        time.sleep(0.3)
        return float(page.evaluate(TIME_TO_PAINT, [label, value]))

    return median(lambda: change("Prompt", text())), median(lambda: change("Head", next(heads)))


def main() -> None:
    transformers.logging.disable_progress_bar()
    engine = {length: engine_times(length) for length in LENGTHS}
    port = free_port("127.0.0.1", None)
    command = [
        sys.executable,
        "-m",
        "transformer",
        "--no-browser",
        "--device=cpu",
        f"--port={port}",
    ]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as server,
        sync_playwright() as playwright,
    ):
        try:
            assert server.stdout
            server.stdout.readline()  # it says when it is running
            browser = playwright.chromium.launch(executable_path=installed_chromium(), args=QUIET)
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(f"http://127.0.0.1:{port}/attention?model=gpt2")
            page.wait_for_selector("html[data-state=ready]", state="attached", timeout=120_000)
            pages = {length: page_times(page, length) for length in LENGTHS}
        finally:
            server.kill()

    print(f"{platform.machine()}, {torch.get_num_threads()} threads, medians of {REPEATS}")
    names = (
        "Hugging Face pass",
        "Text to trace",
        "New text to painted page",
        "Another head painted",
    )
    for length in LENGTHS:
        for name, taken in zip(names, (*engine[length], *pages[length]), strict=True):
            ratio = taken / engine[length][0]
            print(f"{length:4} tokens  {name:26}{taken * 1000:7.0f} ms{ratio:7.2f} x")


if __name__ == "__main__":
    main()
