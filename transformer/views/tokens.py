"""Text as tokens, and how a word was built."""

from transformer.checkpoints.registry import SHORT_NAMES
from transformer.errors import InputError
from transformer.text.labels import quoted
from transformer.text.tokenizer import Tokenizer, Word
from transformer.ui import controls, tables
from transformer.ui.controls import choose
from transformer.ui.library import LIBRARY
from transformer.ui.model_choice import offer_button
from transformer.ui.prompt import task_prefix
from transformer.ui.screen import Screen
from transformer.ui.variants import cached_tokenizer

LONGEST_WORD_BYTES = 120
COMPARED = ("gpt2", "smollm2", "bert", "t5", "random")
MOST_COMPARED = 400


def words_of(screen: Screen) -> list[Word]:
    text = screen.choices.text
    words = screen.tokenizer.words(task_prefix(screen.loaded, text, screen.choices.language) + text)
    return [word for word in words if word.first_position < len(screen.trace.ids)]


def most_built(screen: Screen, words: list[Word]) -> int:
    """The position of the word with the most pieces or, among equals, the most bytes."""

    def effort(word: Word) -> tuple[int, int]:
        return len(word.ids), len(screen.tokenizer.continuation(word.ids))

    return max(words, key=effort).first_position


def word_at(words: list[Word], position: int) -> Word:
    return [word for word in words if word.first_position <= position][-1]


def marks_of(screen: Screen) -> str:
    marks = {"WordPiece": "## continues a word.", "whole words": "Here each word is one token."}
    return marks.get(screen.tokenizer.method, "A dot is a space.")


def show_tokens(screen: Screen, word: Word) -> None:
    trace, in_word = screen.trace, range(word.first_position, word.first_position + len(word.ids))

    def bytes_of(token: int) -> str:
        piece = screen.tokenizer.token_bytes(token)
        if not screen.tokenizer.label(token).startswith(" "):  # not every token holds its space
            piece = piece.removeprefix(b" ")
        return "special" if token in screen.tokenizer.special_ids else piece.hex(" ").upper()

    chips = [
        tables.chip(
            label, f"id {token}", bytes_of(token), event=choose(token=at), chosen=at in in_word
        )
        for at, (label, token) in enumerate(zip(trace.labels, trace.ids, strict=True))
    ]
    tables.chips(
        f"Tokens, ids and UTF-8 bytes: ids [{len(chips)}]", chips, height=410, look="large"
    )
    prefix = task_prefix(screen.loaded, screen.choices.text, screen.choices.language)
    text, rows = prefix + screen.choices.text, screen.config.vocab_size
    spare = f", of {rows:,} rows" if rows > screen.tokenizer.size else ""
    tables.facts(
        (f"{len(text):,}", "characters, with the task" if prefix else "characters"),
        (f"{len(text.encode()):,}", "bytes"),
        (f"{len(chips):,}", "tokens"),
        (f"{screen.tokenizer.size:,}", f"tokens in the vocabulary{spare}"),
    )


def show_building(screen: Screen, word: Word) -> None:
    text = b"".join(map(screen.tokenizer.token_bytes, word.ids))
    if len(text) > LONGEST_WORD_BYTES:
        tables.note(
            f"This word has {len(text):,} bytes. Choose one of up to {LONGEST_WORD_BYTES} to see "
            "it built."
        )
        return
    steps = screen.tokenizer.build_steps(word)
    rows = [
        [tables.chip(piece, chosen=at in step.changed) for at, piece in enumerate(step.pieces)]
        for step in steps
    ]
    title = (
        f"How {quoted(text.decode(errors='backslashreplace'))} was built: {screen.tokenizer.method}"
    )
    tables.chips(title, *rows, height=490, names=[step.note for step in steps], look="ladder")


def show_comparison(screen: Screen) -> None:
    tokenizers: dict[str, Tokenizer] = {screen.loaded.source.title: screen.tokenizer}
    missing = []
    for source in (SHORT_NAMES[name] for name in COMPARED if name != screen.loaded.source.name):
        if not LIBRARY.is_ready(source.name):
            missing.append(source)
            continue
        try:
            tokenizers[source.title] = cached_tokenizer(source)
        except InputError as error:
            tables.note(f"{source.title} is left out: {error}")
    names, rows = [], []
    for title, tokenizer in tokenizers.items():
        ids = tokenizer.encode(screen.choices.text)
        cut = f" (first {MOST_COMPARED} shown)" if len(ids) > MOST_COMPARED else ""
        names.append(
            f"{title}: {len(ids):,} tokens{cut}\n{tokenizer.method}\nvocabulary of "
            f"{tokenizer.size:,}"
        )
        labels = tokenizer.labels(ids[: MOST_COMPARED + 3])[:MOST_COMPARED]
        rows.append(
            [tables.chip(label, str(token)) for label, token in zip(labels, ids, strict=False)]
        )
    tables.chips(
        "The same text, with each token's id", *rows, height=490, names=names, look="compare"
    )
    if missing:
        controls.row(*map(offer_button, missing))
