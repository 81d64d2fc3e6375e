"""The choices that belong to the Train page. An empty or zero setting is the task's default."""

import json
from collections.abc import Mapping, Set
from dataclasses import dataclass

from transformer.datafiles.columns import MAX_COLUMNS
from transformer.datafiles.files import ENCODINGS
from transformer.scene.choices import Choices, PageChoices
from transformer.scene.settings import between, one_of
from transformer.training.instructions import PIRATE
from transformer.training.plan import BASELINES, REASONING_TASKS, REWARDS, SIZES, TOKENS
from transformer.training.preferences.typed import CHEERFUL, OPENINGS
from transformer.training.schedules import SCHEDULES
from transformer.views.train.reasoning.choices import (
    FIRST_SUM,
    GROUPS,
    REASONING_VIEWS,
    REWARD_VIEWS,
)

RATES = ("0.0001", "0.0003", "0.001", "0.002", "0.003", "0.01", "0.05", "0.1", "1", "10")
HEAD_SIZES = (2, 4, 8, 16, 32, 64, 128, 256)
RANKS, EXPERTS = (1, 2, 4, 8, 16), (4, 8, 16)
DROPOUTS = ("0", "0.1", "0.2", "0.3", "0.5")
BETAS = ("0.01", "0.03", "0.1", "0.3", "1")
PREFERENCE_VIEWS = {"effects": "What has changed", "pair": "One pair, token by token"}
# The cards that race on a text, and the baseline of each.
RACES = {"overfitting": "more-text", "sizes": "sizes"}
EXCERPTS = (500, 1500, 5000, 15_000)
MAX_ROUND = 100_000
AS_THE_MODEL = -2  # as `watched_step`: show the snapshot that the other pages use
TYPICAL = -1  # as `shown_pair`: the unseen pair that has moved most like their mean
NEWEST = "*"  # stands for the name of a run that is still being prepared
AS_GUESSED = {
    "encoding": "",
    "target_encoding": "",
    "source_column": "0",
    "target_column": "0",
    "rejected_column": "0",
    "header": "",
}


@dataclass
class TrainChoices(PageChoices):
    task: str = one_of(
        "mirror",
        "addition",
        "text",
        "translation",
        "fine-tune",
        *RACES,
        "instruct",
        "preference",
        *REASONING_TASKS,
    )
    data: str = one_of("", "shakespeare", "simple", "grammar", "typed", "pairs", "clicks", "own")
    # How the visitor's own file is read. Empty or zero: as guessed
    encoding: str = one_of("", *ENCODINGS)
    target_encoding: str = one_of("", *ENCODINGS)
    source_column: int = between(0, 0, MAX_COLUMNS)
    target_column: int = between(0, 0, MAX_COLUMNS)
    rejected_column: int = between(0, 0, MAX_COLUMNS)
    header: str = one_of("", "yes", "no")
    examples: str = PIRATE  # the instruct task's examples, as the visitor has edited them
    typed_pairs: str = CHEERFUL  # the preference task's, likewise
    clicked_pairs: str = ""  # in the same form, from clicks on the better of two sampled answers
    judged_prompt: str = OPENINGS[0]
    judging_round: int = between(0, 0, MAX_ROUND)  # the seed of those two answers
    beta: str = one_of("", *BETAS)
    reward: str = one_of(*REWARDS)
    rank: int = between(0, 0, 16)
    train_experts: int = between(0, 0, 16)
    balance: bool = True
    start_from: str = "tiny"  # or one of the visitor's runs
    train_tokens: str = one_of(*TOKENS)
    train_size: str = one_of("", *SIZES)
    train_head_size: int = between(0, 0, 256)
    baseline: str = one_of(*BASELINES)
    excerpt: int = between(0, 0, max(EXCERPTS))
    train_steps: int = between(0, 0, 20_000)
    train_seed: int = between(0, 0, 999_999)
    train_positions: bool = True
    rate: str = one_of("", *RATES)
    schedule: str = one_of(*SCHEDULES)
    dropout: str = one_of("", *DROPOUTS)
    other_tasks: str = "{}"  # the other tasks' forms as they were left, as JSON
    # Watching a run does not make it the model. With none named, it is the run that is the model
    # called "trained", at the same snapshot, or else the newest.
    watched: str = ""
    watched_step: int = between(AS_THE_MODEL, AS_THE_MODEL, 1_000_000)  # -1 follows the run
    head_picked: bool = False  # False: show the sharpest head
    preference_view: str = one_of(*PREFERENCE_VIEWS)
    shown_pair: int = between(TYPICAL, TYPICAL, 99)
    reasoning_view: str = one_of(*REASONING_VIEWS)
    own_sum: str = FIRST_SUM
    changed_step: int = between(3, 1, 7)  # which of its running totals is overwritten
    changed_to: str = one_of("", *"0123456789")  # Empty: one more than the right total
    reward_view: str = one_of(*REWARD_VIEWS)
    shown_group: str = one_of(*GROUPS)
    whole_step: bool = False  # False: the group on show is learned from alone
    stages: bool = False  # Set up shows the stages of training, in place of the task's form

    def watched_run(self, shared: Choices) -> str:
        """The name of the run to show, or "" for the newest."""
        return "" if self.watched == NEWEST else self.watched or shared.run

    def wanted_step(self, shared: Choices) -> int:
        return shared.snapshot if self.watched_step == AS_THE_MODEL else self.watched_step

    def follow(self, changes: Mapping[str, object], changed: Set[str], shared: Choices) -> None:
        if changes.keys() & {"layer", "head"} and "head_picked" not in changes:
            self.head_picked = True
        if changes.keys() & {"own_sum", "changed_step"} and "changed_to" not in changes:
            self.changed_to = ""
        if "card" in changes:
            self._change_task(str(changes["card"]))
            self.stages = False
        if "watched" in changes and "shown_pair" not in changes:
            self.shown_pair = TYPICAL

    def _change_task(self, task: str) -> None:
        """Each task has a form of its own, which stays as it is while another's is on show."""
        try:
            forms = {name: dict(form) for name, form in json.loads(self.other_tasks).items()}
        except (ValueError, TypeError, AttributeError, RecursionError):  # a link may hold anything
            forms = {}
        forms[self.task] = {name: value for name, value in self.changed().items() if name in FORM}
        self.update(TrainChoices().spelled(FORM) | forms.pop(task, {}) | {"task": task})
        self.other_tasks = json.dumps({name: form for name, form in forms.items() if form})

    def unshown(self, shared: Choices) -> set[str]:
        in_form = {
            "instruct": {"own": ()}.get(self.data, ("examples",)),
            "preference": {"own": (), "clicks": JUDGING}.get(self.data, ("typed_pairs",)),
        }.get(self.task, ())
        # A lesson's step may start a run from the form while it shows another tab.
        is_in_use = shared.view in ("", "set-up") or shared.lesson or shared.editing
        return {"other_tasks", *TYPED}.difference(in_form if is_in_use else ())


JUDGING = ("clicked_pairs", "judged_prompt", "judging_round")
TYPED = ("examples", "typed_pairs", *JUDGING)
WATCHING = ("watched", "watched_step", "head_picked", "preference_view", "shown_pair")
REASONING = ("reasoning_view", "own_sum", "changed_step", "changed_to")
REWARDING = ("reward_view", "shown_group", "whole_step")
# These go back to their defaults for a new run, so that it opens on its curves.
SUB_VIEWS = ("preference_view", "reasoning_view", *REWARDING)
# The settings that each task has for itself.
FORM = [
    name
    for name in TrainChoices.names()
    if name not in ("task", "other_tasks", "stages", *TYPED, *WATCHING, *REASONING, *REWARDING)
]
