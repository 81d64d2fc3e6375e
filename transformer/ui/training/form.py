"""From the visitor's choices to runs that are ready to start."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from transformer.checkpoints.registry import SHORT_NAMES
from transformer.checkpoints.saved import SavedModel
from transformer.checkpoints.sources import is_on_disk
from transformer.errors import InputError
from transformer.training import material, starting
from transformer.training.loop import Trainer
from transformer.training.material import GRAMMAR, Material
from transformer.training.plan import Plan, plan_for
from transformer.training.run import Run
from transformer.ui.training import storage
from transformer.ui.training.workspace import Workspace
from transformer.ui.work.accelerator import ACCELERATOR
from transformer.ui.work.limits import is_own_computer, limits
from transformer.views.choices import Choices

DATA = {
    "text": {"shakespeare": "Shakespeare", "simple": "Simple sentences"},
    "fine-tune": {"simple": "Simple sentences", "shakespeare": "Shakespeare"},
    "translation": {"grammar": "English to Spanish"},
}

simple_sentences = cache(material.simple_sentences)


@cache
def bundled_run() -> Run:
    folder = SHORT_NAMES["tiny"].folder
    assert folder
    return Run.open(SavedModel(folder))


class Form:
    def __init__(self, choices: Choices, workspace: Workspace) -> None:
        self.choices, self.workspace = (
            replace(choices),
            workspace,
        )  # a copy: it is read again in a thread
        self.fine_tunes = choices.task == "fine-tune"
        self.task = "text" if self.fine_tunes else choices.task
        self.data_options = dict(DATA.get(choices.task, {}))
        if self.task in workspace.uploads:
            self.data_options["own"] = workspace.uploads[self.task].name[:40]
        known = choices.data in self.data_options
        self.data = choices.data if known else next(iter(self.data_options), "")

    @property
    def plan(self) -> Plan:
        choices = self.choices
        plan = plan_for(
            self.task,
            choices.train_size or None,
            self.fine_tunes,
            tokens=choices.train_tokens if choices.task == "text" else None,
            steps=choices.train_steps or None,
            rate=float(choices.rate) if choices.rate else None,
            dropout=float(choices.dropout) if choices.dropout else None,
            schedule=choices.schedule,
            positions=choices.train_positions,
            seed=choices.train_seed,
        )
        return replace(plan, steps=min(plan.steps, limits().training_steps))

    @property
    def needs_gpt2(self) -> bool:
        return self.plan.tokens == "gpt2" and not is_on_disk(SHORT_NAMES["gpt2"])

    def material_at_hand(self) -> Material | None:
        """None if it has yet to be downloaded."""
        makers: dict[str, Callable[[], Material | None]] = {
            "own": lambda: self.workspace.uploads[self.task],
            "shakespeare": material.stored_shakespeare,
            "simple": simple_sentences,
            "grammar": lambda: GRAMMAR,
        }
        return makers[self.data]() if self.data else Material("")

    def _material(self) -> Material:
        if at_hand := self.material_at_hand():
            return at_hand
        if not is_own_computer():
            raise InputError(
                "Shakespeare is not on this computer, and only its owner can download it. Choose "
                "Simple sentences, or a file of your own."
            )
        return material.shakespeare()

    def bases(self) -> list[str]:
        summaries = {
            name: storage.summary(*found)[1] for name, found in storage.saved_runs().items()
        }
        summaries |= {name: each.history for name, each in self.workspace.experiments.items()}
        texts = [
            name
            for name, history in summaries.items()
            if not isinstance(history, str) and history.plan.task == "text"
        ]
        return ["tiny", *texts]

    @property
    def base_name(self) -> str:
        return self.choices.start_from if self.choices.start_from in self.bases() else "tiny"

    def _start(self, fresh: bool = False) -> Trainer:
        if self.needs_gpt2:
            raise InputError("GPT-2’s tokens come with GPT-2, which is not on this computer.")
        base = None
        if self.fine_tunes:
            name = self.base_name
            experiment = None if name == "tiny" else self.workspace.find(name)
            base = starting.Base(name, experiment.run if experiment else bundled_run(), fresh)
        device, room = ACCELERATOR.device, limits().training_bytes
        return starting.start(self.plan, self._material(), device, base, room)

    def makers(self) -> dict[str, Callable[[], Trainer]]:
        if self.fine_tunes:
            return {"from-scratch": partial(self._start, fresh=True), "fine-tuned": self._start}
        return {self.task + ("" if self.plan.positions else "-no-positions"): self._start}
