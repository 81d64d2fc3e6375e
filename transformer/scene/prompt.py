"""From what the visitor typed or clicked to the token ids that the model reads."""

import re
from collections.abc import Sequence
from dataclasses import replace

from transformer.errors import InputError
from transformer.generation import Decoder, Sampling, write
from transformer.model import Transformer
from transformer.scene.choices import Choices, parse_ids
from transformer.scene.models import LoadedModel
from transformer.scene.settings import MAX_CHARACTERS
from transformer.text import Tokenizer, visible
from transformer.trace.inputs import Inputs, require_embeddings, shifted_right

MAX_TRANSLATION_TOKENS = 128
MAX_UNTRAINED_TOKENS = 12  # with random weights, the end token may never come


def tasks_of(loaded: LoadedModel) -> list[str]:
    """The task prefixes that the model was trained on.

    A model from the Build page may borrow a tokenizer, but has learned none of its tasks.
    """
    config = loaded.model.config
    has_learned = config.has_cross_attention and config.predicts and not loaded.source.is_seeded
    return list(loaded.model.tokenizer.input_format.tasks) if has_learned else []


def with_task(loaded: LoadedModel, text: str, task: str) -> str:
    """Put the task's prefix before the text, for a model that is told its task in words."""
    prefix = loaded.model.tokenizer.input_format.prefix_for(text, task)
    return prefix + text if task in tasks_of(loaded) else text


def is_in_chat_template(loaded: LoadedModel, text: str) -> bool:
    """Whether the text begins as this model's conversations do."""
    template = loaded.model.tokenizer.input_format.chat
    try:
        example = template.render([{"role": "user", "content": text}]) if template else ""
    except InputError:  # the Chat page says why
        return False
    return bool(example) and text.startswith(example[:5])


def _is_shown_by(ids: Sequence[int], typed: Sequence[int], tokenizer: Tokenizer) -> bool:
    """Whether `ids` spell the same text as `typed`. Ids left from another model do not."""
    one, other = (re.sub(r"[\s\0]", "", tokenizer.as_typed(each)) for each in (ids, typed))
    return one == other


def tokens_of(loaded: LoadedModel, text: str, chosen: str, what: str) -> list[int]:
    """The ids listed in `chosen` if they match the text, and otherwise the text's own tokens.

    `what` names the text in error messages.
    """
    tokenizer, config = loaded.model.tokenizer, loaded.model.config
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"The {what} has over {MAX_CHARACTERS:,} characters, and at most "
            f"{loaded.token_limit:,} tokens are read. Paste a few paragraphs, not the whole of it."
        )
    typed, ids = tokenizer.encode(text), parse_ids(chosen, min(config.vocab_size, tokenizer.size))
    return ids if ids and _is_shown_by(ids, typed, tokenizer) else typed


def fitted(
    loaded: LoadedModel, ids: list[int], what: str, notes: list[str], max_tokens: int | None = None
) -> list[int]:
    """Cut the ids to the number that the model can read, and add a note if any were cut."""
    tokenizer, config = loaded.model.tokenizer, loaded.model.config
    limit = min(loaded.token_limit, max_tokens or loaded.token_limit)
    if len(ids) > limit:
        # Keep the token that closes every text, such as [SEP] or </s>.
        closing = [token for token in tokenizer.encode("") if token == ids[-1]][-1:]
        kept = limit - len(closing)
        reader = "this model reads" if limit == config.context else "the app shows"
        start = visible(tokenizer.continuation(ids[kept : kept + 8]).strip()[:60]).replace("·", " ")
        extra = len(ids) - limit
        notes.append(
            f"The {what} has {len(ids):,} tokens and {reader} {limit:,}, so the last "
            f"{'one is' if extra == 1 else f'{extra:,} are'} cut, from “{start}…” on."
        )
        ids = ids[:kept] + closing
    require_embeddings(config, tokenizer, ids)
    return ids


def source_inputs(
    loaded: LoadedModel,
    text: str,
    task: str,
    notes: list[str],
    max_tokens: int | None = None,
    chosen: str = "",
) -> Inputs:
    """The inputs before anything is written: an encoder-decoder's decoder has its start token."""
    model, whole = loaded.model, tokens_of(loaded, with_task(loaded, text, task), chosen, "text")
    ids = fitted(loaded, whole, "text", notes, max_tokens)
    if not text or not ids:
        raise InputError("Type a sentence above, or pick an example, to see the model read it.")
    if ids == model.tokenizer.encode(""):
        raise InputError("This model ignores spaces and line breaks. Type a word.")
    start = shifted_right(model.tokenizer, []) if model.config.has_cross_attention else ()
    return Inputs(tuple(ids), start)


def translation(loaded: LoadedModel, source: Inputs, choices: Choices) -> list[int]:
    """What the model writes by itself, taking the likeliest token every time."""
    if not loaded.model.config.predicts:  # a classifier's decoder is given the text itself
        return list(source.ids)
    tokenizer = loaded.model.tokenizer
    # The decoder needs tokens to read, so translate even if the checkpoint has an unsupported
    # generation setting. `read_prompt` warns of that.
    settings = replace(choices.generation(tokenizer.generation), refusal="")

    def translate(network: Transformer) -> list[int]:
        decoder = Decoder(network, source)
        longest = MAX_UNTRAINED_TOKENS if loaded.source.is_seeded else MAX_TRANSLATION_TOKENS
        max_tokens = min(longest, decoder.room, loaded.token_limit)
        try:
            return write(
                decoder, max_tokens, Sampling(temperature=0), 0, tokenizer.end_ids, settings
            )
        except InputError:  # its logits are NaN. The pass that shows why must still be drawn.
            return [0]

    return loaded.compute((source, settings), translate)


def with_target(loaded: LoadedModel, source: Inputs, expected: list[int]) -> Inputs:
    return Inputs(source.ids, shifted_right(loaded.model.tokenizer, expected))


def read_prompt(
    loaded: LoadedModel, choices: Choices, notes: list[str]
) -> tuple[Inputs, list[int]]:
    """The inputs, and for an encoder-decoder the tokens that its decoder should produce."""
    source = source_inputs(loaded, choices.text, choices.language, notes, chosen=choices.ids)
    if not loaded.model.config.has_cross_attention:
        return source, []
    if choices.target or choices.target_ids:
        target = tokens_of(loaded, choices.target, choices.target_ids, "target")
        expected = fitted(loaded, target, "target", notes)
    else:
        expected = translation(loaded, source, choices)
        is_unfinished = expected[-1] not in loaded.model.tokenizer.end_ids
        if (
            is_unfinished
            and len(expected) == MAX_TRANSLATION_TOKENS
            and loaded.model.config.predicts
        ):
            notes.append(
                f"The translation is unfinished, as the app stops it after {len(expected)} tokens."
            )
        if loaded.model.config.predicts and loaded.model.tokenizer.generation.refusal:
            notes.append(
                "This model asks for a way of writing that is not supported here, so the "
                "translation was made without it. The Generate page names the setting."
            )
    return with_target(loaded, source, expected), expected
