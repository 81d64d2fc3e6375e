"""The race between writing the working out and answering at once."""

from transformer.text import counted
from transformer.training.reasoning import records
from transformer.training.reasoning.sums import DIGITS
from transformer.training.reasoning.tasks import GREEDY, RIVAL_DIGITS, SUMS_PER_CHECK
from transformer.views.common.phrases import percent
from transformer.views.components import Caption, Description, charts
from transformer.views.train.reasoning import accuracies, words
from transformer.views.train.set_up_words import UNSEEN
from transformer.views.train.watch import Watch

WITH_WORKING, AT_ONCE = "writes its working", "answers at once"
CLEAR_GAP = 0.1  # A smaller difference between two accuracies may be chance.


def during_the_run(run: Watch, height: int) -> Description:
    checks, rival = run.history.checks[:], records.rival(run.history)
    steps = rival.steps[:]  # The training thread may add to the curve meanwhile.
    own = [check.step for check in checks], [*map(records.with_working, checks)]
    at_once = [measures[GREEDY] for measures in rival.measures[: len(steps)]]
    curves = [
        accuracies.curve(WITH_WORKING, *own, charts.ACCENT),
        accuracies.curve(AT_ONCE, steps[: len(at_once)], at_once, charts.POSITIVE),
    ]
    title = f"Right answers for sums of {DIGITS} one-digit numbers"
    return accuracies.during_the_run("race", title, curves, run.history, run.step, height)


def by_digits(run: Watch, height: int) -> Description:
    lengths = sorted(RIVAL_DIGITS)

    def bars(name: str, shares: list[float | None], colour: str) -> charts.Series:
        return {
            "type": "bar",
            "name": name,
            "x": lengths,
            "y": shares,
            "text": ["" if share is None else percent(share) for share in shares],
            "textposition": "outside",
            "cliponaxis": False,
            "marker": {"color": colour},
            "hovertemplate": "%{x} numbers: %{y:.1%}<extra>%{fullData.name}</extra>",
        }

    data = [
        bars(WITH_WORKING, [records.with_working(run.check, n) for n in lengths], charts.ACCENT),
        bars(
            AT_ONCE, [records.at_once(run.history, run.step, n) for n in lengths], charts.POSITIVE
        ),
    ]
    x = {"title": "Numbers in the sum", "type": "category"}
    y = {"title": "Right answers", **accuracies.SHARE_AXIS}
    title = f"Short and long sums, at step {run.step:,}"
    return charts.chart("by-digits", title, data, x, y, height, showlegend=True)


def _finding(run: Watch) -> str:
    own, rival = records.with_working(run.check), records.at_once(run.history, run.step)
    when = f"After {counted(run.step, 'step')}" if run.step else "Before any training"
    found = f"{when}, the model that writes its working gets {percent(own)} of unseen sums right."
    if rival is None:
        return f"{found} Training has broken down for the one that answers at once."
    found += f" The same model, taught to answer at once, gets {percent(rival)}."
    return found if abs(own - rival) > CLEAR_GAP else f"{found} Neither is clearly ahead."


def caption(run: Watch) -> Caption:
    return Caption(
        finding=words.diverged(run) or _finding(run),
        reading="The answer is the last digit of a sum, and the working is the last digit of each "
        "running total. The curves follow the training, and the bars compare short sums with long "
        "ones.",
        to_try=words.next_move(run, "Press “Change one step” to see if it uses its working."),
        guide=[words.WHY_WORKING_HELPS, UNSEEN, words.WHAT_A_TOY_CANNOT_SHOW],
        example="For 3+9+4+1+0+7+7+2=, one model is taught to write 32677413, since the totals "
        "run 3, 12, 16, 17, 17, 24, 31 and 33. The other is taught to write just 3. Both are "
        "judged on their last digit alone.",
    )


DEFINITIONS = (
    "Each model writes by itself, taking its likeliest token each time. All are judged on the "
    f"same {SUMS_PER_CHECK} sums, except that the run’s own figures at its end use ten times as "
    "many. For a short sum, the purple bar is the total written after that many numbers, and the "
    "orange bar is a separate model that trains on that length alone. There are so few short sums "
    "that it has met most of them. The losses cannot be compared across models, because one that "
    "answers at once is scored on only two tokens, its answer and the end."
)
