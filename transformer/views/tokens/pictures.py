"""Text as tokens, and how a word was built."""

from typing import NamedTuple

from transformer.checkpoints.registry import SHORT_NAMES
from transformer.errors import InputError
from transformer.scene.choices import PageChoices
from transformer.scene.prompt import with_task
from transformer.scene.scene import Scene
from transformer.scene.selection import Suggestion
from transformer.text import counted, noun_for, quoted
from transformer.text.tokenizer import Tokenizer, Word
from transformer.views.common.refusals import model_offer
from transformer.views.common.selected import selecting
from transformer.views.components import Provenance, Views, controls, stamped, tables

MAX_WORD_BYTES = 120
COMPARED = ("gpt2", "smollm2", "bert", "t5", "random")
MAX_COMPARED = 400


def _is_target(scene: Scene) -> bool:
    return scene.config.has_cross_attention and scene.stack == "decoder"


def _text_read(scene: Scene) -> str:
    if _is_target(scene):
        # The decoder reads a start token, and then all of the target but its last token.
        return scene.tokenizer.as_typed(scene.trace.target_ids[1:]).strip()
    return with_task(scene.loaded, scene.choices.text, scene.choices.language)


def words_of(scene: Scene) -> list[Word]:
    """The prompt's words. From where clicked tokens differ from typed ones, each is a word."""
    ids = scene.trace.ids_of(scene.stack)
    words = [Word(ids[:1], 0)] if _is_target(scene) else []  # the decoder's start token
    done = len(words)
    for word in scene.tokenizer.words(_text_read(scene)):
        if list(word.ids) != ids[done : done + len(word.ids)]:
            break
        words.append(Word(word.ids, done))
        done += len(word.ids)
    return words + [Word([ids[at]], at) for at in range(done, len(ids))]


def suggest(scene: Scene, choices: PageChoices) -> Suggestion:
    """The word with the most pieces or, among equals, the most bytes."""
    if scene.choices.view == "compare":
        return Suggestion()

    def effort(word: Word) -> tuple[int, int]:
        return len(word.ids), len(scene.tokenizer.continuation(scene.tokenizer.ordinary(word.ids)))

    words = words_of(scene)
    if scene.stack == "encoder" and scene.config.has_cross_attention:
        # A task's instruction is not what the visitor came to see
        encode = scene.tokenizer.encode
        start = len(encode(_text_read(scene))) - len(encode(scene.choices.text))
        words = [word for word in words if word.first_position >= start] or words
    return Suggestion({scene.stack: max(words, key=effort).first_position})


def word_at(words: list[Word], position: int) -> Word:
    return [word for word in words if word.first_position <= position][-1]


def pieces(scene: Scene, word: Word) -> Views:
    ids = scene.trace.ids_of(scene.stack)
    in_word = range(word.first_position, word.first_position + len(word.ids))

    def bytes_of(token: int) -> str:
        piece = scene.tokenizer.token_bytes(token)
        if not scene.tokenizer.label(token).startswith(" "):  # not every token holds its space
            piece = piece.removeprefix(b" ")
        return "special" if token in scene.tokenizer.special_ids else piece.hex(" ").upper()

    chips = [
        tables.chip(
            label,
            f"id {token}",
            bytes_of(token),
            event=selecting(scene, at),
            chosen=at in in_word,
            fields={"id": token, "UTF-8 bytes": bytes_of(token)},
        )
        for at, (label, token) in enumerate(zip(scene.labels, ids, strict=True))
    ]
    yield tables.chips(
        "tokens",
        "The tokens, each with its id and its bytes",
        chips,
        height=410,
        look="large",
    )
    text, rows = _text_read(scene), scene.config.vocab_size
    spare = f" (the model has room for {rows:,})" if rows > scene.tokenizer.size else ""
    is_full = len(chips) == scene.loaded.token_limit
    whole = len(scene.tokenizer.encode(text)) if is_full else len(chips)
    with_prefix = (
        ", with the task’s instruction"
        if text != scene.choices.text and not _is_target(scene)
        else ""
    )
    cut = f", of the text’s {whole:,}" if whole > len(chips) else ""
    yield tables.facts(
        (f"{len(text):,}", noun_for(len(text), "character") + with_prefix),
        (f"{len(text.encode()):,}", noun_for(len(text.encode()), "byte")),
        (f"{len(chips):,}", noun_for(len(chips), "token") + cut),
        (f"{scene.tokenizer.size:,}", f"tokens in the vocabulary{spare}"),
    )


def building(scene: Scene, word: Word) -> Views:
    text = b"".join(map(scene.tokenizer.token_bytes, word.ids))
    if len(text) > MAX_WORD_BYTES:
        yield tables.note(
            f"This word has {len(text):,} bytes. Choose one of up to {MAX_WORD_BYTES} to see "
            "it built."
        )
        return
    steps = scene.tokenizer.build_steps(word)
    rows = [
        [tables.chip(piece, chosen=at in step.changed) for at, piece in enumerate(step.pieces)]
        for step in steps
    ]
    name = quoted(text.decode(errors="backslashreplace"))
    title = f"How {name} was built (method: {scene.tokenizer.method})"
    names, saved_as = [step.note for step in steps], ("step", "position", "piece")
    yield tables.chips(
        "merges", title, *rows, height=490, names=names, look="ladder", saved_as=saved_as
    )


class Split(NamedTuple):
    title: str  # of the model
    tokenizer: Tokenizer
    ids: list[int]


class Comparison(NamedTuple):
    splits: list[Split]
    notes: list[str]  # about the tokenizers that cannot be read
    missing: list[str]  # the names of the models that are not on this computer


def compare(scene: Scene) -> Comparison:
    tokenizers: dict[str, Tokenizer] = {scene.loaded.source.title: scene.tokenizer}
    models, notes, missing = scene.loaded.models, [], []
    for source in (SHORT_NAMES[name] for name in COMPARED if name != scene.loaded.source.name):
        if source.name not in models.on_disk():
            missing.append(source.name)
            continue
        try:
            tokenizers[source.title] = models.tokenizer_of(source)
        except InputError as error:
            notes.append(f"{source.title} is left out: {error}")
    text = _text_read(scene) if _is_target(scene) else scene.choices.text
    splits = [Split(title, each, each.encode(text)) for title, each in tokenizers.items()]
    return Comparison(splits, notes, missing)


def comparison(scene: Scene, found: Comparison) -> Views:
    yield from map(tables.note, found.notes)
    names, rows = [], []
    for title, tokenizer, ids in found.splits:
        cut = f" (first {MAX_COMPARED} shown)" if len(ids) > MAX_COMPARED else ""
        about = f"{tokenizer.method}\nvocabulary of {tokenizer.size:,}"
        names.append(f"{title}: {counted(len(ids), 'token')}{cut}\n{about}")
        labels = tokenizer.labels(ids[: MAX_COMPARED + 3])[:MAX_COMPARED]
        counts = {"tokens in the text": len(ids), "vocabulary": tokenizer.size}
        rows.append(
            [
                tables.chip(label, str(token), fields={"id": token, **counts})
                for label, token in zip(labels, ids, strict=False)
            ]
        )
    compared = tables.chips(
        "tokenizers",
        "The same text, cut up by each model’s tokenizer",
        *rows,
        height=490,
        names=names,
        look="compare",
        saved_as=("tokenizer", "position", "token"),
    )
    yield stamped(compared, Provenance(model=", ".join(split.title for split in found.splits)))
    if found.missing:
        yield controls.row(*(model_offer(scene.loaded.models, name) for name in found.missing))
