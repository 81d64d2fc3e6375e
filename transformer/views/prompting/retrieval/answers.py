"""The chat model's answers, with the passage and without. Nothing in them is drawn at random."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from transformer.analysis.word_match import WORD, words_in
from transformer.errors import InputError
from transformer.generation import Decoder, Sampling, write
from transformer.lru import LRUCache
from transformer.model import Transformer
from transformer.scene.models import LoadedModel
from transformer.trace import Inputs
from transformer.trace.inputs import require_embeddings
from transformer.views.generate.writing import writer_in
from transformer.views.host import Host, PageState
from transformer.views.prompting.retrieval.search import Search

WITH_NOTES, ALONE = "with_notes", "alone"
MAX_ANSWER_TOKENS = 32
GREEDY = Sampling(temperature=0)


class Prompt:
    """One message in the chat template, up to where the answer begins."""

    def __init__(self, assistant: LoadedModel, message: str) -> None:
        self.assistant, self.tokenizer, self.message = assistant, assistant.model.tokenizer, message
        self.ids = tuple(self.tokenizer.encode_chat([{"role": "user", "content": message}]))
        self.room = min(assistant.token_limit - len(self.ids), MAX_ANSWER_TOKENS)
        if self.room < 1:
            raise InputError(
                f"The prompt has {len(self.ids):,} tokens, and with its answer at most "
                f"{assistant.token_limit:,} fit. Shorten the question, or use a shorter passage."
            )
        require_embeddings(assistant.model.config, self.tokenizer, list(self.ids))
        self.own = self.positions_of(message)  # the other tokens are the template's
        self.key = (assistant.key, self.ids, self.room)

    def positions_of(self, start: str) -> range:
        """The tokens that hold this start of the message, which may be the whole of it."""
        pieces = [self.tokenizer.token_bytes(token) for token in self.ids]
        ends = list(accumulate(map(len, pieces)))
        if (first := b"".join(pieces).rfind(self.message.encode())) < 0:
            raise InputError(
                "This model’s template or tokenizer rewrites the message, so the passage cannot "
                "be found among its tokens."
            )
        return range(bisect_right(ends, first), bisect_left(ends, first + len(start.encode())) + 1)


def prompts_for(assistant: LoadedModel, search: Search) -> dict[str, Prompt]:
    messages = {WITH_NOTES: search.prompt_text(), ALONE: search.question}
    return {which: Prompt(assistant, message) for which, message in messages.items()}


class Answer(NamedTuple):
    prompt: Prompt
    ids: tuple[int, ...]

    @property
    def has_ended(self) -> bool:
        return bool(self.ids) and self.ids[-1] in self.prompt.tokenizer.end_ids

    @property
    def is_complete(self) -> bool:
        return self.has_ended or len(self.ids) >= self.prompt.room

    @property
    def text(self) -> str:
        return self.prompt.tokenizer.decode(self.ids).strip()

    def place_of(self, word: str) -> int:
        """The token with which this word of the answer begins."""
        decode, text = self.prompt.tokenizer.decode, self.prompt.tokenizer.decode(self.ids)
        start = next(found.start() for found in WORD.finditer(text) if found[0] == word)
        return next(at for at in range(len(self.ids)) if len(decode(self.ids[: at + 1])) > start)

    @property
    def inputs(self) -> Inputs:
        """All that the model read while it wrote. It never reads the last token."""
        return Inputs((*self.prompt.ids, *self.ids[:-1]))

    def position_of(self, place: int) -> int:
        """The position whose logits chose the token at this place of the answer."""
        return len(self.prompt.ids) - 1 + place


def words_from_passage(passage: str, answers: Mapping[str, Answer]) -> list[str]:
    """The words that only the answer with the passage repeats from it, with the longest first."""
    elsewhere = words_in(f"{answers[ALONE].prompt.message} {answers[ALONE].text}")
    only_there = {*words_in(passage)}.difference(elsewhere)
    written = dict.fromkeys(WORD.findall(answers[WITH_NOTES].text))
    return sorted((word for word in written if word.lower() in only_there), key=len, reverse=True)


# A class asks the same few questions, so each answer is written only once.
_finished = LRUCache[tuple[int, ...]](1e7, 2000, lambda ids: 4000)


def whole_answer(prompt: Prompt) -> Answer:
    """For a saved file or a lesson, which cannot wait for one token after another."""
    tokenizer = prompt.tokenizer

    def work(network: Transformer) -> tuple[int, ...]:
        decoder = Decoder(network, Inputs(prompt.ids))
        return tuple(
            write(decoder, prompt.room, GREEDY, 0, tokenizer.end_ids, tokenizer.generation)
        )

    ids = _finished.get(prompt.key) or _finished.put(prompt.key, prompt.assistant.run(work))
    return Answer(prompt, ids)


@dataclass
class Drafts(PageState):
    """For each of the two answers: the prompt that it is for, and its tokens so far."""

    written: dict[str, tuple[Hashable, tuple[int, ...]]] = field(default_factory=dict)


def answer_so_far(which: str, prompt: Prompt, host: Host) -> Answer:
    if host.is_recording:
        return whole_answer(prompt)
    key, ids = host.state(Drafts).written.get(which, (None, ()))
    return Answer(prompt, _finished.get(prompt.key) or (ids if key == prompt.key else ()))


def with_next_token(which: str, answer: Answer, host: Host) -> Answer:
    prompt, written = answer.prompt, list(answer.ids)

    def work(network: Transformer) -> tuple[int, ...]:
        writer = writer_in(
            (host.id, which),
            prompt.assistant,
            network,
            Inputs(prompt.ids),
            written,
            is_new=not written,
            max_tokens=prompt.room,
        )
        writer.step(GREEDY, 0, prompt.tokenizer.generation)
        return tuple(writer.written)

    longer = Answer(prompt, prompt.assistant.run(work))
    host.state(Drafts).written[which] = prompt.key, longer.ids
    if longer.is_complete:
        _finished.put(prompt.key, longer.ids)
    return longer
