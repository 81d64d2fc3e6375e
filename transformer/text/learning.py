"""Making a vocabulary for one text."""

from collections.abc import Iterable, Mapping

import regex
import tokenizers
from tokenizers import models, pre_tokenizers, trainers

from transformer.text.byte_pairs import (
    BYTE_OF_CHARACTER,
    END_OF_TEXT,
    WORD_PATTERN,
    merges,
    single_bytes,
    unspell,
)
from transformer.text.own import ANY_SCRIPT_PATTERN


def learn_byte_pairs(passages: Iterable[str], size: int) -> list[str]:
    """The 256 bytes, then the commonest neighbouring pair joined, again and again."""
    learner = tokenizers.Tokenizer(models.BPE())
    learner.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(tokenizers.Regex(ANY_SCRIPT_PATTERN), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    trainer = trainers.BpeTrainer(
        vocab_size=size - 1,
        min_frequency=2,
        max_token_length=48,
        initial_alphabet=list(BYTE_OF_CHARACTER),
        show_progress=False,
    )
    learner.train_from_iterator(passages, trainer)
    ranks = learner.get_vocab()
    return [*sorted(ranks, key=ranks.__getitem__), END_OF_TEXT]


def needed_for(text: str, vocabulary: Mapping[str, int]) -> list[str]:
    """The part of a large vocabulary that this text's words are built through.

    It splits the text exactly as the whole would, and the output layer is several times smaller.
    """
    ranks = {unspell(piece): rank for piece, rank in vocabulary.items() if piece != END_OF_TEXT}
    needed = set(single_bytes(bytes(range(256))))
    for word in {match[0].encode()[:200] for match in regex.finditer(WORD_PATTERN, text)}:
        steps = merges(single_bytes(word), lambda left, right: ranks.get(left + right))
        needed |= {pieces[at] for pieces, at, _ in steps} | ({word} if word in ranks else set())
    kept = {ranks[piece] for piece in needed}
    in_order = sorted(vocabulary, key=vocabulary.__getitem__)
    return [*(piece for piece in in_order if vocabulary[piece] in kept), END_OF_TEXT]
