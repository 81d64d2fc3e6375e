"""The model that learning from a reward starts with: a chain-of-thought run, stopped halfway.

A reward can only strengthen what the model sometimes does already. The run passes from chance to
perfect within a few dozen steps, at a time that depends on its seed, so it is stopped by its
measured accuracy.
"""

from dataclasses import replace
from typing import NamedTuple

from transformer.checkpoints.saved import Weights
from transformer.errors import InputError
from transformer.lru import LRUCache
from transformer.training.draws import draw_for
from transformer.training.initialization import config_for, initial_network
from transformer.training.plan import DEFAULTS, Plan
from transformer.training.reasoning.rewards import Rewards
from transformer.training.reasoning.tasks import ChainOfThought, share
from transformer.training.schedules import learning_rate
from transformer.training.step import train_step

ENOUGH = 1 / 3  # of its sampled answers are right
ABOVE_CHANCE, USUAL_GAP = 0.2, 5  # It is measured every few steps, and then after every step.
MAX_KEPT, MAX_KEPT_BYTES = 8, 20_000_000


class HalfTrained(NamedTuple):
    step: int
    weights: Weights


_kept = LRUCache[HalfTrained](
    MAX_KEPT_BYTES, MAX_KEPT, lambda each: sum(weight.nbytes for weight in each.weights.values())
)


def half_trained(plan: Plan) -> HalfTrained:
    """The reasoning run with this plan's shape and seed, made on the CPU."""
    usual = DEFAULTS["reasoning"]
    settings = ("task", "steps", "batch", "rate", "schedule", "reward")
    plan = replace(plan, **{name: getattr(usual, name) for name in settings})
    return _kept.get(plan) or _kept.put(plan, _train_until_enough(plan))


def _train_until_enough(plan: Plan) -> HalfTrained:
    task, judge = ChainOfThought(), Rewards("right")
    network = initial_network(config_for(plan, task), plan)
    optimizer, accuracy = task.make_optimizer(network), 0.0
    for step in range(1, plan.steps + 1):
        batch, tap, _ = draw_for(step, task, plan, network.config)
        rate = learning_rate(plan.schedule, step, plan.steps, plan.warmup, plan.rate)
        train_step(network, optimizer, batch, rate, tap, plan.balance)
        if accuracy >= ABOVE_CHANCE or step % USUAL_GAP == 0:
            accuracy = share(judge.sampled_once(network, judge.held_out[0]).is_right)
        if accuracy >= ENOUGH:
            return HalfTrained(step, dict(network.state_dict()))
    raise InputError(
        f"A reward needs a model that is right at least {ENOUGH:.0%} of the time. After "
        f"{plan.steps} steps of chain of thought, this one gets {accuracy:.0%}. Try another seed, "
        "or the usual size."
    )
