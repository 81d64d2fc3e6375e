"""A visitor's place on the Chat page. Replies are greedy, so a link can write them again."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from transformer.errors import InputError
from transformer.generation.decoding import Decoder
from transformer.generation.sampling import Sampling
from transformer.generation.writer import Writer
from transformer.model.transformer import Transformer
from transformer.trace.inputs import Inputs
from transformer.ui.state.generation import WRITERS
from transformer.ui.state.session import SCENE, PageState, Session
from transformer.ui.work import streaming
from transformer.ui.work.accelerator import ACCELERATOR
from transformer.views import chat
from transformer.views.chat import Conversation, Reply
from transformer.views.models import LoadedModel
from transformer.views.opening import scene_of

TOKENS_AT_ONCE = 3


@dataclass
class Writing:
    about: Hashable = None  # the model and what it reads
    ids: list[int] = field(default_factory=list)
    is_complete: bool = False

    def go_on(self, slot: Hashable, loaded: LoadedModel, opening: Inputs, most: int) -> None:
        def write(network: Transformer) -> None:
            writer = WRITERS.get(slot) if self.ids else None
            if writer is None or writer.decoder.network.device != network.device:
                writer = Writer(Decoder(network, opening), loaded.model.tokenizer.end_ids, most)
                writer.restore(self.ids)
            for _ in range(TOKENS_AT_ONCE):
                writer.step(Sampling(temperature=0), 0)
            WRITERS.put(slot, writer)
            self.ids, self.is_complete = [*writer.written], writer.has_ended or writer.is_full

        ACCELERATOR.run(loaded.model.network, write)


@dataclass
class Place(PageState):
    own: Writing = field(default_factory=Writing)
    base: Writing = field(default_factory=Writing)


def take_messages(session: Session, loaded: LoadedModel) -> None:
    place = session.state(Place)
    for action, text in session.take("say", "take_back"):
        turns = chat.turns_in(session.choices)
        if action == "take_back":
            turns = turns[:-2]
        else:  # a reply that was still being written stays as far as it came
            turns += [loaded.model.tokenizer.decode(place.own.ids).strip()] * bool(turns)
            turns.append(str(text))
        session.choose(
            {"chat": chat.spell_turns(turns), "model": loaded.source.name, "explain": ""}
        )
        place.own = Writing()


def advance(
    session: Session, conversation: Conversation, base: LoadedModel | None
) -> tuple[Reply, bool]:
    """Write a little more. With the reply comes whether there is more to write."""
    place, loaded, opening = session.state(Place), conversation.loaded, Inputs(conversation.ids)
    if place.own.about != (about := (loaded.key, opening)):
        place.own, place.base = Writing(about), Writing()
    is_done = place.own.is_complete and (base is None or place.base.is_complete)
    if refusal := streaming.why_wait(session.id, session.visitor, not is_done):
        raise InputError(refusal)
    if not place.own.is_complete:
        place.own.go_on((session.id, "chat"), loaded, opening, conversation.room)
    if base and not place.base.is_complete:
        question = Inputs(tuple(base.model.tokenizer.encode(conversation.turns[-1] or " ")))
        place.base.go_on((session.id, "base"), base, question, chat.LONGEST_BASE_REPLY)
    reply, scene = place.own.ids, None
    if place.own.is_complete:
        trace = loaded.trace(Inputs((*conversation.ids, *reply[:-1])))
        SCENE.set(scene := scene_of(loaded, replace(session.choices), trace, "decoder", []))
        if session.choices.chat:  # the opening question does not push out the visitor's sentence
            session.choose(conversation.as_prompt(reply))
    return Reply(conversation, reply, scene, base, place.base.ids), not is_done
