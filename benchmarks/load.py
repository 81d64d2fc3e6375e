"""The server under a class, and over a long day. See docs/benchmarks.md.

`python -m benchmarks.load` runs both parts, `classroom` and `soak`, on the loopback address.
"""

import random
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.measuring import MemoryWatch, hugging_face_pass, median, new_text, report, serving
from scripts.protocol import Client
from transformer.text.labels import visible

VISITORS, EVERY_SECONDS, MINUTES = 30, 10, 5
PROMPTS = 2000
LEVEL = 1.05  # memory counts as level if its last stretch is within this of an earlier one


def send_and_check(visitor: Client, text: str) -> float:
    start = time.perf_counter()
    visitor.choose(text=text)
    waited = time.perf_counter() - start
    tokens = visitor.view("strip")["rows"][0]["labels"]
    assert "".join(tokens) == visible(text) and not visitor.notices, "an answer went astray"
    return waited


def report_level(what: str, earlier: list[int], later: list[int]) -> bool:
    before, after = statistics.median(earlier), statistics.median(later)
    return report(what, f"{after / 1e9:.2f} GB / {before / 1e9:.2f} GB", after / before, LEVEL)


def classroom() -> list[bool]:
    bare = median(lambda: hugging_face_pass(16))
    chance, rounds = random.Random(0), MINUTES * 60 // EVERY_SECONDS
    with serving("--classroom") as server, ThreadPoolExecutor(VISITORS) as pool:
        watch = MemoryWatch(server.pid)
        visitors = [Client(server.port, "attention", model="gpt2") for _ in range(VISITORS)]
        start, resident = time.monotonic(), []

        def attend(visitor: Client, offset: float) -> list[float]:
            waits = []
            with visitor:
                for turn in range(rounds):
                    time.sleep(max(0, start + offset + turn * EVERY_SECONDS - time.monotonic()))
                    waits.append(send_and_check(visitor, new_text(16)))
                    resident.append(watch.now())
            return waits

        offsets = [chance.uniform(0, EVERY_SECONDS) for _ in visitors]
        waits = [wait for own in pool.map(attend, visitors, offsets) for wait in own]
    slow, fifth = statistics.quantiles(waits, n=20)[-1], len(resident) // 5
    print(f"{len(waits)} answers, all right. Median wait {statistics.median(waits) * 1000:.0f} ms")
    figures = f"{slow * 1000:.0f} ms / {bare * 1000:.0f} ms"
    return [
        report("95th-percentile wait, over HF", figures, slow / bare, 10),
        report("Peak memory, over 3 GB", f"{watch.peak / 1e9:.2f} GB", watch.peak / 3e9, 1),
        report_level(
            "Memory in minute 5, over minute 3", resident[2 * fifth : 3 * fifth], resident[-fifth:]
        ),
    ]


def soak() -> list[bool]:
    chance, resident = random.Random(0), []
    with serving() as server, Client(server.port, "attention", model="gpt2") as visitor:
        watch = MemoryWatch(server.pid)
        for number in range(PROMPTS):
            if number % 25 == 0:
                visitor.act("go", chance.choice(["", "attention", "next-token", "layernorm"]))
            send_and_check(visitor, new_text(chance.randint(2, 24)))
            resident.append(watch.now())
    return [report_level("Memory at prompt 2,000, over 500", resident[400:600], resident[-200:])]


if __name__ == "__main__":
    parts = [part for part in (classroom, soak) if part.__name__ in sys.argv or not sys.argv[1:]]
    outcomes = [part() for part in parts]
    sys.exit(not all(map(all, outcomes)))
