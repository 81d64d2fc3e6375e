"""What a text or translation run learns from: the user's own file, or one that is on offer."""

import contextlib
import hashlib
import os
from functools import cached_property

import httpx2
from huggingface_hub import constants

from transformer.errors import InputError
from transformer.paths import data_folder
from transformer.text.files import decode_text, read_bytes
from transformer.text.pairs import Pair, PairFile, read_pairs
from transformer.training import grammar
from transformer.training.prose import require_enough
from transformer.training.translation import split_pairs

MOST_FILE_BYTES = 20_000_000
# Andrej Karpathy's selection of the plays.
SHAKESPEARE_URL = (
    "https://raw.githubusercontent.com/karpathy/char-rnn/master/data/tinyshakespeare/input.txt"
)
SHAKESPEARE_BYTES = 1_115_394
SHAKESPEARE_SHA256 = "86c4e6aa9db7c042ec79f339dcb96d42b0075e16b8fc2e86bf0ca57e2dc565ed"
SHAKESPEARE_FILE = "tinyshakespeare.txt"


class Material:
    """With no text, a translation run learns the built-in grammar."""

    def __init__(self, name: str, text: str = "") -> None:
        self.name, self.text = name, text

    @staticmethod
    def from_bytes(raw: bytes, name: str, task: str) -> "Material":
        """Refuses at once what could not be trained on."""
        material = Material(name, decode_text(raw, name))
        if task == "translation":
            material.split_pairs()
        else:
            require_enough(material.text, name)
        return material

    @cached_property
    def pair_file(self) -> PairFile:
        if self.text:
            return read_pairs(self.text, self.name)
        pairs = list(grammar.sentences())
        return PairFile(pairs, f"{len(pairs):,} pairs, written by a small grammar.")

    def split_pairs(self) -> tuple[list[Pair], list[Pair]]:
        learned, unseen = split_pairs(self.pair_file.pairs, self.name)
        if self.text:
            return learned, unseen
        # Everyone tries this one first, so it is taught, whichever side it fell on.
        taught = [grammar.HELLO_WORLD] * 20
        return learned + taught, [pair for pair in unseen if pair not in taught]

    def summary(self, task: str) -> str:
        if task == "translation":
            return self.pair_file.how
        return f"{len(self.text):,} characters, of {len(set(self.text)):,} kinds."


GRAMMAR = Material("English to Spanish")


def simple_sentences() -> Material:
    """A text that needs no download: the English half of the grammar."""
    lines = (f"{english.capitalize()}.\n" for english, _ in grammar.sentences()[:4000])
    return Material("Simple sentences", "".join(lines))


def _as_shakespeare(raw: bytes) -> Material | None:
    with contextlib.suppress(InputError):
        text = decode_text(raw, SHAKESPEARE_FILE)  # a browser may have changed its line ends
        if hashlib.sha256(text.encode()).hexdigest() == SHAKESPEARE_SHA256:
            return Material("Shakespeare", text)
    return None


def stored_shakespeare() -> Material | None:
    with contextlib.suppress(InputError):
        return _as_shakespeare(read_bytes(data_folder() / SHAKESPEARE_FILE, MOST_FILE_BYTES))
    return None


def _fetch(url: str) -> bytes:
    if constants.HF_HUB_OFFLINE:
        raise InputError("Glassformer is offline")
    raw = b""
    try:
        with httpx2.stream("GET", url, follow_redirects=True, timeout=10) as response:
            response.raise_for_status()
            for chunk in response.iter_bytes():
                raw += chunk
                if len(raw) > 2 * SHAKESPEARE_BYTES:
                    break
    except httpx2.HTTPError:
        raise InputError("its site cannot be reached") from None
    return raw


def shakespeare() -> Material:
    """Downloaded once, into the data folder."""
    if stored := stored_shakespeare():
        return stored
    path = data_folder() / SHAKESPEARE_FILE
    try:
        fetched = _as_shakespeare(_fetch(SHAKESPEARE_URL))
        if fetched is None:
            raise InputError("what arrived does not match its checksum")
    except InputError as error:
        raise InputError(
            f"Shakespeare cannot be downloaded: {error}. Fetch {SHAKESPEARE_URL} some other way "
            f"and save it as {path}, or use a text file of your own."
        ) from None
    with contextlib.suppress(OSError):  # with nowhere to keep it, it is fetched again next time
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_bytes(fetched.text.encode())
        os.replace(path.with_suffix(".part"), path)
    return fetched
