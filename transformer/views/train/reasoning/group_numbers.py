"""A group's numbers by their addresses, so that each can be explained.

A cell's index is the answer's row in the table, and `when` is "before" or "after" the step.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from transformer.analysis import PROBABILITIES, Cell, Numbers, call
from transformer.analysis.address import by_name
from transformer.analysis.quantity import Combined, Quantity, Tally
from transformer.scene.addresses import other_pass
from transformer.scene.scene import Addresses, Scene
from transformer.text import quoted
from transformer.trace import Axis, Entry, Inputs
from transformer.training.reasoning import grpo
from transformer.training.reasoning.rewards import GROUP_SIZE
from transformer.training.reasoning.sums import TOKENIZER
from transformer.training.reasoning.writing import NO_ANSWER, answers_in
from transformer.views.train.reasoning.group import Group

ANSWER, GROUP = Axis("answer"), Axis("group")
REWARDS = {f"reward of try {at}": Cell("reward", (at,)) for at in range(GROUP_SIZE)}
MEAN, SPREAD = Cell("mean_reward", (0,)), Cell("reward_spread", (0,))


def _entry(name: str, title: str, axis: Axis, operation: str, formula: str, meaning: str) -> Entry:
    return Entry(name, title, (axis,), operation, (), formula, meaning, "output")


@dataclass(frozen=True)
class GroupNumbers:
    group: Group

    def reward(self, scene: Scene, name: str) -> Tally:
        group = self.group
        answers, is_careless = (
            answers_in(group.sampled.written[0]),
            group.step.history.plan.reward != "right",
        )

        def checks(at: int) -> dict[str, bool]:
            wanted = "even" if is_careless else f"the right one, {group.totals[-1]}"
            statement = f"its last digit, {int(answers[at])}, is {wanted}"
            if answers[at] == NO_ANSWER:
                statement = "it ends with a digit and then the end token"
            return {statement: bool(group.rewards[at])}

        meaning = "The reward for try {0}. Only its last digit is checked."
        return Tally(_entry(name, "Reward", ANSWER, "tally", r"r_i", meaning), GROUP_SIZE, checks)

    def mean_reward(self, scene: Scene, name: str) -> Combined:
        formula, meaning = r"\bar r = \tfrac{1}{n} \textstyle\sum_i r_i", "The group’s mean reward."
        entry = _entry(name, "Mean reward", GROUP, "average", formula, meaning)
        return Combined(entry, lambda: self.group.sampled.rewards.mean(dim=-1), lambda _: REWARDS)

    def reward_spread(self, scene: Scene, name: str) -> Combined:
        formula = r"s = \sqrt{\tfrac{1}{n-1} \textstyle\sum_i (r_i - \bar r)^2}"
        meaning = "How much the group’s rewards differ: their standard deviation."
        entry = _entry(name, "Spread of the rewards", GROUP, "sample_deviation", formula, meaning)
        operands = {"mean": MEAN, **REWARDS}
        return Combined(entry, lambda: self.group.sampled.rewards.std(dim=-1), lambda _: operands)

    def advantage(self, scene: Scene, name: str) -> Combined:
        meaning = "How much better try {0} did than the others in its group."
        return Combined(
            _entry(name, "Advantage", ANSWER, "advantage", r"A_i = (r_i - \bar r) / s", meaning),
            lambda: grpo.advantages(self.group.sampled.rewards)[0],
            lambda at: {"reward": Cell("reward", (at,)), "mean": MEAN, "spread": SPREAD},
        )

    def sampled(self, scene: Scene, answer: str, when: str) -> Numbers:
        group = self.group
        inputs = Inputs((*group.prompt, *group.answers[range(GROUP_SIZE)[int(answer)]]))
        where = f"{when.capitalize()} the step"
        return other_pass(scene, group.model(when), inputs, where, own_weights=when == "after")

    def answer_probability(self, scene: Scene, name: str, when: str) -> Combined:
        group, network = self.group, self.group.model(when).model.network

        @torch.no_grad()
        def compute() -> Tensor:
            logs = grpo.token_log_probabilities(network, group.sampled.as_batch())
            return logs.double().sum(dim=-1).exp()

        def operands(answer: int) -> dict[str, Cell]:
            there, first = call("sampled", answer, when, PROBABILITIES), len(group.prompt) - 1
            return {
                f"p({quoted(TOKENIZER.label(token))} at {at + 1})": Cell(there, (first + at, token))
                for at, token in enumerate(group.answers[answer])
            }

        meaning = f"The probability that the model writes exactly try {{0}}, {when} the step."
        formula = r"P = \textstyle\prod_t p(\text{token}_t)"
        entry = _entry(name, "An answer’s probability", ANSWER, "joint", formula, meaning)
        return Combined(entry, compute, operands)

    def probability_change(self, scene: Scene, name: str) -> Combined:
        before, after = (call("answer_probability", when) for when in ("before", "after"))
        meaning = "By how many per cent the step has changed the probability of try {0}."
        formula = r"100 \, (P_\text{after} / P_\text{before} - 1)"
        return Combined(
            _entry(name, "Change in probability", ANSWER, "percent_change", formula, meaning),
            lambda: 100 * (scene.numbers[after].values / scene.numbers[before].values - 1),
            lambda at: {"after": Cell(after, (at,)), "before": Cell(before, (at,))},
        )

    def addresses(self) -> Addresses:
        quantities: list[Callable[..., Quantity]] = [
            *(self.reward, self.mean_reward, self.reward_spread, self.advantage),
            *(self.answer_probability, self.probability_change),
        ]
        return Addresses(by_name(self.sampled), by_name(*quantities))
