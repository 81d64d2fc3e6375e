"""What a lesson can say about the two races on a text, at the snapshot that its step shows."""

from transformer.errors import InputError
from transformer.lessons.reasoning_measures import Watched
from transformer.training import race_records
from transformer.training.history import History
from transformer.training.race_records import Progress, Size

BROKEN_DOWN = "That model’s training has broken down."


def _race(scene: Watched, baseline: str, task: str) -> tuple[History, int]:
    if not (scene.history and scene.check and scene.history.plan.baseline == baseline):
        raise InputError(f"This measures a run with “task: {task}” and “train: yes”.")
    return scene.history, scene.check.step


def _progress(scene: Watched, share: str) -> Progress:
    history, step = _race(scene, "more-text", "overfitting")
    learners = dict(zip(("small", "large"), race_records.learners(history), strict=True))
    if share not in learners:
        raise InputError(f'A share is "small" or "large", not “{share[:40]}”.')
    if progress := learners[share].at(step):
        return progress
    raise InputError(BROKEN_DOWN)


def training_loss(scene: Watched, share: str) -> float:
    return _progress(scene, share).training


def validation_loss(scene: Watched, share: str) -> float:
    return _progress(scene, share).validation


def copied(scene: Watched, share: str) -> float:
    return _progress(scene, share).copied


def _size(scene: Watched, width: int) -> tuple[Size, int]:
    history, step = _race(scene, "sizes", "sizes")
    for size in race_records.sizes(history, scene.loaded.model.config):
        if size.name == f"width {width}":
            return size, step
    raise InputError(f"No model in this race has a width of {width}.")


def size_loss(scene: Watched, width: int) -> float:
    size, step = _size(scene, width)
    if step not in size.losses:
        raise InputError(BROKEN_DOWN)
    return size.losses[step]


def size_compute(scene: Watched, width: int) -> int:
    size, step = _size(scene, width)
    return step * size.flops_per_step


def loss_on_budget(scene: Watched, width: int, of_width: int) -> float:
    """One model's loss when it had spent as much as another has now."""
    loss = _size(scene, width)[0].loss_after(size_compute(scene, of_width))
    if loss is None:
        raise InputError("That model’s curve does not reach this budget.")
    return loss


ALL = (training_loss, validation_loss, copied, size_loss, size_compute, loss_on_budget)
