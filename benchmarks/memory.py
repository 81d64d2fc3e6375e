"""The most memory that a command and all of its processes hold at once. Linux only.

    python -m benchmarks.memory python scripts/test.py

It adds up proportional set sizes (PSS), in which a page that processes share counts once, so other
programs that use the same libraries should be closed. Each new peak is printed as it comes: with
`pytest -v`, beside the name of the test.
"""

import contextlib
import subprocess
import sys
from collections import Counter

import psutil

SAMPLE_SECONDS = 0.25
WORTH_PRINTING = 1e8  # bytes above the peak that was last printed


def sizes_under(parent: psutil.Process) -> Counter[str]:
    """Bytes by program. Each Python process, a test worker or a server, is listed apart."""
    sizes = Counter[str]()
    for process in parent.children(recursive=True):
        with contextlib.suppress(psutil.Error):  # it has just ended
            name = process.name()
            if name.startswith("python"):
                name = f"{' '.join(process.cmdline()[1:3])} ({process.pid})"
            sizes[name] += process.memory_full_info().pss
    return sizes


def in_words(sizes: Counter[str]) -> str:
    parts = (f"{name} {size / 1e9:.2f}" for name, size in sizes.most_common() if size > 5e7)
    return f"{sizes.total() / 1e9:.2f} GB: {', '.join(parts)}"


def main(command: list[str]) -> int:
    peak, printed = Counter[str](), 0
    with subprocess.Popen(command) as running:
        while running.poll() is None:
            peak = max(peak, sizes_under(psutil.Process()), key=Counter.total)
            if peak.total() > printed + WORTH_PRINTING:
                print(f"\n[{in_words(peak)}]", flush=True)
                printed = peak.total()
            with contextlib.suppress(subprocess.TimeoutExpired):
                running.wait(SAMPLE_SECONDS)
    print(f"Peak memory {in_words(peak)}")
    return running.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
