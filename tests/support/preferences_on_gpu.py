"""Run as a module, with SIMULATED_GPU_FOLDER set: it prints a preference run's results, as JSON.

The base model is a small random one. The first run is on the CPU, and the second on the simulated
GPU, where it is paused and resumed. The third fills that GPU part of the way through.
"""

import json
from dataclasses import replace

from tests.support.simulated_gpu import CPU, FOLDER, GPU, install
from transformer.checkpoints import saved, sources
from transformer.checkpoints.registry import TUNABLE
from transformer.checkpoints.seeded import RANDOM_CONFIG, seeded_transformer
from transformer.training import starting
from transformer.training.material import typed_pairs
from transformer.training.plan import plan_for

PAIRS = (
    "It is | fine. | very bad.\nUser: Hi | Hello. | No.\nWe had | fun | none\nI am | up. | down."
)


def after_one_step(device):
    plan = plan_for("preference", steps=2, rate=0.02, context=32)
    trainer = starting.start(plan, typed_pairs(PAIRS), device)
    work = trainer.work()
    while not trainer.history.step:
        next(work)
    return trainer, work


def outcome(trainer, work):
    list(work)
    result = trainer.history.result
    numbers = [*trainer.history.losses, result.loss, *result.measures.values()]
    return {"device": trainer.network.device.type, "numbers": numbers, "samples": result.samples}


def main():
    config = replace(RANDOM_CONFIG, vocab_size=sources.tunable_tokenizer().size, decoder_layers=1)
    base = sources._shared[TUNABLE] = seeded_transformer(config)
    starting.config_of = lambda _: base.config
    outcomes = [outcome(*after_one_step(CPU))]

    saved.write(FOLDER / "run", after_one_step(GPU)[0].files())
    resumed = starting.resume(saved.SavedModel(FOLDER / "run"), GPU)
    outcomes.append(outcome(resumed, resumed.work()))

    begun = after_one_step(GPU)
    (FOLDER / "full").touch()
    print(json.dumps([*outcomes, outcome(*begun)]))


if __name__ == "__main__":
    registered = install()
    main()
