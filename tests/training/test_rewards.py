"""GRPO, against a second derivation in plain Python and one answer at a time."""

import copy
import statistics
from collections import Counter

import pytest
import torch

from tests.support.reasoning import small_reasoning, totals_of  # noqa: F401
from tests.support.training import finished, trainer_for
from transformer.errors import InputError
from transformer.model import untapped
from transformer.training.plan import DEFAULTS, plan_for
from transformer.training.reasoning import grpo, half_trained, records, sums
from transformer.training.reasoning.rewards import SAMPLED, Groups, Rewards, loss_of_groups
from transformer.training.reasoning.sums import END, TOKENIZER
from transformer.training.reasoning.writing import write_after

PROMPT = "3+9+4+1+0+7+7+2="


@pytest.fixture
def network(small_reasoning):  # noqa: F811
    return trainer_for("reward", width=16).network


def plain_advantages(rewards):
    deviation = statistics.stdev(rewards)
    return [(each - statistics.fmean(rewards)) / deviation if deviation else 0 for each in rewards]


def test_advantages_for_every_number_of_right_answers():
    groups = [[1.0] * right + [0.0] * (8 - right) for right in range(9)]
    found = grpo.advantages(torch.tensor(groups)).tolist()
    assert found == [pytest.approx(plain_advantages(each)) for each in groups]
    assert found[0] == found[8] == [0] * 8
    assert found[1][:2] == pytest.approx([7 / 8**0.5, -1 / 8**0.5])


def test_the_gradient_is_the_policy_gradient_of_each_answer_alone(network):
    texts = ["32677413<end>", "3<end>", "326774130", "32+<end>"]
    answers = [TOKENIZER.encode(text) for text in texts]
    written = torch.tensor([(ids + [END] * 9)[:9] for ids in answers]).expand(2, -1, -1)
    digits = torch.tensor([sums.FIRST_EXAMPLE, [1] * 8])
    rewards = [[1.0, 1.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]]
    loss = loss_of_groups(network, Groups(digits, written, torch.tensor(rewards)), untapped)
    assert loss.item() == pytest.approx(0, abs=1e-6)

    exact, objective = copy.deepcopy(network).double(), 0
    for prompt, group in zip((PROMPT, "1+1+1+1+1+1+1+1="), rewards, strict=True):
        for ids, advantage in zip(answers, plain_advantages(group), strict=True):
            text = torch.tensor(TOKENIZER.encode(prompt) + ids)
            probabilities = exact.unembed(exact(text[:-1])).softmax(dim=-1)
            logs = [probabilities[at - 1, text[at]].log() for at in range(16, len(text))]
            objective += advantage * sum(logs) / len(logs) / 8
    found = torch.autograd.grad(loss, [*network.parameters()])
    expected = torch.autograd.grad(-objective, [*exact.parameters()])
    assert max(each.abs().max() for each in expected) > 1e-3
    for ours, theirs in zip(found, expected, strict=True):
        torch.testing.assert_close(ours.double(), theirs, atol=1e-6, rtol=1e-3)


@pytest.mark.parametrize("reward", [0.0, 1.0])
def test_a_group_whose_rewards_are_alike_has_no_gradient(network, reward):
    task, chance = Rewards("right"), torch.Generator().manual_seed(0)
    groups = task.answered(network, task.batch(1, chance), 8, chance)
    loss = loss_of_groups(network, groups._replace(rewards=torch.full((1, 8), reward)), untapped)
    assert not any(each.any() for each in torch.autograd.grad(loss, [*network.parameters()]))


@pytest.mark.parametrize("reward", ["right", "even"])
def test_rewards_depend_on_the_last_digit_alone(network, reward):
    with torch.no_grad():  # This makes it end often, so that many answers can be judged.
        network.output_table.weight.zero_()
    task, chance = Rewards(reward), torch.Generator().manual_seed(0)
    groups = task.answered(network, task.batch(40, chance), 8, chance)
    assert 0 < groups.rewards.mean() < 1
    for digits, answers, rewards in zip(*(part.tolist() for part in groups), strict=True):
        paid = totals_of("+".join(map(str, digits)))[-1] if reward == "right" else "02468"
        texts = [TOKENIZER.join(ids).partition("<end>") for ids in answers]
        assert rewards == [bool(end and text and text[-1] in paid) for text, end, _ in texts]


def test_tokens_are_sampled_by_their_probabilities(network):
    with torch.no_grad():
        network.output_table.weight.normal_(0, 0.3, generator=torch.Generator().manual_seed(0))
    prompt = torch.tensor(TOKENIZER.encode(PROMPT))
    drawn = write_after(network, prompt.expand(2000, -1), 1, torch.Generator().manual_seed(0))
    counts = Counter(drawn.flatten().tolist())
    expected = network.unembed(network(prompt))[-1].softmax(dim=-1).tolist()
    assert max(expected) > 0.2
    assert [counts[token] / 2000 for token in range(13)] == pytest.approx(expected, abs=0.03)


@pytest.mark.usefixtures("small_reasoning")
def test_it_starts_from_the_reasoning_run_of_its_own_seed():
    rewarded, taught = (trainer_for(task, width=16, seed=3) for task in ("reward", "reasoning"))
    taught.baselines = []
    next(None for _ in taught.work() if taught.history.step == rewarded.history.base_step > 0)
    torch.testing.assert_close(rewarded.run.snapshots[0], dict(taught.network.state_dict()))


def test_a_model_that_stays_at_chance_is_refused(monkeypatch):
    monkeypatch.setitem(DEFAULTS, "reasoning", plan_for("reasoning", steps=5, batch=2))
    with pytest.raises(InputError, match="After 5 steps of chain of thought"):
        half_trained.half_trained(plan_for("reward", width=16))


@pytest.mark.exhaustive
def test_at_full_size_working_wins_a_reward_helps_and_a_careless_one_is_hacked():
    history = finished(trainer_for("reasoning"))
    assert records.with_working(history.result) >= 0.99 and records.at_once(history, 300) < 0.2
    honest, careless = (finished(trainer_for("reward", reward=each)) for each in ("right", "even"))
    first = honest.checks[0].measures[SAMPLED]
    assert 1 / 3 <= first < 0.6 and honest.checks[-1].measures[SAMPLED] > first + 0.25
    assert careless.result.measures["reward"] > 0.9 and careless.result.measures[SAMPLED] < first
