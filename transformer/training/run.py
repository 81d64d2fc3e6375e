"""A run as it can be looked at: its history, and its weights at some of its steps."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

import safetensors.torch

from transformer.checkpoints import saved, tuned
from transformer.checkpoints.saved import SavedModel, Weights, network_from
from transformer.checkpoints.sources import shared_tunable, tunable_tokenizer
from transformer.errors import InputError
from transformer.model import Config, Transformer
from transformer.text import Tokenizer
from transformer.training import race_records
from transformer.training.history import History, read_history
from transformer.training.plan import REASONING_TASKS, TEXT_RACES
from transformer.training.preferences import measures
from transformer.training.reasoning import records
from transformer.training.step import learned_weights


def _nearest(steps: Iterable[int], step: int) -> int:
    return max(steps) if step < 0 else min(steps, key=lambda each: abs(each - step))


@dataclass
class Run:
    config: Config
    tokenizer: Tokenizer
    history: History
    snapshots: dict[int, Weights] = field(default_factory=dict)  # by step, on the CPU
    snapshot_bytes: float = 0  # a limit, but the first and the newest snapshots are always kept

    @staticmethod
    def open(model: SavedModel) -> "Run":
        history = read_history(model.history)
        snapshots = {history.checks[-1].step: model.weights()}
        if model.lora_rank != history.plan.rank:
            raise InputError("The saved history is damaged: its task does not fit the model.")
        if history.plan.task == "preference":
            measures.require_complete(history)
        if history.plan.task in REASONING_TASKS:
            records.require_complete(history, model.tokenizer.vocabulary)
        if history.plan.baseline in TEXT_RACES:
            race_records.require_complete(history, model.config)
        if model.lora_rank:
            return LoRARun(shared_tunable().config, tunable_tokenizer(), history, snapshots)
        return Run(model.config, model.tokenizer, history, snapshots)

    def trainable(self, weights: Weights) -> Transformer:
        return network_from(self.config, weights)

    def runnable(self, weights: Weights) -> Transformer:
        return network_from(self.config, weights)

    def add_snapshot(self, step: int, network: Transformer) -> None:
        weights = {
            name: w.detach().to("cpu", copy=True) for name, w in learned_weights(network).items()
        }
        size = sum(weight.nbytes for weight in weights.values())
        kept = self.snapshots | {step: weights}  # a new dict: a page may be reading the old one
        while len(kept) > max(2, self.snapshot_bytes // size):
            # Drop the snapshot that leaves the smallest gap. Gaps count for more early in the run,
            # when the model changes most.
            steps = sorted(kept)
            inner = range(1, len(steps) - 1)
            del kept[steps[min(inner, key=lambda n: steps[n + 1] ** 0.7 - steps[n - 1] ** 0.7)]]
        self.snapshots = kept

    def step_near(self, step: int) -> int:
        """The nearest step that has a snapshot. A negative step asks for the newest."""
        return _nearest(self.snapshots, step)

    def snapshot_near(self, step: int) -> tuple[int, Transformer]:
        kept = self.snapshots
        nearest = _nearest(kept, step)
        return nearest, self.runnable(kept[nearest])

    def files(self, **for_resuming: bytes) -> dict[str, bytes]:
        parts = {"weights": safetensors.torch.save(self.snapshots[max(self.snapshots)])}
        return saved.files_for(
            self.config,
            self.tokenizer,
            parts | for_resuming,
            asdict(self.history),
            self.history.plan.rank,
        )


@dataclass
class LoRARun(Run):
    """Its snapshots hold the adapters alone."""

    base: Transformer = field(default_factory=shared_tunable)

    def trainable(self, weights: Weights) -> Transformer:
        return tuned.trainable(self.base, weights)

    def runnable(self, weights: Weights) -> Transformer:
        return tuned.merged(self.base, weights)
