"""The score that an investigation follows, in words that need no logarithm."""

import math

from transformer.analysis.goal import Goal
from transformer.trace import Trace
from transformer.views.common.phrases import figure, percent

NEGLIGIBLE = 0.01  # a change in the score of about 1% of a probability


def name_of(goal: Goal, trace: Trace) -> str:
    """Such as "lead of “Mary” over “John”"."""
    names = " over ".join(map(trace.output_name, goal.tokens))
    return f"{'score' if goal.rival is None else 'lead'} of {names}"


def chance(score: float) -> str:
    """The probability that a score with no rival stands for."""
    return percent(math.exp(score))


def movement(goal: Goal, trace: Trace, before: float, after: float) -> str:
    """Such as "“Mary” falls from 45% to 30%". With no rival, a score is a log-probability."""
    if goal.rival is None:
        subject = trace.output_name(goal.answer)
        start, end = chance(before), chance(after)
    else:
        subject, start, end = f"the {name_of(goal, trace)}", figure(before), figure(after)
    if not math.isfinite(after - before):
        return "the model’s numbers overflow"
    if start == end:
        return f"{subject} stays at {start}"
    return f"{subject} {'falls' if after < before else 'rises'} from {start} to {end}"


def definition(goal: Goal, trace: Trace) -> str:
    answer, *rival = map(trace.output_name, goal.tokens)
    opening = "The model gives every possible answer a number, called a logit."
    if rival:
        return (
            f"{opening} The lead is the logit of {answer} minus that of {rival[0]}. Each point of "
            f"lead makes {answer} 2.7 times as likely, compared with its rival."
        )
    return (
        f"{opening} Those are turned into probabilities, and the score here is the natural "
        f"logarithm of the probability of {answer}. A score of 0 is certainty, and each point "
        "lower makes it 2.7 times less likely."
    )
