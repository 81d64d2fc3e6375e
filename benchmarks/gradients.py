"""From a new text to GPT-2's gradient at every tensor, against a bare Hugging Face pass.

Run it with `python -m benchmarks.gradients` on an idle computer.
"""

import statistics
import sys
from functools import partial

import psutil

import transformer
from benchmarks.measuring import REPEATS, MemoryWatch, hugging_face_pass, new_text, report, seconds
from transformer.api import Model

TOKENS = 16


def every_gradient(model: Model, answer: str | None) -> object:
    gradients = model.gradients(new_text(TOKENS), answer=answer)
    return [gradients[name] for name in gradients.names]


def main() -> bool:
    model = transformer.load("gpt2", device="cpu")
    model.trace(new_text(TOKENS))["logits"]  # so that every weight has been read from disk
    watch = MemoryWatch(psutil.Process().pid)
    before = watch.now()
    for _ in range(REPEATS):
        every_gradient(model, None)
    more = (watch.peak - before) / 1e6
    met = [report("Peak memory beyond a forward pass", f"{more:.0f} MB, of 100", more / 100, 1)]
    hugging_face_pass(TOKENS)
    for what, answer in (("every token's loss", None), ("one answer's loss", " mat")):
        ours = partial(every_gradient, model, answer)
        rounds = [(seconds(ours), hugging_face_pass(TOKENS)) for _ in range(REPEATS)]
        taken, plain = map(statistics.median, zip(*rounds, strict=True))
        figures = f"{taken * 1000:.0f} ms, HF {plain * 1000:.0f} ms"
        met.append(report(f"New text to gradients of {what}", figures, taken / plain, 3))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
