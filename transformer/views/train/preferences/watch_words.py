"""What the Train page says about a preference run, at the step that is on show."""

import math
from statistics import fmean

from transformer.analysis import Cell, Numbers, call
from transformer.text import counted
from transformer.text.excerpts import in_quotes
from transformer.training.history import Check, History
from transformer.training.preferences import measures
from transformer.views.common.phrases import OVERFLOWED, figure, percent
from transformer.views.components import Caption
from transformer.views.train.preferences.effects import on_one_line
from transformer.views.train.watch import Watch

NOTICEABLE_MARGIN = 0.01
HARMED = 0.5  # A fact has suffered if less than this share of its probability is left.
TOO_FAR_STEPS, TOO_FAR_RATE = 48, 0.003  # enough to break the facts, with the built-in pairs
DPO = (
    "Direct preference optimization (DPO) learns from pairs of answers to one prompt, of which one "
    "was chosen and the other rejected. It compares the model with the reference, which is the "
    "same model before this training. An answer’s gain is how far its log probability has risen "
    "since then. A pair’s margin is the chosen answer’s gain minus the rejected one’s."
)
LOG_PROBABILITY = (
    "A token is a word or a piece of one, and its log probability is the natural logarithm (ln) of "
    "the probability that the model gives it. That is 0 for a certain token, and −4.6 for a chance "
    "of 1 in 100. A gain of 0.69 doubles a probability, and a gain of −0.69 halves it."
)
THE_PRICE = (
    "The loss asks only for a wide margin. It is content if both answers become less likely, and "
    "it does not check anything else that the model knows. The drift and the facts show what else "
    "has changed."
)
DEFINITIONS = (
    "The gains and the drift are means over the unseen pairs. The drift is the Kullback-Leibler "
    "(KL) divergence from the reference: it compares the two models’ probabilities for the whole "
    "vocabulary, at each token of those answers. The loss on taught pairs jumps about because each "
    "step has other pairs. What the model writes is always its likeliest next token, stopped after "
    "a few. In that, ↵ is a line break and [end] is the token with which it ends a text."
)


def _about_margins(check: Check) -> str:
    margins = measures.margins(check)
    start, ahead = f"After {counted(check.step, 'step')},", sum(each > 0 for each in margins)
    if max(map(abs, margins)) < NOTICEABLE_MARGIN:
        return f"{start} the model has hardly changed its mind about the unseen answers."
    if len(margins) == 1:
        where = "the only unseen prompt"
        winner, loser = ("chosen", "rejected") if ahead else ("rejected", "chosen")
        return f"{start} the {winner} answer has gained on the {loser} one for {where}."
    share = f"all {ahead}" if ahead == len(margins) else f"{ahead or 'none'} of {len(margins)}"
    return f"{start} the chosen answer has gained on the rejected one for {share} unseen prompts."


def _harmed_facts(history: History, check: Check) -> int:
    before, now = map(measures.fact_probabilities, (history.checks[0], check))
    return sum(new < HARMED * old for old, new in zip(before, now, strict=True))


def _about_facts(history: History, check: Check) -> str:
    if not (harmed := _harmed_facts(history, check)):
        return "No plain fact has lost even half of its probability."
    lost = "has lost over half of its" if harmed == 1 else "have lost over half of their"
    return (
        f"Meanwhile, {harmed} of {len(measures.facts_of(history))} plain facts {lost} probability."
    )


def effects_finding(history: History, check: Check) -> str:
    if not check.step:
        return (
            "Before any training, the model is the same as its untuned copy. So every gain and "
            f"margin is 0, and the loss is {check.loss:.4f}."
        )
    return f"{_about_margins(check)} {_about_facts(history, check)}"


def _next_move(run: Watch) -> str:
    if run.state == "diverged":
        return "Go to Set up, lower the peak learning rate, and start again."
    if run.state == "running":
        return "Watch the two curves part."
    plan = run.history.plan
    if len(run.run.snapshots) == 1:
        return "Click a margin to see where it came from."
    if _harmed_facts(run.history, run.history.checks[-1]):
        return "Drag the slider, and find the last step at which the facts still hold."
    if plan.steps * plan.rate < TOO_FAR_STEPS * TOO_FAR_RATE:
        return f"Run {TOO_FAR_STEPS} steps at a rate of {TOO_FAR_RATE}, and watch the facts."
    return "Drag the slider back, and see what the wider margin has cost."


def effects(run: Watch) -> Caption:
    check = run.check
    chosen, rejected, drift = (check.measures[name] for name in measures.MEANS)
    return Caption(
        finding=effects_finding(run.history, check),
        reading="A gain above 0 means that an answer has become likelier. The margin is the chosen "
        "answer’s gain minus the rejected one’s, and the loss falls as it grows"
        f"{', even if both gains are below 0' if chosen < 0 and rejected < 0 else ''}. The drift "
        "is 0 while the model is unchanged.",
        to_try=_next_move(run),
        guide=[DPO, LOG_PROBABILITY, THE_PRICE],
        example=f"On the unseen pairs, the chosen answers have a mean gain of {figure(chosen)} and "
        f"the rejected ones of {figure(rejected)}. The mean margin is the difference, "
        f"{figure(fmean(measures.margins(check)))}. The drift is {figure(drift)}.",
    )


def _as_change(gain: float) -> str:
    if abs(gain) < NOTICEABLE_MARGIN:
        return "about as likely"
    if gain > -math.log(2) and gain < 0:
        return f"{percent(1 - math.exp(gain))} less likely"
    times = figure(math.exp(min(abs(gain), 700)))
    return f"{times} times {'as likely' if gain > 0 else 'less likely'}"


def one_pair(run: Watch, numbers: Numbers, pair: int) -> Caption:
    def value(function: str, *arguments: int) -> float:
        return numbers.value(Cell(call(function, pair, *arguments), (0,)))

    texts, gains = run.history.pairs[pair], [value("answer_gain", answer) for answer in (0, 1)]
    chosen, rejected = (in_quotes(on_one_line(each)) for each in (texts.chosen, texts.rejected))
    margin, loss = value("margin"), value("pair_loss")
    finding = (
        f"Training has made {chosen} {_as_change(gains[0])}, and {rejected} "
        f"{_as_change(gains[1])}. This pair has a margin of {figure(margin)}, and a loss of "
        f"{loss:.4f}."
    )
    if gains[0] < -NOTICEABLE_MARGIN and margin > 0:
        finding += " Only the difference counts, so both may fall."
    if not run.step:
        finding = (
            f"Before any training, neither {chosen} nor {rejected} has gained anything. So the "
            f"margin is 0, the sigmoid is one half, and the loss is {loss:.4f}."
        )
    return Caption(
        finding=finding if math.isfinite(margin) else OVERFLOWED,
        reading="A token is a piece of text, and its log probability is nearer 0 the likelier it "
        "is. The gain is the rise in that since training began.",
        to_try="Click any underlined number to see its arithmetic.",
        guide=[DPO, LOG_PROBABILITY, THE_PRICE],
        example=f"The gains are {figure(gains[0])} and {figure(gains[1])}, so the margin is "
        f"{figure(margin)}. Times β, which is {run.history.plan.beta:g}, that is "
        f"{figure(value('scaled_margin'))}. The sigmoid, 1 / (1 + e⁻ˣ), turns it into "
        f"{figure(value('preferred'), 4)}, and −ln of that is {figure(loss, 4)}.",
    )
