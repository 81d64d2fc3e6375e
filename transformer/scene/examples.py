"""Example sentences for each kind of model, each with what it demonstrates."""

from typing import NamedTuple

from transformer.checkpoints.registry import Source
from transformer.scene.choices import ANIMAL
from transformer.text import Vocabulary

ITALY = "He grew up in Italy, so he speaks fluent"
CAPITAL = "The capital of France is [MASK]."
RED_CAR = "I have seen the red car."
WEATHER = "The weather is lovely today."
ANY_MODEL = {
    "The cat sat on the": "a word to finish",
    ANIMAL: "what does “it” refer to?",
    "the cat saw the cat": "the same words twice",
    "Seán 東京 🙂": "characters that take several tokens",
}
BY_KIND = {
    "decoder": {
        ITALY: "try another country",
        "The Eiffel Tower is located in the city of": "a fact to recall",
        "When Mary and John went to the store, John gave a drink to": "which name comes next?",
        "red fox blue owl green frog red fox blue owl green": "a pattern to copy",
    },
    "encoder": {
        CAPITAL: "a gap to fill",
        "The animal didn't cross the street because it was too wide.": "now “it” is the street",
        "Where is the Louvre? [SEP] It is in [MASK].": "a pair of sentences",
    },
    "classifier": {
        "The film was not bad at all.": "praise in negative words",
        "I wanted to like it.": "criticism with no unkind word",
    },
    "sentence encoder": {
        WEATHER: "a whole sentence becomes one vector",
        "It's so sunny outside!": "other words for much the same",
        "He drove to the stadium.": "another subject",
    },
    "tagger": {"Ada Lovelace was born in London.": "a person and a place"},
    "encoder-decoder": {
        "The house is wonderful.": "word for word",
        RED_CAR: "the word order changes",
    },
}

TINY = {
    "ROMEO:\nI pray you, my good": "it has read only Shakespeare",
    "KING RICHARD": "a name to finish",
}
BY_HAND = {
    "hello world": "the tutorial's sentence",
    "world hello": "the other way round",
    "how ? hola": "three words",
}


class Opening(NamedTuple):
    """The text and the head that are shown until the visitor chooses their own."""

    text: str
    head: tuple[int, int] | None = None  # a layer and a head with a clear pattern on this text


# By model, or else by kind: a gap for an encoder, a short sentence to translate.
OPENINGS = {
    "gpt2": Opening(ITALY, (9, 8)),
    "tiny": Opening("I will not speak, my", (1, 2)),
    "bert": Opening(CAPITAL, (10, 10)),
    "t5": Opening(RED_CAR, (2, 7)),
    "vit": Opening(ITALY, (4, 3)),  # the text waits for a text model
    "by-hand": Opening(next(iter(BY_HAND))),
    "encoder": Opening(CAPITAL),
    "classifier": Opening("The film was not bad at all."),
    "sentence encoder": Opening(WEATHER),
    "tagger": Opening("Ada Lovelace was born in London."),
    "encoder-decoder": Opening(RED_CAR),
}


def with_own_mask(text: str, vocabulary: Vocabulary) -> str:
    """Replace BERT's [MASK], which the examples use, with this vocabulary's mask token."""
    mask = vocabulary.mask_id
    return text if mask is None else text.replace("[MASK]", vocabulary.label(mask).strip())


def opening_for(source: Source) -> Opening:
    if source.examples:
        return Opening(source.examples[0])
    opening = OPENINGS.get(source.name) or OPENINGS.get(source.kind, Opening(ITALY))
    return opening._replace(text=opening.text.replace("[MASK]", source.mask))


def examples_for(source: Source) -> list[tuple[str, str]]:
    if source.examples:
        return [(example, "never seen in training") for example in source.examples]
    if source.name == "tiny":
        return list((TINY | ANY_MODEL).items())
    examples = BY_HAND if source.name == "by-hand" else BY_KIND.get(source.kind, {}) | ANY_MODEL
    usable = (text for text in examples if "[SEP]" not in text or source.mask == "[MASK]")
    return [(text.replace("[MASK]", source.mask), examples[text]) for text in usable]
