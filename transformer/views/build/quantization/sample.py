"""The text on which the loss is measured, and what the model must guess in it."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from transformer.errors import InputError
from transformer.scene.scene import Scene
from transformer.text import counted
from transformer.trace import Inputs, Objective

PARAGRAPH = (
    "The library in our town opens at nine every morning. Children come after school to do their "
    "homework, and older people sit by the window and read the newspaper. Last winter the roof "
    "began to leak, so the books had to be moved to the town hall. It took three months to repair "
    "it, and everyone was glad when the doors opened again."
)
MAX_TOKENS = 128  # the text is read once for each point of the chart
HIDDEN_EVERY = 7  # tokens. BERT was trained with about this many to each hidden one


class Sample(NamedTuple):
    inputs: Inputs
    objective: Objective
    title: str  # such as "your text"
    task: str  # what the model must guess, as it reads after "guesses"


def paragraph_ids(scene: Scene) -> list[int]:
    """Empty if the model cannot read the paragraph, or would have nothing to guess in it."""
    config = scene.config
    if config.predicts_tokens and not config.has_cross_attention:
        with suppress(InputError):  # a small vocabulary may lack its words
            ids = scene.tokenizer.encode(PARAGRAPH)
            return ids if max(ids) < config.vocab_size else []
    return []


def sample_of(scene: Scene, which: str) -> Sample:
    """`which` is "paragraph" or "prompt". Raises InputError if there is nothing to guess."""
    config, inputs = scene.config, scene.trace.inputs
    if not config.predicts:
        raise InputError("This model ends at its vectors. It guesses nothing, so it has no loss.")
    if config.labels:
        return _labelling(scene)
    title = "your text"
    if which == "paragraph" and (ids := paragraph_ids(scene)):
        inputs, title = Inputs(tuple(ids)), "a paragraph"
    limit = min(MAX_TOKENS, scene.loaded.token_limit)
    if max(len(inputs.ids), len(inputs.target_ids)) > limit:
        inputs = Inputs(inputs.ids[:limit], inputs.target_ids[:limit])
        title = f"the first {counted(limit, 'token')} of {title}"
    task, answers = "each next token", inputs.ids[1:]
    if config.has_cross_attention:
        task, answers = "each token of the target", tuple(scene.expected[:limit])
    elif config.kind == "encoder":
        return _filling_gaps(scene, inputs, title)
    if not answers:
        raise InputError("One token leaves nothing to guess, so there is no loss. Type some more.")
    return Sample(inputs, Objective(tuple(range(len(answers))), answers), title, task)


def _labelling(scene: Scene) -> Sample:
    """Nobody has said which label is right, so the unrounded model's own choice counts."""
    position = scene.predicted_at
    label = int(scene.numbers["unrounded(logits)"].read(position).argmax())
    task = "the label that it chose before rounding"
    title = "this picture" if scene.config.reads_images else "your text"
    return Sample(scene.trace.inputs, Objective((position,), (label,)), title, task)


def _filling_gaps(scene: Scene, inputs: Inputs, title: str) -> Sample:
    """An encoder reads the whole text, so it has something to guess only where one is hidden."""
    ids, vocabulary = inputs.ids, scene.vocabulary
    places = [at for at, token in enumerate(ids) if token not in vocabulary.special_ids]
    if not places:
        raise InputError("This text has no word to guess, so there is no loss. Type some more.")
    task = "each token, which it can also see"
    if vocabulary.mask_id is not None:
        places = places[min(HIDDEN_EVERY, len(places)) // 2 :: HIDDEN_EVERY]
        masked = (vocabulary.mask_id if at in places else token for at, token in enumerate(ids))
        inputs, task = replace(inputs, ids=tuple(masked)), "tokens that are hidden from it"
    return Sample(inputs, Objective(tuple(places), tuple(ids[at] for at in places)), title, task)
