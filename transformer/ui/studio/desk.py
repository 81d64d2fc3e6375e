"""One visitor's runs and uploaded texts, and the limits on how many there are."""

import logging
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from transformer.checkpoints import saved
from transformer.checkpoints.saved import SavedModel
from transformer.errors import InputError
from transformer.training import archive, starting
from transformer.training.loop import Trainer
from transformer.training.material import Material
from transformer.training.run import Run
from transformer.ui.library import LIBRARY
from transformer.ui.limits import limits
from transformer.ui.studio import disk
from transformer.ui.studio.experiment import Experiment

ABANDONED_SECONDS = 2 * 3600
MOST_DESKS = 200

_desks: dict[str, "Desk"] = {}
_lock = threading.RLock()
ONE_PREPARATION = threading.Lock()  # reading a file or learning a vocabulary can take seconds


class Desk:
    def __init__(self, visitor: str) -> None:
        self.visitor = visitor
        self.experiments: dict[str, Experiment] = {}
        self.uploads: dict[str, Material] = {}  # by task
        self.is_preparing = False
        self.problem = ""
        self.last_seen = time.monotonic()

    def find(self, name: str) -> Experiment | None:
        """With no name, the newest. A link to a saved run opens it, even after a restart."""
        if name and name not in self.experiments and name in (found := disk.saved_runs()):
            with _lock:
                held = (desk.experiments.get(name) for desk in _desks.values())
                folder = found[name][0]
                self._keep(next(filter(None, held), None) or _opened(name, folder, folder))
        return self.experiments.get(name or next(reversed(self.experiments), ""))

    def start(self, makers: dict[str, Callable[[], Trainer]]) -> None:
        """Prepare each run in the background, then queue it. The keys are their names' stems."""

        def prepare() -> None:
            try:
                with ONE_PREPARATION:
                    for stem, make in makers.items():
                        self._begin(stem, make())
            except InputError as error:
                self.problem = str(error)
            except Exception as error:  # or the page would say "preparing" for ever
                logging.getLogger(__name__).exception("A run could not be prepared")
                self.problem = f"Something went wrong: {error}"
            self.is_preparing = False

        if not self.is_preparing:
            self.is_preparing, self.problem = True, ""
            threading.Thread(target=prepare, daemon=True).start()

    def _begin(self, stem: str, trainer: Trainer) -> None:
        with _lock:
            name = self._unused_name(stem)
            experiment = Experiment(name, trainer.run, disk.folder_for(name), trainer)
            self._make_room()
            experiment.go(self.visitor)
            self._keep(experiment)

    def _unused_name(self, stem: str) -> str:
        # Names on disk are shared. Elsewhere, a name must not tell what others have run.
        desks = _desks.values() if disk.folder_for("") else [self]
        return disk.unused_name(stem, {name for desk in desks for name in desk.experiments})

    def add_upload(self, raw: bytes, file_name: str) -> Experiment:
        files = archive.unpack(raw, file_name, limits().model_upload_bytes)
        try:
            with tempfile.TemporaryDirectory() as scratch:
                saved.write(Path(scratch), files)
                experiment = _opened("", Path(scratch), None)
        except OSError as error:
            raise InputError(f"There is no room to unzip it: {error.strerror}.") from None
        with _lock:
            experiment.name = self._unused_name("uploaded")
            experiment.folder = disk.folder_for(experiment.name)
            self._keep(experiment)
        experiment.save()
        return experiment

    def close(self, name: str) -> None:
        if experiment := self.experiments.get(name):
            if experiment.trainer:
                experiment.stop()
            self.experiments = {key: kept for key, kept in self.experiments.items() if key != name}

    def delete(self, name: str) -> None:
        for desk in list(_desks.values()):
            if desk is self or disk.folder_for(name):  # a run on disk may be open at other desks
                desk.close(name)
        disk.delete(name)

    def _keep(self, experiment: Experiment) -> None:
        self._make_room()
        # A new dict, because a page may be reading the old one.
        self.experiments = self.experiments | {experiment.name: experiment}

    def _make_room(self) -> None:
        """Only a run that has ended and is safe on disk leaves memory unasked."""
        allowed = limits().kept_runs
        for desks, most, whose in (
            ([self], allowed.each, "each visitor"),
            (list(_desks.values()), allowed.total, "this computer"),
        ):
            held = [(desk, each) for desk in desks for each in desk.experiments.values()]
            if len(held) < most:
                continue
            for desk, each in held:
                if each.folder and not (each.trainer or each.save_problem):
                    desk.close(each.name)
                    break
            else:
                raise InputError(
                    f"The limit for {whose} is {most} runs. Download one if you want to keep it, "
                    "then delete it under Saved."
                )


def _opened(name: str, folder: Path, home: Path | None) -> Experiment:
    model = SavedModel(folder)
    starting.require_trainable(model.config, 1, limits().training_bytes)
    if "optimizer" not in model.files:
        return Experiment(name, Run.open(model), home, None)
    trainer = starting.resume(model, LIBRARY.chosen_device(), limits().training_bytes)
    if limits().is_classroom and trainer.plan.steps > limits().training_steps:
        return Experiment(name, trainer.run, home, None)  # it can be looked at, but not resumed
    return Experiment(name, trainer.run, home, trainer)


def desk_of(visitor: str) -> Desk:
    with _lock:
        desk = _desks.setdefault(visitor, Desk(visitor))
        desk.last_seen = time.monotonic()
        leaving = [other for other in _desks.values() if _is_dispensable(other)]
        for other in leaving:
            del _desks[other.visitor]
    for other in leaving:
        for name in other.experiments:
            other.close(name)
    return desk


def _is_dispensable(desk: Desk) -> bool:
    idle = time.monotonic() - desk.last_seen
    if not (desk.experiments or desk.uploads or desk.is_preparing):
        return len(_desks) > MOST_DESKS and idle > 60
    return limits().is_classroom and idle > ABANDONED_SECONDS  # the next class needs the room


def uploaded_characters() -> int:
    with _lock:
        return sum(len(each.text) for desk in _desks.values() for each in desk.uploads.values())
