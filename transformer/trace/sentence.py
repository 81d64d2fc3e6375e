"""The catalogue's entries for a sentence model's last steps, in transformer/model/pooling.py."""

from collections.abc import Iterator

from transformer.model import Config
from transformer.trace.entry import DIMENSION, Entry

SENTENCE = "sentence"
POOLED, UNIT = "sentence.pooled", "sentence.unit"
# For each way of pooling: a title, a formula, and what the result is.
POOLINGS = {
    "mean": (
        "Mean of the tokens",
        r"p_j = \tfrac{1}{n} \textstyle\sum_i x_{i,j}",
        "the mean over all its tokens",
    ),
    "max": ("Largest of the tokens", r"p_j = \max_i x_{i,j}", "the largest of any of its tokens"),
    "first": ("The first token's vector", r"p_j = x_{0,j}", "taken from its first token"),
    "last": ("The last token's vector", r"p_j = x_{n-1,j}", "taken from its last token"),
}


def sentence_entries(config: Config, vectors: str) -> Iterator[Entry]:
    """`vectors` names the tokens' final vectors."""
    title, formula, how = POOLINGS[config.pooling]
    yield Entry(
        POOLED,
        title,
        (DIMENSION,),
        "pool",
        (vectors,),
        formula,
        f"Dimension {{0}} of one vector for the whole text: {how}.",
        role="output",
        sublayer=SENTENCE,
        step="pooled",
    )
    if config.unit_length:
        yield Entry(
            UNIT,
            "Scaled to length 1",
            (DIMENSION,),
            "unit_length",
            (POOLED,),
            r"u_j = p_j / \lVert p \rVert",
            "Dimension {0} of the whole text's vector, once it is scaled to a length of 1.",
            role="output",
            sublayer=SENTENCE,
            step="unit",
        )


def sentence_vector_name(config: Config) -> str:
    return UNIT if config.unit_length else POOLED
