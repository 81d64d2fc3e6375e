"""One question's search of the notes, by meaning and by words."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from transformer.analysis.word_match import WordMatch
from transformer.errors import InputError
from transformer.scene.models import LoadedModel
from transformer.trace import Axis, Entry, Inputs
from transformer.trace.sentence import sentence_vector_name
from transformer.views.prompting.retrieval.choices import MEANING, WORDS, RetrievalChoices
from transformer.views.prompting.retrieval.index import Index, inputs_of, token_limit

TEXT = Axis("text")  # the question is text 0, and passage n is text n
MAX_LISTED = 20
WORD_MATCH = Entry(
    "word_match()",
    "Score by shared words",
    (TEXT,),
    "word_match",
    (),
    r"\textstyle\sum_{w\ \text{in both}} \ln(1 + N / n_w)",
    "How well passage {0} matches the question, by the words that are in both.",
    range="positive",
)


def cosines_with_first(vectors: Tensor) -> Tensor:
    """How nearly each row points the same way as the first, which is the question's."""
    directions = normalize(vectors, dim=-1)
    return directions @ directions[0]


def _ranked(scores: Tensor) -> list[int]:
    """The passages' numbers, best first. Of two with the same score, the earlier comes first."""
    order = scores[1:].nan_to_num(-2).argsort(descending=True, stable=True)
    return (order[:MAX_LISTED] + 1).tolist()


def _question_inputs(encoder: LoadedModel, question: str) -> Inputs:
    inputs, limit = inputs_of(encoder, question), token_limit(encoder)
    if not question or inputs == inputs_of(encoder, ""):
        raise InputError("Type a question above, and the notes are searched for its answer.")
    if len(inputs.ids) > limit:
        raise InputError(
            f"The question has {len(inputs.ids):,} tokens, and {encoder.source.title} makes a "
            f"vector of at most {limit:,}. Shorten it."
        )
    return inputs


class Search:
    def __init__(self, encoder: LoadedModel, index: Index, choices: RetrievalChoices) -> None:
        self.encoder, self.by, self.count = encoder, choices.search_by, index.searchable
        self.question = choices.notes_question.strip()
        if not index.passages:
            raise InputError("There are no notes to search. Paste some, or add a text file.")
        self.trace = encoder.trace(_question_inputs(encoder, self.question))
        self.texts = [self.question, *index.passages[: self.count]]
        self.vector_name = sentence_vector_name(encoder.model.config)
        asked = self.trace[self.vector_name].cpu()
        self.vectors = torch.cat([asked[None], index.vectors[: self.count]])  # [text, d_model]
        self.cosines = cosines_with_first(self.vectors)
        self.match = WordMatch(WORD_MATCH, self.question, index.words, self.count)
        self.ranked = {MEANING: _ranked(self.cosines), WORDS: _ranked(self.match.values)}
        self.forced = choices.forced_passage if choices.forced_passage <= self.count else 0

    @property
    def best(self) -> int:
        return self.ranked[self.by][0]

    @property
    def used(self) -> int:
        """The passage that goes into the prompt."""
        return self.forced or self.best

    @property
    def listed(self) -> list[int]:
        """The best passages, always with the other search's best and the forced one."""
        winners = [ranked[0] for ranked in self.ranked.values()]
        return list(dict.fromkeys([*self.ranked[self.by], *winners, self.used]))

    @property
    def mapped(self) -> list[int]:
        """The texts on the map, in an order that does not change as the question does."""
        return [0, *sorted(self.listed)]
