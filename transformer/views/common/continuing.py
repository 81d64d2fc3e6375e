"""Add a clicked token to the prompt.

It is added as an id, because its text might be split into other tokens.
"""

from collections.abc import Sequence

from transformer.scene.choices import spell_ids
from transformer.scene.scene import Scene
from transformer.text import Tokenizer
from transformer.views.components import Description, choose, tables


def obstacle(scene: Scene, position: int, token: int) -> str:
    """The reason why this token cannot join the prompt, or "" if it can."""
    if not scene.trace.is_text:
        return "This input is not a text, so no token can join it."
    tokenizer = scene.tokenizer
    if scene.config.labels:
        return "A label is not a token, so it cannot join the text."
    if not scene.config.decoder_layers and scene.trace.ids[position] != tokenizer.mask_id:
        return "This model only fills in gaps, and there is no mask token here to mark one."
    if token >= tokenizer.size:
        return "The model has a score for this id, but no token goes with it."
    if scene.config.has_cross_attention and token in tokenizer.end_ids:
        return "This token ends the sentence."
    if scene.config.decoder_layers and position + 1 >= scene.loaded.token_limit:
        return "The context is full: the model cannot read a longer text."
    return ""


def _prompt(scene: Scene, text: str, ids: Sequence[int], **more: int) -> Description:
    text = text.replace("\r", "").replace("\0", "")  # a text box cannot hold these
    is_enough = scene.tokenizer.encode(text) == list(ids)  # then the link can do without the ids
    return choose(text=text, ids="" if is_enough else spell_ids(ids), **more)


def decoder_reading(scene: Scene, ids: Sequence[int]) -> Description:
    """The event after which the decoder has read these tokens, and the last is marked."""
    tokenizer = scene.tokenizer
    if not scene.config.has_cross_attention:
        return _prompt(scene, tokenizer.as_typed(ids), ids, decoder_token=len(ids) - 1)
    # The decoder never reads a target's last token, so add an end token to fill that place.
    written = [token for token in ids[1:] if token not in tokenizer.end_ids]
    target = [*written, *(tokenizer.end_ids[:1] or ids[:1])]
    text = tokenizer.as_typed(target).strip()
    return choose(target=text, target_ids=spell_ids(target), decoder_token=len(written))


def _joined(tokenizer: Tokenizer, left: str, right: str, token: int) -> str:
    """Two texts as one, where `right` begins with `token`. Two words get a space between them."""
    is_word = tokenizer.piece(token).startswith(b" ")
    is_apart = left[-1:].isspace() or right[:1].isspace()
    # BERT splits at punctuation whether or not there is a space, so that needs none.
    needs_space = tokenizer.encode(left + right) != tokenizer.encode(f"{left} {right}")
    return f"{left} {right}" if is_word and needs_space and not is_apart else left + right


def with_token(scene: Scene, position: int, token: int) -> Description:
    """The event that puts `token` after `position` or, in an encoder, in its place."""
    tokenizer, ids = scene.tokenizer, scene.trace.ids_of(scene.config.last_stack)
    if scene.config.decoder_layers:
        return decoder_reading(scene, [*ids[: position + 1], token])
    # Edit the typed text, because decoding the tokens would lose its capitals and spacing.
    mask, before = tokenizer.label(ids[position]), ids[: position + 1].count(ids[position])
    parts, piece = scene.choices.text.split(mask), tokenizer.piece(token).decode(errors="ignore")
    start, end = mask.join(parts[:before]), mask.join(parts[before:])
    is_word = piece.startswith(" ") or token in tokenizer.special_ids
    text = _joined(tokenizer, start if is_word else start.rstrip(), piece.strip(), token)
    if end:
        text = _joined(tokenizer, text, end, ids[min(position + 1, len(ids) - 1)])
    filled = [*ids[:position], token, *ids[position + 1 :]]
    next_place = filled.index(ids[position]) if ids[position] in filled else position
    return _prompt(scene, text, filled, encoder_token=next_place)


def wording(scene: Scene, token: int, is_at_end: bool) -> tuple[str, str]:
    """The label and the hint of a button that goes on with this token."""
    name = scene.trace.output_name(token)
    if not scene.config.decoder_layers:
        return "Fill in", f"Put {name} in this place"
    if is_at_end:
        return "Append", f"Append {name}"
    return "Branch", f"Drop the rest of the text and go on with {name}"


def is_branch(scene: Scene, position: int) -> bool:
    return bool(scene.config.decoder_layers) and position < len(scene.trace.ids_of("decoder")) - 1


def button(scene: Scene, position: int, token: int) -> Description:
    label, hint = wording(scene, token, is_at_end=not is_branch(scene, position))
    if why_not := obstacle(scene, position, token):
        return tables.action(label, None, why_not)
    return tables.action(label, with_token(scene, position, token), hint)
