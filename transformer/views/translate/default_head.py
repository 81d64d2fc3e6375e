"""The head that the page opens with: the one that follows the word being written."""

from collections.abc import Sequence

from transformer.analysis.alignment import Translated, aligning_head
from transformer.errors import InputError
from transformer.scene import prompt
from transformer.scene.choices import Choices
from transformer.scene.models import LoadedModel

# Their words change places in translation, so a head that only counts along cannot win.
SENTENCES = (
    "The old man has bought a new hat.",
    "My sister will read a book in the garden.",
    "Yesterday the children did not see the dog.",
)
MAX_MEASURED = 24  # tokens of a sentence, and of its translation


def prefix_length(loaded: LoadedModel, text: str, task: str) -> int:
    """How many tokens tell the model its task, before the text begins."""
    tokenizer = loaded.model.tokenizer
    prefix = prompt.with_task(loaded, text, task).removesuffix(text)
    return len(tokenizer.ordinary(tokenizer.encode(prefix)))


def word_positions(loaded: LoadedModel, ids: Sequence[int], first: int = 0) -> list[int]:
    """Where the words are from `first` on, as against punctuation and special tokens."""
    tokenizer = loaded.model.tokenizer
    ordinary, labels = set(tokenizer.ordinary(ids)), tokenizer.labels(ids)
    return [
        at
        for at in range(first, len(ids))
        if ids[at] in ordinary and any(map(str.isalnum, labels[at]))
    ]


def _translated(loaded: LoadedModel, text: str) -> Translated:
    usual = Choices()
    source = prompt.source_inputs(loaded, text, usual.language, [], MAX_MEASURED)
    written = prompt.translation(loaded, source, usual)[:MAX_MEASURED]
    words = word_positions(loaded, source.ids, prefix_length(loaded, text, usual.language))
    return Translated(prompt.with_target(loaded, source, written), written, words)


def _measured(loaded: LoadedModel) -> tuple[int, int]:
    sentences = [_translated(loaded, text) for text in loaded.source.examples[:3] or SENTENCES]
    return loaded.run(lambda network: aligning_head(network, sentences))


def default_head(loaded: LoadedModel) -> tuple[int, int] | None:
    """It is measured once for a model, so it holds still while the visitor types.

    A model that was never trained has no such head.
    """
    whole = loaded.untaught.unbroken.unablated
    if whole.source.is_seeded or not whole.model.config.predicts:
        return None
    try:
        return whole.remember("default head", lambda: _measured(whole))
    except InputError:  # it cannot read these sentences
        return None
