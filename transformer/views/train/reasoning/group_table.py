"""One group of answers as a table, and what is said about it."""

from transformer.analysis import Numbers, call
from transformer.text import counted
from transformer.training.reasoning import sums
from transformer.training.reasoning.rewards import GROUP_SIZE
from transformer.training.reasoning.sums import END, TOKENIZER
from transformer.views.common.phrases import OVERFLOWED, figure
from transformer.views.components import Caption, Description, controls, message, tables
from transformer.views.train.choices import TrainChoices
from transformer.views.train.reasoning import words
from transformer.views.train.reasoning.choices import ALIKE, MAX_GROUPS, MIXED
from transformer.views.train.reasoning.group import Group, NextStep

TABLE_ID = "group"
KINDS = {MIXED: "one whose rewards differ", ALIKE: "one whose rewards are all alike"}
COLUMNS = {
    "reward": "reward",
    "advantage": "advantage",
    "probability before": call("answer_probability", "before"),
    "probability after": call("answer_probability", "after"),
    "change (%)": "probability_change",
}
# A full bar stands for at least this much, so that a tiny change does not look large.
LEAST_FULL_BAR = {"advantage": 1.0, "probability_change": 10.0}


def settings(choices: TrainChoices, step: NextStep) -> list[Description]:
    groups, options = step.groups, dict(KINDS)
    for at, digits in enumerate(groups.digits[:MAX_GROUPS]):
        prompt = TOKENIZER.decode(sums.prompts_for(digits).tolist())
        options[str(at)] = f"{prompt} ({int(groups.rewards[at].sum())} rewarded)"
    shown = choices.shown_group if choices.shown_group in KINDS else step.find(choices.shown_group)
    whole = controls.toggle("Learn from all the step’s groups", "whole_step", choices.whole_step)
    hint = "A real step learns from many sums at once, and each can move the others’ answers."
    return [controls.select("Group", "shown_group", shown, options), controls.hinted(whole, hint)]


def _written(ids: list[int], totals: list[int]) -> Description:
    """The answer, with its first wrong step marked."""
    labels = TOKENIZER.labels([token for token in ids if token != END])
    wrong = (at for at, label in enumerate(labels) if [label] != [*map(str, totals[at : at + 1])])
    at, tail = next(wrong, len(labels)), "" if ids[-1] == END else " (no end)"
    before, marked, after = labels[:at], labels[at : at + 1], labels[at + 1 :]
    return tables.excerpt("".join(before), "".join(marked), "".join(after) + tail)


def _number(numbers: Numbers, name: str, at: int) -> Description:
    """The advantage and the change have bars, so that they can be seen to go together."""
    if name not in LEAST_FULL_BAR:
        # Significant digits, or a small probability could not be checked against its change.
        return tables.traced(numbers, name, at) | {"digits": 4}
    largest = max(float(numbers[name].values.abs().max()), LEAST_FULL_BAR[name])
    return tables.traced(numbers, name, at, full=largest) | {"signed": True}


def table(numbers: Numbers, group: Group, height: int) -> Description:
    rows = [
        tables.row(
            str(at),
            _written(ids, group.totals),
            *(_number(numbers, name, at) for name in COLUMNS.values()),
        )
        for at, ids in enumerate(group.answers)
    ]
    prompt, right = TOKENIZER.decode(group.prompt), "".join(map(str, group.totals))
    title = f"{GROUP_SIZE} tries at {prompt}, whose right working is {right}"
    headers = ["try", "what it wrote (first slip marked)", *COLUMNS]
    return tables.table(TABLE_ID, title, headers, rows, height)


def _none_such(wanted: str) -> str:
    if wanted == MIXED:
        return "In each of this step’s groups, all the rewards are alike, so it teaches nothing."
    return "Every group in this step has both rewarded and unrewarded answers, so each one teaches."


def missing(wanted: str) -> Description:
    text = f"{_none_such(wanted)} Choose another group, or move the slider to another step."
    return message("This step has no such group", text) | {"id": TABLE_ID}


def _finding(numbers: Numbers, group: Group) -> str:
    changes, rewarded = numbers["probability_change"].values, int(sum(group.rewards))
    if not changes.isfinite().all():
        return OVERFLOWED
    if rewarded in (0, GROUP_SIZE):
        found = (
            f"{'All' if rewarded else 'None of the'} {GROUP_SIZE} answers earned the reward, so "
            "none is better than another and every advantage is 0. This group teaches nothing"
        )
        if changes.any():
            return f"{found}. Its answers move only because of the step’s other groups."
        return f"{found}, and no probability moves."
    pairs = list(zip(group.rewards, changes.tolist(), strict=True))
    rose = sum(change > 0 for reward, change in pairs if reward)
    fell = sum(change < 0 for reward, change in pairs if not reward)
    step = "the whole step" if group.is_whole_step else "a step on this group alone"
    found = (
        f"After {step}, {rose} of the {counted(rewarded, 'rewarded answer')} became likelier, and "
        f"{fell} of the {GROUP_SIZE - rewarded} unrewarded became less likely."
    )
    if rose + fell < GROUP_SIZE:
        return f"{found} They all share the same weights, so one can pull another along."
    return found


def _example(numbers: Numbers, group: Group | None) -> str:
    if group is None or not (spread := float(numbers["reward_spread"].read(0))):
        return "If all the rewards are 1, their mean is 1, so none is above or below the mean."
    mean, best = figure(numbers["mean_reward"].read(0)), numbers["advantage"].values.max()
    return (
        f"The mean reward here is {mean}, and the rewards’ spread (their standard deviation) is "
        f"{figure(spread)}. So a rewarded answer’s advantage is (1 − {mean}) / {figure(spread)} = "
        f"{figure(best)}."
    )


def caption(numbers: Numbers, group: Group | None, wanted: str, reward: str) -> Caption:
    other = KINDS[MIXED if wanted == ALIKE else ALIKE]
    return Caption(
        finding=_finding(numbers, group) if group else _none_such(wanted),
        reading=f"Each row is one try at the same sum, and {words.PAID_FOR[reward]} earns a reward "
        "of 1. The advantage is that reward minus the group’s mean, divided by the rewards’ "
        "spread. The probability is that of the whole try.",
        to_try=f"Click any number to see its arithmetic, or set Group to “{other}”.",
        guide=[
            *words.HOW_A_REWARD_TEACHES[:2],
            "These are the answers that the model samples for the step after the snapshot on "
            "show. That step is taken here on a copy of the model. At first the copy learns only "
            "this group’s share of the step, so that you can see what the group itself teaches.",
        ],
        example=_example(numbers, group),
    )
