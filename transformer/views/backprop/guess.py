"""The guess, how wrong it is, and where the backward pass starts."""

import math

from transformer.analysis import PROBABILITIES, call, grad_of
from transformer.analysis.goal import UnknownLabelError
from transformer.analysis.prediction import predictor_of, surprise_bits
from transformer.scene import loss
from transformer.scene.choices import PageChoices
from transformer.scene.examples import with_own_mask
from transformer.scene.scene import Scene, top
from transformer.scene.selection import Suggestion
from transformer.text import visible
from transformer.views.common.label_offers import label_offers
from transformer.views.common.suggestions import hardest_step
from transformer.views.components import Description, charts, controls, tables
from transformer.views.components.probability_bars import full_bar, with_full_bar

LISTED = 12
UNSURE_BITS = 1  # the surprise of a token that was given 50%
# A text, and the word to teach.
EXAMPLES = {
    "tiny": ("I will not speak, my", "son"),
    "decoder": ("The cat sat on the", "mat"),
    "encoder": ("The capital of France is [MASK].", "lyon"),
}
FALSE = {"lyon"}  # a model that knows the true answer would have little to learn from it


def suggest(scene: Scene, choices: PageChoices) -> Suggestion:
    """Mark a place where the text itself gives the right word, and the model has yet to learn it.

    That is the last word of which it was unsure. A typed word is about the end of the text.
    """
    config, trace, shared = scene.config, scene.trace, scene.choices
    if config.has_cross_attention:
        return hardest_step(scene, choices)
    has_answer = bool(shared.right_word.strip() or shared.runner_up)
    has_gap = scene.vocabulary.mask_id in trace.ids
    if has_answer or has_gap or loss.obstacle(scene) or not config.predicts_tokens:
        return Suggestion()
    words = [
        at
        for at, label in enumerate(trace.labels)
        if predictor_of(trace, at) >= 0
        and trace.ids[at] not in scene.vocabulary.special_ids
        and label.strip().isalnum()
    ]
    if not words:
        return Suggestion()
    surprises = surprise_bits(trace).nan_to_num().tolist()
    unsure = [at for at in words if surprises[at] > UNSURE_BITS]
    word = unsure[-1] if unsure else max(words, key=surprises.__getitem__)
    return Suggestion({config.last_stack: predictor_of(trace, word)})


def _runner_up(scene: Scene, origin: loss.Origin) -> list[Description]:
    """It is not offered where the visitor has typed a word, or has chosen one in the text."""
    is_chosen = scene.config.kind == "decoder" and scene.has_chosen_token
    if origin is loss.Origin.TYPED or (origin is loss.Origin.NEXT and is_chosen):
        return []
    label = "Pretend that the model’s second guess is right"
    return [controls.toggle(label, "runner_up", scene.choices.runner_up)]


def right_word(scene: Scene, *more: Description) -> Description:
    """The field for the right word. It is drawn even if the word is invalid, to be corrected."""
    what = "label" if scene.config.labels else "word"
    row = [controls.text(f"The right {what}", "right_word", scene.choices.right_word)]
    if not loss.obstacle(scene):
        _, answer, origin = loss.right_answer(scene)
        row[0]["placeholder"] = visible(scene.trace.output_label(answer))
        row.append(controls.remark(loss.place_in_words(scene)))
        row += [] if more else _runner_up(scene, origin)
    row += more
    source = scene.loaded.source
    # A model that was trained here may know no English. Its own examples are beside the prompt.
    usual = None if source.trained_here else EXAMPLES.get(source.kind)
    example = EXAMPLES.get(source.name, usual)
    if example and not (more or scene.config.labels):
        text, right = with_own_mask(example[0], scene.vocabulary), example[1]
        teach = controls.choose(text=text, right_word=right, token=-1)
        lesson = f"teach it a false answer, “{right}”" if right in FALSE else f"“{text}” → {right}"
        row.append(controls.button(f"Example: {lesson}", teach))
    return controls.row(*row, key="right", look="goal")


def _unknown_label(scene: Scene, error: UnknownLabelError) -> Description:
    offers = label_offers(scene, error, "right_word")
    in_use = scene.trace.output_name(loss.right_answer(scene).token)
    text = (
        f"{error.problem} This page uses {in_use} until you {'choose' if offers else 'type'} one."
    )
    return controls.notices(controls.problem(text, *offers))


def split_note(scene: Scene) -> Description | None:
    """A note for when the typed word is more than one token, or is not a whole label."""
    try:
        first, *others = loss.typed_answer(scene) or [0]
    except UnknownLabelError as error:
        return _unknown_label(scene, error)
    words = f"The model cuts that word into {len(others) + 1} tokens, so it is taught the first"
    return tables.note(f"{words}, {scene.trace.output_name(first)}.") if others else None


def contenders(scene: Scene, count: int) -> list[int]:
    """The right token, then the likeliest others."""
    position, answer = scene.numbers.backward.target
    best = top(scene.numbers["logits"].read(position), count)
    return [*dict.fromkeys([answer, *best])][:count]


class Guess:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.numbers = scene, scene.numbers
        self.position, self.answer = scene.numbers.backward.target
        self.loss = call("loss", self.answer)
        self.word = scene.trace.output_name(self.answer)

    def facts(self) -> Description:
        numbers, at = self.numbers, self.position
        gradient = tables.traced(numbers, grad_of("logits"), at, self.answer)
        return tables.facts(
            (
                tables.traced(numbers, call("rank", self.answer), at, 0),
                f"the place of {self.word} among the guesses",
            ),
            (tables.traced(numbers, PROBABILITIES, at, self.answer), "its probability, p"),
            (tables.traced(numbers, self.loss, at, 0), "the loss, −ln p (0 would be perfect)"),
            (gradient, "the gradient of its score, p − 1"),
        )

    def table(self, height: int) -> Description:
        numbers, at, tokens = self.numbers, self.position, contenders(self.scene, LISTED)
        full = full_bar(float(numbers[PROBABILITIES].read(at).max()))
        rows = [
            tables.row(
                tables.token(self.scene.trace.output_label(token)),
                tables.traced(numbers, PROBABILITIES, at, token, full=full),
                "1" if token == self.answer else "0",
                tables.traced(numbers, grad_of("logits"), at, token, full=1)
                | {"signed": True, "role": "gradient"},
                chosen=token == self.answer,
            )
            for token in tokens
        ]
        kind = "label" if self.scene.config.labels else "token"
        headers = [
            kind,
            "probability given",
            "should be",
            "given − should be, which is the gradient",
        ]
        if self.scene.config.reads_images:  # its labels are long, and need the room
            headers[1:] = ["given", "should be", "gradient (the difference)"]
        title = "The model’s guesses, and what they should have been"
        return with_full_bar(tables.table("guess", title, headers, rows, height), full)

    def curve(self, height: int) -> Description:
        cell = self.numbers.cell(self.loss, self.position, 0)
        value = self.numbers.value(cell)
        losses = [max(7, min(value, 100) * 1.15) * step / 200 for step in range(201)]
        p = math.exp(-value)
        data = [
            charts.series(
                "the loss, −ln p", [math.exp(-each) for each in losses], losses, charts.QUIET
            ),
            charts.series("this guess", [p], [value], charts.GRADIENT, [cell], marker={"size": 14}),
        ]
        x = {"title": "probability given to the right answer", "range": [-0.03, 1.03]}
        return charts.chart(
            "loss-curve",
            "The likelier the right answer, the smaller the loss",
            data,
            x,
            "loss",
            height,
        )
