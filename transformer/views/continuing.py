"""Add a predicted token to the text."""

from transformer.text.labels import quoted
from transformer.ui import prompt, tables
from transformer.ui.bridge import Description
from transformer.ui.controls import choose
from transformer.ui.screen import Screen


def obstacle(screen: Screen, position: int, token: int) -> str:
    """Why this token cannot go into the text, or nothing if it can."""
    tokenizer = screen.tokenizer
    if not screen.config.decoder_layers and screen.trace.ids[position] != tokenizer.mask_id:
        return "An encoder fills in gaps, and there is no [MASK] in this place."
    if token >= tokenizer.size:
        return "This output row has no token."
    if screen.config.has_cross_attention and token in tokenizer.end_ids:
        return "This token ends the sentence."
    if screen.config.decoder_layers and position + 1 >= prompt.token_limit(screen.loaded):
        return "The context is full."
    try:
        text = tokenizer.piece(token).decode()
    except UnicodeDecodeError:
        return "This is only part of a character, so it cannot be typed."
    return "A text box cannot hold this character." if set(text) & {"\r", "\0"} else ""


def with_token(screen: Screen, position: int, token: int) -> Description:
    """The event that puts `token` after `position` or, in an encoder, in its place."""
    tokenizer, trace, config = screen.tokenizer, screen.trace, screen.config
    if config.has_cross_attention:
        return choose(
            target=tokenizer.as_typed([*trace.target_ids[1 : position + 1], token]), appended=True
        )
    if not config.decoder_layers:
        # In the text itself: the tokens have lost its capitals and spacing.
        mask, before = (
            tokenizer.label(trace.ids[position]),
            trace.ids[: position + 1].count(trace.ids[position]),
        )
        parts, word = screen.choices.text.split(mask), tokenizer.continuation([token]).strip()
        return choose(text=mask.join(parts[:before]) + word + mask.join(parts[before:]))
    return choose(text=tokenizer.as_typed([*trace.ids[: position + 1], token]))


def button(screen: Screen, position: int, token: int) -> Description:
    name = quoted(screen.tokenizer.label(token))
    if not screen.config.decoder_layers:
        label, hint = "Fill in", f"Put {name} in this place"
    elif position == len(screen.trace.ids_of("decoder")) - 1:
        label, hint = "Append", f"Append {name}"
    else:
        label, hint = "Branch", f"Drop the rest of the text and go on with {name}"
    if why_not := obstacle(screen, position, token):
        return tables.action(label, None, why_not)
    return tables.action(label, with_token(screen, position, token), hint)
