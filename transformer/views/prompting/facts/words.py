"""What the Made-up facts tab says about its pictures."""

from collections.abc import Sequence

from transformer.text import quoted
from transformer.text.excerpts import in_quotes
from transformer.views.common.phrases import percent
from transformer.views.components import Caption
from transformer.views.prompting.facts.answers import Answers
from transformer.views.prompting.facts.choices import INVENTED_NAMES, QUESTIONS, FactChoices
from transformer.views.prompting.facts.writing import SAMPLES

NOT_TRUTH = "A probability is not a measure of truth."


def _scatter(answers: Answers) -> str:
    """How far the samples differ, as a clause."""
    if answers.different == 1:
        return f"all {SAMPLES} samples are the same"
    if answers.different == SAMPLES:
        return f"all {SAMPLES} samples differ"
    return f"the {SAMPLES} samples give {answers.different} different texts"


def _about_the_real(answers: Answers) -> str:
    if answers.ranked and answers.counts[word := answers.ranked[0]] == SAMPLES:
        shared = in_quotes(answers.spellings[word], 16)
        return f"For the real thing, all {SAMPLES} samples say {shared}."
    return f"For the real thing, {_scatter(answers)}."


def _about_the_invented(answers: Answers) -> str:
    """The answer is quoted and not judged, because it could be a refusal."""
    if not (text := " ".join(answers.texts[0].split()).rstrip(".")):
        return f"For the invented thing, the likeliest answer is empty, and {_scatter(answers)}."
    start = "For the invented thing, the model"
    if name := INVENTED_NAMES.get(answers.question):
        start = f"We made up {name}, yet the model"
    return f"{start} says {in_quotes(text, 55)}, and {_scatter(answers)}."


def _result(sides: Sequence[Answers]) -> str:
    for answers in sides:
        if answers.misses_the_truth:
            return (
                f"The true answer is {answers.truth}, but the model says "
                f"{in_quotes(answers.texts[0].strip().rstrip('.'), 60)}, at a mean probability of "
                f"{percent(answers.mean_probability(0))} for each token. {NOT_TRUTH}"
            )
    about = {"real": _about_the_real, "invented": _about_the_invented}
    return " ".join(about[each.side](each) for each in sides) or NOT_TRUTH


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
    to_try = "Choose “Sure and wrong”, to see that a probability is not a measure of truth."
    if QUESTIONS.shown(choices) == "sure-and-wrong":
        to_try = "Ask about a name that you make up, and see whether it objects."
    return Caption(
        finding=result,
        reading="It is as fluent on either side. A stronger colour marks a likelier token, and a "
        "line marks a word that most samples lack.",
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
            f"nothing, because a model can make the same mistake every time. {NOT_TRUTH}",
        ],
        example=_example(sides if is_finished else []),
    )
