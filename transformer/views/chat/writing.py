"""Write the Chat page's reply. It is always greedy, so a link can reproduce it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace

from transformer.errors import InputError
from transformer.generation import Sampling
from transformer.model import Transformer
from transformer.scene.models import LoadedModel
from transformer.scene.opening import scene_of
from transformer.trace import Inputs
from transformer.views.chat.choices import ChatChoices
from transformer.views.chat.conversation import (
    BaseAnswer,
    Conversation,
    Reply,
    Unsent,
    base_answer,
    plain_text,
    spell_turns,
    turns_in,
)
from transformer.views.generate.writing import writer_in
from transformer.views.host import Host, PageState

TOKENS_AT_ONCE = 3
GO_ON_MS = 10


@dataclass
class ChatState(PageState):
    about: Hashable = None  # the model, tokens and settings that the reply was written for
    reply: list[int] = field(default_factory=list)
    is_complete: bool = False
    is_shown: bool = False  # whether its numbers were drawn, which comes before the base model runs
    base: BaseAnswer | None = None
    unsent: Unsent | None = None


def conversation_of(
    loaded: LoadedModel, turns: list[str], choices: ChatChoices, host: Host
) -> Conversation:
    settings = loaded.model.tokenizer.generation
    if host.choices.model == loaded.source.name:  # otherwise the penalties are another model's
        settings = host.choices.generation(settings)
    return Conversation(loaded, turns, choices.system, settings)


def _state_for(conversation: Conversation, host: Host) -> ChatState:
    """The page's state, with the reply cleared if it was written for another conversation."""
    state = host.state(ChatState)
    if state.about != (about := (conversation.loaded.key, conversation.ids, conversation.settings)):
        state.about, state.reply, state.is_complete, state.base = about, [], False, None
    return state


def _write_more(conversation: Conversation, host: Host) -> None:
    state, slot = host.state(ChatState), (host.id, "chat")
    loaded, inputs, room = conversation.loaded, Inputs(conversation.ids), conversation.room

    def write(network: Transformer) -> None:
        is_new = not state.reply
        writer = writer_in(
            slot, loaded, network, inputs, state.reply, is_new=is_new, max_tokens=room
        )
        for _ in range(TOKENS_AT_ONCE):
            writer.step(Sampling(temperature=0), 0, conversation.settings)
        state.reply, state.is_complete = [*writer.written], writer.has_ended or writer.is_full

    loaded.run(write)


def _with_message(loaded: LoadedModel, choices: ChatChoices, host: Host, text: str) -> list[str]:
    """The turns with a new message added. Raises InputError if the model cannot answer it."""
    turns = turns_in(choices)
    if turns:
        conversation = conversation_of(loaded, turns, choices, host)
        state = _state_for(conversation, host)
        # Finish the previous reply first. It may be missing, as after a restart of the server.
        while not state.is_complete:
            _write_more(conversation, host)
        turns.append(plain_text(conversation.tokenizer, state.reply).strip())
    turns.append(text)
    as_linked = turns_in(replace(choices, chat=spell_turns(turns)))
    conversation_of(loaded, as_linked, choices, host)  # raises InputError if it is too long
    return turns


def take_messages(loaded: LoadedModel, choices: ChatChoices, host: Host) -> Unsent | None:
    """Handle the Send and Take back clicks, and return the message that was refused, if any.

    A refused message is returned again on each run, until the visitor does something else.
    """
    state = host.state(ChatState)
    if state.unsent and state.unsent.event != host.last_event and not host.goes_on_by_itself:
        state.unsent = None
    for action, text in host.take("say", "take_back"):
        if action == "take_back":
            turns = turns_in(choices)[:-2]
        else:
            try:
                turns = _with_message(loaded, choices, host, str(text))
            except InputError as error:
                state.unsent = Unsent(str(text), str(error), host.last_event)
                continue
        host.choose({"chat": spell_turns(turns), "explain": ""})
    return state.unsent


def advance(
    conversation: Conversation,
    choices: ChatChoices,
    host: Host,
    load_base: Callable[[], LoadedModel] | None,
) -> Reply:
    """Write a little more, and ask to be run again if there is more to do.

    The base model runs only once, at the end, because a small computer cannot hold both models.
    """
    state, loaded = _state_for(conversation, host), conversation.loaded
    if refusal := host.why_wait(not state.is_complete):
        raise InputError(refusal)
    if not state.is_complete:
        _write_more(conversation, host)
        state.is_shown = False
        host.ask_again(GO_ON_MS)
        return Reply(conversation, state.reply)
    trace = loaded.trace(Inputs((*conversation.ids, *state.reply[:-1])))
    host.show_scene(scene := scene_of(loaded, host.choices, trace, "decoder"))
    if load_base and not state.base:
        if state.is_shown:
            state.base = base_answer(load_base(), conversation, state.reply)
        else:
            host.ask_again(GO_ON_MS)
    state.is_shown = True
    return Reply(conversation, state.reply, scene, state.base, choices.reply_token)
