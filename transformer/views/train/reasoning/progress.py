"""How a model's answers and its reward change as it learns from that reward."""

from transformer.text import counted
from transformer.training.history import Check, History
from transformer.training.reasoning.rewards import GROUP_SIZE, IDLE, REWARD, SAMPLED
from transformer.training.reasoning.tasks import GREEDY, SUMS_PER_CHECK
from transformer.views.common.phrases import percent
from transformer.views.components import Caption, Description, charts
from transformer.views.train.reasoning import accuracies, words
from transformer.views.train.watch import Watch

CLEAR_CHANGE = 0.08  # A smaller change in a share of a few hundred sums may be chance.


def chart(run: Watch, height: int) -> Description:
    checks = run.history.checks[:]

    def curve(name: str, measure: str, colour: str, dash: str = "solid") -> charts.Series:
        steps, shares = [each.step for each in checks], [each.measures[measure] for each in checks]
        return accuracies.curve(name, steps, shares, colour, dash)

    is_careless = run.history.plan.reward != "right"
    curves = [
        curve(
            "right, when sampled" if is_careless else "right and rewarded, when sampled",
            SAMPLED,
            charts.ACCENT,
        ),
        curve("right, when greedy", GREEDY, charts.NEGATIVE, "dot"),
    ]
    if is_careless:
        curves.append(curve("rewarded, when sampled", REWARD, charts.POSITIVE))
    title = "Its answers, as it learns from the reward"
    return accuracies.during_the_run("rewards", title, curves, run.history, run.step, height)


def idle_groups(run: Watch, height: int) -> Description:
    shares = run.history.measures.get(IDLE, [])[:]
    hover = "step %{x}: %{y:.0%}<extra></extra>"
    steps = range(1, len(shares) + 1)
    style = {"mode": "markers", "hovertemplate": hover}
    return charts.chart(
        "idle-groups",
        f"Sums whose {GROUP_SIZE} tries all score alike teach nothing",
        [charts.series("all alike", steps, shares, charts.SERIES[-1], (), **style)],
        {"title": "Training step", "range": [0, run.history.plan.steps * 1.01]},
        {"title": "Share of a step’s sums", **accuracies.SHARE_AXIS, "range": [-0.05, 1.06]},
        height,
        shapes=[charts.upright_line(run.step, charts.QUIET, 1.5)],
        showlegend=False,
        margin={"l": 16, "r": 16, "t": 40, "b": 8},
    )


def finding(history: History, check: Check) -> str:
    first, now = history.checks[0].measures, check.measures
    if not check.step:
        return (
            f"The model starts half-trained, after {counted(history.base_step, 'step')} of copying "
            f"worked sums. On new ones, {percent(now[SAMPLED])} of its sampled answers are right, "
            f"and {percent(now[GREEDY])} of its greedy ones."
        )

    def change(name: str) -> str:
        gain, ends = now[name] - first[name], f"from {percent(first[name])} to {percent(now[name])}"
        if abs(gain) < CLEAR_CHANGE:
            return f"has hardly moved, {ends}"
        return f"has {'risen' if gain > 0 else 'fallen'} {ends}"

    start = f"In {counted(check.step, 'step')}, the share of sampled answers that"
    if history.plan.reward == "right":
        return (
            f"{start} are right {change(SAMPLED)}. It was told only which of its tries were right."
        )
    found = f"{start} earn the reward {change(REWARD)}. The share that are right {change(SAMPLED)}."
    is_hacked = min(now[REWARD] - first[REWARD], first[SAMPLED] - now[SAMPLED]) >= CLEAR_CHANGE
    return f"{found} This is reward hacking." if is_hacked else found


def caption(run: Watch) -> Caption:
    paid_for = words.PAID_FOR[run.history.plan.reward]
    share = run.check.measures[REWARD]
    return Caption(
        finding=words.diverged(run) or finding(run.history, run.check),
        reading=f"The model writes out a sum’s running totals, and is rewarded for {paid_for}. A "
        "sampled answer draws each digit by its probability, while a greedy one always takes the "
        "likeliest.",
        to_try=words.next_move(run, "Press “One group of answers” to see how a step teaches it."),
        guide=words.HOW_A_REWARD_TEACHES,
        example=f"An answer earns 1 or 0. Here {percent(share)} of the sampled answers earn 1, so "
        f"the mean reward is {share:.2f}.",
    )


DEFINITIONS = (
    f"The curves are measured on {SUMS_PER_CHECK} sums that are never trained on. The validation "
    "loss says how wrong the model is about the right working, which it is no longer shown. The "
    f"method, {words.GRPO}, compares a group of tries at one sum and favours the better ones. Its "
    "own loss is not drawn, because it is always 0: only its gradient matters."
)
