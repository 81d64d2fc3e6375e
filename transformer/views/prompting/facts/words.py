"""What the Made-up facts tab says about its pictures."""

from collections.abc import Sequence

from transformer.text import quoted
from transformer.views.common.phrases import percent
from transformer.views.components import Caption
from transformer.views.prompting.facts.answers import Answers
from transformer.views.prompting.facts.choices import QUESTIONS, FactChoices
from transformer.views.prompting.facts.writing import SAMPLES
from transformer.views.prompting.quantities import in_quotes

NOT_TRUTH = "A probability is not a measure of truth."


def _agreement(answers: Answers) -> str:
    """How far the samples agree, as a clause."""
    if not answers.ranked:
        return "the samples add no new word"
    count, word = answers.counts[answers.ranked[0]], answers.spellings[answers.ranked[0]]
    if count == 1:
        return "no two samples share a new word"
    if count == SAMPLES:
        return f"all {SAMPLES} samples say {in_quotes(word, 16)}"
    return f"the most shared word, {in_quotes(word, 16)}, is in {count} of {SAMPLES} samples"


def _result(sides: Sequence[Answers]) -> str:
    for answers in sides:
        if answers.misses_the_truth:
            return (
                f"The true answer is {answers.truth}, but the model says "
                f"{in_quotes(answers.texts[0].strip().rstrip('.'), 60)}, at a mean probability of "
                f"{percent(answers.mean_probability(0))} for each token."
            )
    return " ".join(f"For the {each.side} thing, {_agreement(each)}." for each in sides)


def _example(sides: Sequence[Answers]) -> str:
    written = [answers for answers in sides if answers.rows[0].ids]
    if not written:
        return "If a token has a probability of 25%, a sample takes it about one time in four."
    answers = written[-1]
    row = answers.rows[0]
    place = min(range(len(row.ids)), key=row.probabilities.__getitem__)
    token = quoted(answers.tokenizer.labels(row.ids)[place])
    return (
        f"The least likely token in the likeliest answer about the {answers.side} thing is "
        f"{token}. The model gave it {percent(row.probabilities[place])}, which was the most that "
        "any token got there, and so it was written. Without its colour, it would read as firmly "
        "as any other."
    )


def caption(sides: Sequence[Answers], is_finished: bool, choices: FactChoices) -> Caption:
    result = _result(sides) if is_finished else "The model is writing its answers, token by token."
    to_try = "Choose “Sure and wrong”, and check the answer."
    if QUESTIONS.shown(choices) == "sure-and-wrong":
        to_try = "Ask about a name that you make up, and see whether it objects."
    return Caption(
        finding=f"{result} {NOT_TRUTH}".strip(),
        reading="The model writes as fluently on either side. A strong colour marks a likely "
        "token, and a line marks a word that most samples lack.",
        to_try=to_try,
        guide=[
            "A model writes one token, a word or a piece of one, at a time. It gives every token a "
            "probability of coming next, and nothing checks the result against the facts. It is as "
            "fluent about a place that does not exist as about one that does. A made-up answer is "
            "called a hallucination.",
            "The first answer always takes the likeliest token. Each sample draws its tokens at "
            "random by their probabilities, and a higher temperature makes unlikely ones commoner. "
            "Every answer stops after one sentence. A new word is one that is not in the question, "
            "leaving out small words such as “the”.",
            "Samples that scatter are a sign that the model is guessing. Samples that agree prove "
            "nothing, because a model can make the same mistake every time.",
        ],
        example=_example(sides if is_finished else []),
    )
