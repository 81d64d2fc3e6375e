"""What a lesson can say about chain of thought and rewards, at the snapshot that its step shows."""

from typing import Protocol

from transformer.analysis.heads import working_scores
from transformer.errors import InputError, require_whole_number
from transformer.scene.models import LoadedModel
from transformer.trace import Trace
from transformer.training.history import Check, History
from transformer.training.reasoning import grpo, records
from transformer.training.reasoning.rewards import REWARD, SAMPLED, Groups
from transformer.training.reasoning.sums import DIGITS, TOKENIZER
from transformer.training.reasoning.tasks import GREEDY, RIVAL_DIGITS
from transformer.views.train.reasoning import changed_step, heads
from transformer.views.train.reasoning.choices import ALIKE, FIRST_SUM, MIXED
from transformer.views.train.reasoning.group import NextStep


class Watched(Protocol):
    @property
    def history(self) -> History | None: ...

    @property
    def check(self) -> Check | None: ...

    @property
    def loaded(self) -> LoadedModel: ...

    @property
    def trace(self) -> Trace: ...


def _run(scene: Watched, task: str) -> tuple[History, Check]:
    history, check = scene.history, scene.check
    if not (history and check and history.plan.task == task):
        raise InputError(f"This measures a run with “task: {task}” and “train: yes”.")
    return history, check


def with_working(scene: Watched, digits: int) -> float:
    require_whole_number("The number of digits", digits, 1, DIGITS)
    history, check = _run(scene, "reasoning")
    if history.result and history.result.step == check.step:  # as the page's bars have it
        check = history.result
    return records.with_working(check, digits)


def at_once(scene: Watched, digits: int) -> float:
    history, check = _run(scene, "reasoning")
    if digits not in RIVAL_DIGITS:
        lengths = ", ".join(map(str, sorted(RIVAL_DIGITS)))
        raise InputError(f"The models that answer at once add these numbers of digits: {lengths}.")
    if (share := records.at_once(history, check.step, digits)) is None:
        raise InputError("The model that answers at once had diverged by this step.")
    return share


def _change(scene: Watched, total: int, digit: int) -> changed_step.Change:
    _run(scene, "reasoning")
    require_whole_number("The total", total, 1, DIGITS - 1)
    require_whole_number("The digit", digit, 0, 9)
    return changed_step.change_in(scene.loaded, FIRST_SUM, total, digit)


def changed_working(scene: Watched, total: int, digit: int) -> str:
    return TOKENIZER.decode(_change(scene, total, digit).after)


def changed_answer(scene: Watched, total: int, digit: int) -> int:
    if (answer := changed_step.answer_in(_change(scene, total, digit).after)) is None:
        raise InputError("After this change, the model gives no answer.")
    return answer


def next_digit_head(scene: Watched) -> str:
    _run(scene, "reasoning")
    return "{}.{}".format(*heads.best(working_scores(scene.trace), heads.NEXT_DIGIT))


def next_digit_attention(scene: Watched) -> float:
    _run(scene, "reasoning")
    return float(working_scores(scene.trace)[heads.NEXT_DIGIT].max())


def sampled_accuracy(scene: Watched) -> float:
    return _run(scene, "reward")[1].measures[SAMPLED]


def greedy_accuracy(scene: Watched) -> float:
    return _run(scene, "reward")[1].measures[GREEDY]


def mean_reward(scene: Watched) -> float:
    return _run(scene, "reward")[1].measures[REWARD]


def _group(scene: Watched, kind: str) -> Groups:
    history, check = _run(scene, "reward")
    if kind not in (MIXED, ALIKE):
        raise InputError(f'A group is "{MIXED}" or "{ALIKE}", not “{kind[:40]}”.')
    step = NextStep(history, check.step, scene.loaded)
    if (question := step.find(kind)) is None:
        raise InputError(f"The step after this snapshot has no group that is “{kind}”.")
    return step.groups.only(question)


def rewarded(scene: Watched, kind: str) -> int:
    return int(_group(scene, kind).rewards.sum())


def best_advantage(scene: Watched, kind: str) -> float:
    return float(grpo.advantages(_group(scene, kind).rewards).max())


def worst_advantage(scene: Watched, kind: str) -> float:
    return float(grpo.advantages(_group(scene, kind).rewards).min())


ALL = (
    *(with_working, at_once, changed_working, changed_answer),
    *(next_digit_head, next_digit_attention, sampled_accuracy, greedy_accuracy, mean_reward),
    *(rewarded, best_advantage, worst_advantage),
)
