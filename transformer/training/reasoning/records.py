"""Reading what a chain-of-thought run or a reward run has recorded."""

from collections.abc import Iterator

from transformer.errors import InputError
from transformer.training.history import Check, Curve, History
from transformer.training.reasoning.rewards import IDLE, REWARD, SAMPLED
from transformer.training.reasoning.sums import DIGITS, TOKENIZER
from transformer.training.reasoning.tasks import GREEDY, RIVAL_DIGITS, rival_name, total_measure


def with_working(check: Check, digits: int = DIGITS) -> float:
    """The answer for a sum's first few digits is the total that the model writes after them."""
    return check.measures[GREEDY if digits == DIGITS else total_measure(digits)]


def rival(history: History, digits: int = DIGITS) -> Curve:
    return next(curve for curve in history.baselines if curve.name == rival_name(digits))


def at_once(history: History, step: int, digits: int = DIGITS) -> float | None:
    """The accuracy of the model that answers at once. None if it had diverged by this step."""
    curve = rival(history, digits)
    measures = dict(zip(curve.steps, curve.measures, strict=False)).get(step)
    return measures[GREEDY] if measures else None


def summary(history: History, check: Check) -> Iterator[str]:
    """The lines that the command prints at the end of a run."""
    if history.plan.task == "reward":
        yield f"It began as a reasoning run at step {history.base_step:,}. Since then:"
        first = history.checks[0].measures
        for name, now in check.measures.items():
            yield f"  {name}: from {first[name]:.1%} to {now:.1%}"
        return
    yield "Right answers, with the working written out and at once:"
    for digits in sorted(RIVAL_DIGITS):
        share = at_once(history, check.step, digits)
        rivals = "diverged" if share is None else f"{share:.1%}"
        yield f"  {digits} digits: {with_working(check, digits):.1%} and {rivals}"


def require_complete(history: History, vocabulary: object) -> None:
    """A saved run must hold all that is read here."""
    checks = [*history.checks, *filter(None, [history.result])]
    if history.plan.task == "reward":
        needed = {GREEDY, SAMPLED, REWARD}
        is_whole = not history.step or history.measures.keys() >= {REWARD, IDLE}
    else:
        needed = {GREEDY, *map(total_measure, range(1, DIGITS))}
        curves = history.baselines
        is_whole = [curve.name for curve in curves] == [*map(rival_name, RIVAL_DIGITS)] and all(
            GREEDY in measures for curve in curves for measures in curve.measures
        )
    is_whole &= all(check.measures.keys() == needed for check in checks)
    if not is_whole or vocabulary != TOKENIZER.vocabulary:
        raise InputError("The saved history is damaged: it lacks what this task records.")
