"""How much each token of the answer read the passage."""

from collections.abc import Mapping

import torch

from transformer.analysis import Cell, Numbers, call
from transformer.analysis.address import EVERY_LAYER
from transformer.trace import Trace
from transformer.views.prompting.retrieval.answers import WITH_NOTES, Answer, words_from_passage
from transformer.views.prompting.retrieval.choices import COPYING, RetrievalChoices

PATTERNS = f"decoder.{EVERY_LAYER}.attn.pattern"
CLEAR_SHARE = 0.1  # of a head's attention. Less than this on a token is not called copying it


def copying_head(trace: Trace, answer: Answer, passage: range) -> tuple[int, int] | None:
    """The layer and head that attend most to the very tokens of the passage which come next.

    There is none if the answer repeats none of its tokens, or if that head hardly looks at any.
    """
    passage_ids = torch.tensor(answer.prompt.ids[passage.start : passage.stop])
    is_copied = torch.tensor(answer.ids)[:, None] == passage_ids  # [answer token, passage token]
    if not is_copied.any():
        return None
    queries = range(answer.position_of(0), answer.position_of(len(answer.ids)))
    rows = (trace.attention_rows(entry.name, queries) for entry in trace.select(step="pattern"))
    to_passage = torch.stack([each[..., passage.start : passage.stop].cpu() for each in rows])
    to_next = (to_passage * is_copied).sum(dim=-1).nan_to_num()  # [layer, head, answer token]
    layer, head = divmod(int(to_next.sum(dim=-1).argmax()), trace.config.n_heads)
    return (layer, head) if to_next[layer, head].max() >= CLEAR_SHARE else None


class Attention:
    """That of the head which copies most from the passage, or else the mean over all heads."""

    def __init__(
        self,
        numbers: Numbers,
        answers: Mapping[str, Answer],
        passage: str,
        choices: RetrievalChoices,
    ) -> None:
        self.answer = answer = answers[WITH_NOTES]
        keys, self.head = answer.prompt.positions_of(passage), None
        self.wants_one_head = choices.answer_heads == COPYING
        if self.wants_one_head:
            self.head = copying_head(numbers.other(WITH_NOTES).trace, answer, keys)
        weights = call("pooled", "mean", *(self.head or ("all", "all")), PATTERNS)
        share = call(WITH_NOTES, call("read_from", keys.start, keys.stop, weights))
        self.cells = [Cell(share, (answer.position_of(at),)) for at in range(len(answer.ids))]
        self.shares = [numbers.value(cell) for cell in self.cells]
        self.strongest = max(range(len(answer.ids)), key=self.shares.__getitem__)
        # It opens on a word that came from the passage, if the passage was read for that word.
        starts = map(answer.place_of, words_from_passage(passage, answers))
        enough = min(CLEAR_SHARE, self.shares[self.strongest] / 2)
        self.chosen = next((at for at in starts if self.shares[at] >= enough), self.strongest)
        if choices.answer_token >= 0:
            self.chosen = min(choices.answer_token, len(answer.ids) - 1)
        self.name, self.position = call(WITH_NOTES, weights), answer.position_of(self.chosen)
        self.row: list[float] = numbers[self.name].read(self.position).tolist()
        # The prompt and the answer share one scale, which ends here. The first token is left out,
        # because heads with nothing to look for rest on it, and it would drown the others.
        self.darkest = max([*self.shares, *self.row[1 : len(answer.prompt.ids)]])

    def shade(self, share: float) -> float | None:
        return share / self.darkest if self.darkest else None

    @property
    def whose(self) -> str:
        return "the copying head" if self.head else "the average head"

    def label(self, place: int) -> str:
        return self.answer.prompt.tokenizer.labels(self.answer.ids)[place]

    def cell_of(self, key: int) -> Cell:
        return Cell(self.name, (self.position, key))
