"""The same model on a small and a large share of a text, side by side."""

from transformer.text import counted
from transformer.training.history import History
from transformer.training.memorizing import LUCKY_PROBES, MAX_PASSAGE, PROBES, TEMPERATURE
from transformer.training.race_records import Learner, learners
from transformer.views.common.phrases import figure, percent
from transformer.views.components import Caption, Description, charts, message, tables
from transformer.views.train.set_up_words import HOW_IT_LEARNS

CLEAR_RISE = 0.1  # A validation loss that is less far above its best may be chance.
WHAT_IT_IS = (
    "The training loss is measured on text that the model learns from, and the validation loss "
    "on text that it never sees. If the first keeps falling while the second rises, the model is "
    "learning its text by heart, and not the language. This is called overfitting."
)
WHY_MORE_HELPS = (
    "Both models start from the same weights and take as many steps. One reads the same few lines "
    "again and again, while the other keeps meeting new ones, and can only improve by finding "
    "rules. Large language models also recite passages that their training text repeats often."
)


def _title(learner: Learner) -> str:
    return f"The {learner.name}: {learner.characters:,} characters to learn from"


def losses(learner: Learner, history: History, step: int, height: int) -> Description:
    """Both models' charts have the same scale."""
    steps = [each.step for each in learner.progress]
    training = [each.training for each in learner.progress]
    validation = [each.validation for each in learner.progress]
    data = [
        charts.series("training (text it learns from)", steps, training, charts.ACCENT),
        charts.series("validation (unseen text)", steps, validation, charts.POSITIVE),
    ]
    everyone = (each for model in learners(history) for each in model.progress)
    highest = max(max(each.training, each.validation) for each in everyone)
    return charts.chart(
        f"{learner.name.replace(' ', '-')}-loss",
        _title(learner),
        [each | {"mode": "lines+markers"} for each in data],
        {"title": "Training step", "range": [0, history.plan.steps * 1.01]},
        {"title": "Loss", "range": [0, 1.08 * highest]},
        height,
        shapes=[charts.upright_line(step, charts.QUIET, 1.5)],
        showlegend=True,
    )


def _on_one_line(text: str) -> str:
    return text.replace("\n", "↵ ")


def writing(learner: Learner, history: History, step: int, height: int) -> Description:
    assert history.shares
    id = f"{learner.name.replace(' ', '-')}-writing"
    if not (now := learner.at(step)):
        return message("Nothing to show", "This model’s training has broken down.") | {"id": id}
    rows = [
        tables.row(
            "training text" if recital.is_taught else "unseen text",
            _on_one_line(recital.prompt),
            tables.excerpt(*map(_on_one_line, recital.pieces)),
            fields={"copied passages": " | ".join(recital.pieces[1::2])},
        )
        for recital in now.recitals
    ]
    title = (
        f"What it writes at step {step:,}: {percent(now.copied)} is copied, in passages of "
        f"{history.shares.passage} characters or more"
    )
    headers = ["prompt from", "prompt", "how it goes on (↵ is a new line)"]
    return tables.table(id, title, headers, rows, height)


def overfitted_since(learner: Learner, step: int) -> int | None:
    """The step of its best validation loss, if it has since improved only on its own text."""
    earlier = [each for each in learner.progress if 0 < each.step <= step]
    if not earlier:
        return None
    best, now = min(earlier, key=lambda each: each.validation), earlier[-1]
    is_worse = now.validation > best.validation + CLEAR_RISE
    return best.step if is_worse and now.training < best.training else None


def finding(history: History, step: int) -> str:
    small, large = learners(history)
    few, many = small.at(step), large.at(step)
    if not (few and many):
        return "Training has broken down for one of the models, so the two cannot be compared."
    if not step:
        return (
            "Before any training the two models are the same. Both guess blindly, with a loss of "
            f"{figure(few.validation)} on unseen text."
        )
    unseen = f"{figure(few.validation)}, against {figure(many.validation)} with the large share"
    if overfitted_since(small, step) is None:
        return (
            f"After {counted(step, 'step')}, the model with the small share has not got clearly "
            f"worse on unseen text. Its loss there is {unseen}."
        )
    both = " That one is overfitting too." if overfitted_since(large, step) else ""
    return (
        f"The model with the small share is overfitting. It copies {percent(few.copied)} of what "
        f"it writes, and its loss on unseen text has risen to {unseen}.{both}"
    )


def caption(history: History, step: int, finding: str, to_try: str) -> Caption:
    assert history.shares
    plan, small = history.plan, history.shares.small
    read = step * plan.batch * plan.context
    example = (
        f"By step {step:,}, each model has read {step:,} × {plan.batch} × {plan.context} = "
        f"{read:,} tokens (steps × examples in a step × tokens in an example)."
    )
    if plan.tokens == "characters":
        example += (
            f" A token is one character here, so that is {figure(read / small)} times the small "
            f"share, and {figure(read / history.shares.large)} times the large one."
        )
    return Caption(
        finding=finding,
        reading="The loss says how wrong a model’s guesses are. Where its curves part, it is "
        "memorizing. Below, what it copies from its text is marked.",
        to_try=to_try,
        guide=[HOW_IT_LEARNS, WHAT_IT_IS, WHY_MORE_HELPS],
        example=example,
    )


DEFINITIONS = (
    "Both losses are measured on fixed samples, with any dropout switched off. Both models have "
    "the same unseen text and the same prompts, and the large share includes the small one. They "
    f"write at a temperature of {TEMPERATURE}. Any two texts share short phrases, so a passage is "
    f"marked only if it is longer than all but {LUCKY_PROBES} of {PROBES} matches between the "
    f"unseen text and the large share, or has {MAX_PASSAGE} characters. In a repetitive text, a "
    "mark can still be chance."
)
