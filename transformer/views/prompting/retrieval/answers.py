"""The model's answers, with the passage and without. Nothing in them is drawn at random."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from transformer.analysis.continuations import open_ended
from transformer.analysis.word_match import WORD, words_in
from transformer.errors import InputError
from transformer.generation import Decoder, Sampling, write
from transformer.lru import LRUCache
from transformer.model import Transformer
from transformer.scene.models import LoadedModel
from transformer.trace import Inputs
from transformer.trace.inputs import require_embeddings
from transformer.views.generate.writing import WRITERS, writer_in
from transformer.views.host import Host
from transformer.views.prompting.facts.writing import FRAME
from transformer.views.prompting.retrieval.search import Search

WITH_NOTES, ALONE = "with_notes", "alone"
MAX_ANSWER_TOKENS = 32
GREEDY = Sampling(temperature=0)


class Prompt:
    """A message, up to where the answer begins. A chat model gets it in its template."""

    def __init__(self, assistant: LoadedModel, question: str, passage: str = "") -> None:
        self.assistant, self.tokenizer = assistant, assistant.model.tokenizer
        self.is_chat = assistant.source.kind == "chat" and bool(self.tokenizer.input_format.chat)
        asked = question if self.is_chat else FRAME.format(question)
        # This is all that retrieval does to the model: it reads one more piece of text.
        self.message = message = f"{passage}\n\n{asked}" if passage else asked
        if self.is_chat:
            self.ids = tuple(self.tokenizer.encode_chat([{"role": "user", "content": message}]))
        else:
            self.ids = open_ended(self.tokenizer, message)
        self.room = min(assistant.token_limit - len(self.ids), MAX_ANSWER_TOKENS)
        if self.room < 1:
            raise InputError(
                f"The prompt has {len(self.ids):,} tokens, and with its answer at most "
                f"{assistant.token_limit:,} fit. Shorten the question, or use a shorter passage."
            )
        require_embeddings(assistant.model.config, self.tokenizer, list(self.ids))
        self.own = self.positions_of(message)  # the other tokens are the template's
        self.key = (assistant.key, self.ids, self.room)

    def is_ended_by(self, answer: Sequence[int]) -> bool:
        """A model that is not a chat model would go on past its answer's line, with anything."""
        if answer and answer[-1] in self.tokenizer.end_ids:
            return True
        return not self.is_chat and "\n" in self.tokenizer.decode(answer).lstrip()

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
    passages = {WITH_NOTES: search.texts[search.used], ALONE: ""}
    return {which: Prompt(assistant, search.question, each) for which, each in passages.items()}


class Answer(NamedTuple):
    prompt: Prompt
    ids: tuple[int, ...]

    @property
    def has_ended(self) -> bool:
        return self.prompt.is_ended_by(self.ids)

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


# A class asks the same few questions, so all who ask one share its answer, as far as it is written.
_written = LRUCache[tuple[int, ...]](1e7, 2000, lambda ids: 4000)
_in_hand = set[Hashable]()  # somebody's step on these has paused, to give others a turn


def whole_answer(prompt: Prompt) -> Answer:
    """For a saved file or a lesson, which cannot wait for one token after another."""
    tokenizer = prompt.tokenizer

    def work(network: Transformer) -> tuple[int, ...]:
        decoder = Decoder(network, Inputs(prompt.ids))
        ids = write(decoder, prompt.room, GREEDY, 0, tokenizer.end_ids, tokenizer.generation)
        ends = (count for count in range(len(ids)) if prompt.is_ended_by(ids[:count]))
        return tuple(ids[: next(ends, len(ids))])

    known = Answer(prompt, _written.get(prompt.key) or ())
    if known.is_complete:
        return known
    return Answer(prompt, _written.put(prompt.key, prompt.assistant.run(work)))


def answer_so_far(prompt: Prompt, host: Host) -> Answer:
    if host.is_recording:
        return whole_answer(prompt)
    return Answer(prompt, _written.get(prompt.key) or ())


def with_next_token(prompt: Prompt) -> Answer:
    """Add a token, unless the answer is complete or another visitor is adding one."""
    answer = Answer(prompt, _written.get(prompt.key) or ())
    if answer.is_complete or prompt.key in _in_hand:
        return answer

    def work(network: Transformer) -> tuple[int, ...]:
        writer = writer_in(
            prompt.key,
            prompt.assistant,
            network,
            Inputs(prompt.ids),
            list(answer.ids),
            is_new=not answer.ids,
            max_tokens=prompt.room,
        )
        writer.step(GREEDY, 0, prompt.tokenizer.generation)
        return tuple(writer.written)

    _in_hand.add(prompt.key)
    try:
        longer = Answer(prompt, _written.put(prompt.key, prompt.assistant.run(work)))
    finally:
        _in_hand.remove(prompt.key)
    if longer.is_complete:
        WRITERS.pop(prompt.key)
    return longer
