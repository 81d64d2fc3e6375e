"""What all visitors share: the models on offer, their downloads, and recent forward passes."""

import contextlib
import itertools
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import torch

from transformer.analysis.heads import probe_inputs, probe_scores
from transformer.analysis.sizing import weight_bytes
from transformer.api import Model
from transformer.checkpoints.memory import machine_memory
from transformer.checkpoints.registry import SHORT_NAMES, Source
from transformer.checkpoints.sources import check_folder, is_on_disk, open_checkpoint, resolve
from transformer.device import choose_device
from transformer.errors import InputError
from transformer.trace.inputs import Inputs
from transformer.trace.recording import record
from transformer.trace.trace import Trace
from transformer.ui.downloads import Download
from transformer.ui.loaded import Loaded
from transformer.ui.recent import Recent
from transformer.ui.turns import TURNS

Result = TypeVar("Result")

NO_DOWNLOAD_MODEL = "random"
BUILT = "built"


@dataclass(frozen=True)
class Pass:
    trace: Trace
    seconds: float
    number: int  # counts the passes that this server has run


class Library:
    def __init__(self) -> None:
        self.offers = SHORT_NAMES | {
            BUILT: Source(BUILT, "Custom", "untrained, from the Build page")
        }
        self.preferred = "gpt2"
        self.device: str | None = None
        self.downloads: dict[str, Download] = {}
        self._models = Recent[Loaded](
            machine_memory() / 6, 256, lambda loaded: weight_bytes(loaded.model.config)
        )
        self._passes = Recent[Pass](1e9, 64, lambda run: run.trace.nbytes)
        self._results = Recent[Any](2e8, 64, _nbytes)
        self._pass_numbers = itertools.count(1)

    def configure(self, model: str | None, device: str | None) -> None:
        self.device = device
        if model is not None:
            self.preferred = self.offer(model).name

    def prepare(self) -> None:
        """Get the preferred model ready in the background, so that nothing waits for it."""

        def load_quietly() -> None:
            with contextlib.suppress(InputError):  # the first visitor is told
                self.load(self.preferred)

        if is_on_disk(self.offers[self.preferred]):
            threading.Thread(target=load_quietly, daemon=True).start()
        else:
            self.download(self.preferred)

    def offer(self, typed: str) -> Source:
        """Put a Hugging Face id or a folder in the picker. A folder goes by its last name only."""
        source = resolve(typed)
        if source.folder is not None:
            check_folder(source.folder)
            for known in self.offers.values():
                if known.folder == source.folder:
                    return known
            names = (f"{source.name}-{n}" if n > 1 else source.name for n in itertools.count(1))
            name = next(name for name in names if name not in self.offers)
            source = replace(source, name=name, title=name)
        return self.offers.setdefault(source.name, source)

    def download(self, name: str) -> None:
        if self.offers[name].repository and not self.is_downloading(name):
            self.downloads[name] = Download(self.offers[name], then=lambda: self.load(name))

    def is_downloading(self, name: str) -> bool:
        return name in self.downloads and self.downloads[name].running

    def is_ready(self, name: str) -> bool:
        if name not in self.offers or self.is_downloading(name):
            return False
        return name in self._models or is_on_disk(self.offers[name])

    def chosen_device(self) -> torch.device:
        return choose_device(self.device)

    def load(self, name: str) -> Loaded:
        source = self.offers[name]
        return self.keep(
            source, name, lambda: Model(*open_checkpoint(source), self.chosen_device())
        )

    def keep(self, source: Source, key: Hashable, make: Callable[[], Model]) -> Loaded:
        def open_and_measure() -> Loaded:
            model = make()
            probe = self._record(model, probe_inputs(model.config, model.tokenizer))
            self._results.discard(lambda _: True)  # some hold on to a model that may be dropped
            return Loaded(
                source, model, {s: probe_scores(probe, s) for s in model.config.stacks}, key
            )

        loaded = self._once(self._models, key, open_and_measure)
        kept = [other.model.network for other in self._models.values()]
        self._passes.discard(
            lambda run: run.trace.network not in kept
        )  # or it keeps its model alive
        return loaded

    def run(self, loaded: Loaded, inputs: Inputs) -> Pass:
        def timed() -> Pass:
            start = time.perf_counter()
            trace = self._record(loaded.model, inputs)
            trace[trace.names[-1]].cpu()  # a GPU is only finished once its answer is read
            return Pass(trace, time.perf_counter() - start, next(self._pass_numbers))

        return self._once(self._passes, (loaded.key, inputs), timed)

    def work(self, loaded: Loaded, work: Callable[[], Result]) -> Result:
        """Any other use of the model, in its turn."""
        with TURNS.take():
            return loaded.model.run(work)

    def remembered(self, loaded: Loaded, key: Hashable, work: Callable[[], Result]) -> Result:
        return self._once(self._results, (loaded.key, key), lambda: self.work(loaded, work))

    def _record(self, model: Model, inputs: Inputs) -> Trace:
        return model.run(lambda: record(model.network, model.tokenizer, inputs, {}))

    def _once(self, cache: Recent[Result], key: Hashable, make: Callable[[], Result]) -> Result:
        if (known := cache.get(key)) is not None:
            return known
        with TURNS.take():
            known = cache.get(key)  # whoever had the turn before may have just made it
            return cache.put(key, make()) if known is None else known


def _nbytes(value: object) -> int:
    return sum(map(_nbytes, value)) if isinstance(value, list) else getattr(value, "nbytes", 8)


LIBRARY = Library()
