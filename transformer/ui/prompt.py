"""From what the visitor typed to the token ids that the model reads."""

from transformer.analysis.sizing import trace_bytes
from transformer.errors import InputError
from transformer.generation.decoding import Decoder, write
from transformer.generation.sampling import Sampling
from transformer.model.transformer import Transformer
from transformer.text.labels import visible
from transformer.trace.inputs import Inputs, require_embeddings, shifted_right
from transformer.ui.choices import Choices
from transformer.ui.library import LIBRARY
from transformer.ui.limits import ALONE, limits
from transformer.ui.loaded import Loaded
from transformer.ui.settings import MOST_CHARACTERS

MOST_TOKENS = ALONE.prompt_tokens
LONGEST_TRANSLATION = 128
LONGEST_UNTRAINED = 12  # with random weights, the end token may never come


def token_limit(loaded: Loaded) -> int:
    config = loaded.model.config
    limit = min(config.context, limits().prompt_tokens)
    while limit > 1 and trace_bytes(config, limit) > limits().trace_bytes:
        limit //= 2
    return limit


def takes_tasks(loaded: Loaded) -> bool:
    """A model from the Build page may borrow a tokenizer, but has learned none of its tasks."""
    config, has_tasks = loaded.model.config, bool(loaded.model.tokenizer.input_format.tasks)
    writes = config.has_cross_attention and config.predicts
    return has_tasks and writes and not loaded.source.is_seeded


def task_prefix(loaded: Loaded, text: str, language: str) -> str:
    """T5 is told its task in words. Nobody should have to type them."""
    input_format = loaded.model.tokenizer.input_format
    return input_format.prefix_for(text, language) if takes_tasks(loaded) else ""


def fitted_ids(
    loaded: Loaded, text: str, what: str, notes: list[str], most: int = MOST_TOKENS
) -> list[int]:
    """As many of the text's tokens as fit. If some do not, `notes` says which."""
    tokenizer, config, limit = (
        loaded.model.tokenizer,
        loaded.model.config,
        min(token_limit(loaded), most),
    )
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"The {what} has over {MOST_CHARACTERS:,} characters, and at most {limit:,} tokens "
            "are read. Paste a few paragraphs, not the whole of it."
        )
    ids = tokenizer.encode(text)
    if len(ids) > limit:
        closing = [token for token in tokenizer.encode("") if token == ids[-1]][-1:]  # [SEP], </s>
        kept = limit - len(closing)
        reader = "this model reads" if limit == config.context else "the app shows"
        start = visible(tokenizer.continuation(ids[kept : kept + 8]).strip()[:60]).replace("·", " ")
        notes.append(
            f"The {what} has {len(ids):,} tokens and {reader} {limit:,}, so the last "
            f"{len(ids) - limit:,} are cut, from “{start}…” on."
        )
        ids = ids[:kept] + closing
    require_embeddings(config, tokenizer, ids)
    return ids


def source_inputs(
    loaded: Loaded, text: str, language: str, notes: list[str], most: int = MOST_TOKENS
) -> Inputs:
    """The inputs before anything is written: an encoder-decoder's decoder has its start token."""
    model = loaded.model
    ids = fitted_ids(loaded, task_prefix(loaded, text, language) + text, "text", notes, most)
    if not text or not ids:
        raise InputError("Type a sentence above, or pick an example, to see the model read it.")
    if ids == model.tokenizer.encode(""):
        raise InputError("This model's tokenizer drops spaces and line breaks. Type a word.")
    start = shifted_right(model.tokenizer, []) if model.config.has_cross_attention else ()
    return Inputs(tuple(ids), start)


def translation(loaded: Loaded, source: Inputs) -> list[int]:
    """What the model writes by itself, taking the likeliest token every time."""
    model = loaded.model
    if not model.config.predicts:  # a classifier's decoder is given the text itself
        return list(source.ids)

    def translate(network: Transformer) -> list[int]:
        decoder = Decoder(network, source)
        longest = LONGEST_UNTRAINED if loaded.source.is_seeded else LONGEST_TRANSLATION
        most = min(longest, decoder.room, token_limit(loaded))
        try:
            return write(decoder, most, Sampling(temperature=0), 0, model.tokenizer.end_ids)
        except InputError:  # its logits are NaN. The pass that shows why must still be drawn.
            return [0]

    return LIBRARY.remembered(loaded, source, translate)


def with_target(loaded: Loaded, source: Inputs, expected: list[int]) -> Inputs:
    return Inputs(source.ids, shifted_right(loaded.model.tokenizer, expected))


def read_prompt(loaded: Loaded, choices: Choices, notes: list[str]) -> tuple[Inputs, list[int]]:
    """The inputs, and for an encoder-decoder the tokens that its decoder should produce."""
    source = source_inputs(loaded, choices.text, choices.language, notes)
    if not loaded.model.config.has_cross_attention:
        return source, []
    if choices.target:
        expected = fitted_ids(loaded, choices.target, "target", notes)
    else:
        expected = translation(loaded, source)
    return with_target(loaded, source, expected), expected
