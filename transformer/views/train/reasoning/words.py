"""The explanations that several views of these two tasks share."""

from transformer.training.reasoning.rewards import GROUP_SIZE
from transformer.views.train.watch import Watch

GRPO = "group relative policy optimization (GRPO)"
PAID_FOR = {"right": "the right last digit", "even": "any even last digit"}
WHY_WORKING_HELPS = (
    "A model makes each token (here, one digit or sign) in a single pass through its layers, and "
    "a pass can do only so much. Writing out the working is called chain of thought. Each token "
    "that it writes buys another pass, which can read all that was written before. So one hard "
    "problem becomes eight easy ones: add one digit to the last total."
)
WHAT_A_TOY_CANNOT_SHOW = (
    "This toy was taught exactly which steps to write, for one kind of sum. Large models write "
    "their working in words, and it does not always show how they really reached the answer. With "
    "more layers or far longer training, a model may also learn such sums at once."
)
HOW_A_REWARD_TEACHES = [
    "In reinforcement learning, a model is shown no right answers. It writes its own, and each "
    "gets a score, called the reward. The answers are sampled, which means that each token is "
    "drawn at random by its probability, so that they differ.",
    f"This method is called {GRPO}. The {GROUP_SIZE} answers to one question form a group. An "
    "answer’s advantage is its reward minus the group’s mean, divided by the spread of the group’s "
    "rewards (their standard deviation). A step makes the answers with a positive advantage "
    "likelier, and the others less likely.",
    "The model learns whatever earns the reward, and not what you meant by it. When those two "
    "differ, the result is called reward hacking.",
]


def diverged(run: Watch) -> str:
    """The finding, if the run has broken down at the snapshot on show."""
    if run.state != "diverged" or run.step < max(run.run.snapshots):
        return ""
    return (
        "This run diverged, which means that its steps were too large and training broke down. "
        f"It was stopped at step {run.history.step:,}."
    )


def next_move(run: Watch, when_done: str) -> str:
    if run.state == "diverged":
        return "Go to Set up, lower the peak learning rate, and start again."
    return (
        "Watch the curves, or press Pause to look around." if run.state == "running" else when_done
    )
