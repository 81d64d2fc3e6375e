"""A class on the Prompting page and on Quantization, where every student has inputs of their own.

`python -m benchmarks.classwork` runs every part. Name parts to run only those. It judges whether
all finish, with no error and with nobody else's words, and reports the server's peak memory.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.measuring import MemoryWatch, serving
from scripts.classwork import PARTS, attend, names_for
from scripts.protocol import Client

CLASS_SIZE = 30


def main() -> None:
    names = names_for(CLASS_SIZE)
    for part in [part for part in PARTS if part in sys.argv] or PARTS:
        with serving("--classroom") as server, ThreadPoolExecutor(CLASS_SIZE) as pool:
            watch, start = MemoryWatch(server.pid, every=0.1), time.perf_counter()
            work = partial(attend, partial(Client, server.port), part, names)
            screens = sum(pool.map(work, range(CLASS_SIZE)))
            print(
                f"{part}: all {CLASS_SIZE} finished, with {screens:,} screens in "
                f"{time.perf_counter() - start:.0f} s. Peak memory {watch.peak / 1e9:.2f} GB.",
                flush=True,
            )


if __name__ == "__main__":
    main()
