"""In place of a next token, a sentence model makes one vector for the whole text."""

from transformer.model.pooling import pool, sentence_vector
from transformer.scene.scene import Scene
from transformer.text import counted
from transformer.trace.sentence import POOLED, UNIT
from transformer.views.common.phrases import figure
from transformer.views.common.source import formula_and_code
from transformer.views.components import Caption, Views, button, go_to, heading, picture
from transformer.views.host import Host

# How each way of pooling makes one number of a column, as a step and as a result.
WAYS = {
    "mean": ("takes the mean of each dimension over the tokens", "their mean is"),
    "max": ("keeps each dimension’s largest number among the tokens", "the largest is"),
    "first": ("keeps the vector of the first token, which has read the others", "the first is"),
    "last": ("keeps the vector of the last token, which has read the others", "the last is"),
}


def caption(scene: Scene, source: str) -> Caption:
    config, pooled = scene.config, scene.trace[POOLED]
    step, result = WAYS[config.pooling]
    length, largest = figure(pooled.norm()), int(pooled.abs().nan_to_num().argmax())
    column = scene.numbers[source].read(slice(None), largest)
    scaling, scaled = f"Its length is {length}.", ""
    if config.unit_length:
        scaling = f"That is divided by its length, {length}."
        scaled = (
            f" Divided by the length, {length}, it becomes {figure(scene.trace[UNIT][largest])}."
        )
    return Caption(
        finding=f"This model predicts no tokens. It pools the vectors of this text’s "
        f"{counted(len(scene.labels), 'token')} into one vector of {config.d_model:,} numbers, "
        f"which stands for the whole text. {scaling}",
        reading="At the top, each row is one token’s vector. Each bar below is made from the "
        "column above it.",
        to_try="Click a bar to see how it was worked out.",
        guide=[
            "A token is a word or a piece of one, and the model holds each as a vector: a list of "
            "numbers, each of which is called a dimension. To compare whole texts, a sentence "
            f"model needs one vector however long the text is. So it {step}. That step is called "
            "pooling.",
            "The numbers mean nothing one by one. The model was trained so that texts which mean "
            "much the same get vectors which point much the same way, and a search by meaning "
            "looks for such vectors.",
        ],
        example=f"In dimension {largest}, the tokens’ numbers run from {figure(column.min())} to "
        f"{figure(column.max())}, and {result} {figure(pooled[largest])}.{scaled}",
    )


def draw(scene: Scene, host: Host) -> Views:
    numbers, (source,) = scene.numbers, scene.trace.entry(POOLED).inputs
    search = button("Search notes with it", go_to("prompting", view="retrieval"))
    yield heading(caption(scene, source), search, title="Sentence vector")
    tokens = picture.matrix(
        numbers,
        source,
        rows=scene.window(),
        title="Each token’s final vector",
        chosen=scene.token,
        id="pooled-tokens",
    )
    yield picture.row(tokens, height=250)
    steps = [picture.vector(numbers, POOLED, id="pooled-vector")]
    if scene.config.unit_length:
        steps.append(picture.vector(numbers, UNIT, id="unit-vector"))
    for each in steps:
        each.scale.unclip()
    yield picture.stack(*steps, height=260 // len(steps))
    yield formula_and_code(scene, host, [POOLED, UNIT], pool, sentence_vector)
