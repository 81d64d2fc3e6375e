"""A visitor's notes, in which a question's answer is looked for."""

import unicodedata
from pathlib import PurePath

from transformer.datafiles.files import MIN_CONFIDENCE_IF_SHORT, UnsureEncoding, decode_plain_text
from transformer.errors import InputError

MAX_NOTES_BYTES = 200_000
DOCUMENTS = {
    "a PDF": (".pdf",),
    "a word processor’s document": (".doc", ".docx", ".odt", ".pages", ".rtf"),
    "a slide show": (".odp", ".ppt", ".pptx"),
    "a spreadsheet": (".numbers", ".ods", ".xls", ".xlsx"),
    "a web page": (".htm", ".html", ".mhtml"),
    "an e-book": (".epub",),
    "a picture": (".gif", ".heic", ".jpeg", ".jpg", ".png", ".webp"),
}


def require_text(name: str) -> None:
    """This comes before the size, because a smaller part of a document would be no better."""
    for kind, suffixes in DOCUMENTS.items():
        if PurePath(name).suffix.lower() in suffixes:
            raise InputError(f"{name} is {kind}, not plain text. Paste its words here instead.")


def require_size(name: str, size: int) -> None:
    if size > MAX_NOTES_BYTES:
        raise InputError(
            f"{name} comes to {size:,} bytes, and notes may have at most "
            f"{MAX_NOTES_BYTES // 1000} kB. Use a part of it."
        )


def read_notes(raw: bytes, name: str) -> str:
    require_text(name)
    require_size(name, len(raw))
    try:
        text = decode_plain_text(raw, name, min_confidence=MIN_CONFIDENCE_IF_SHORT).text
    except UnsureEncoding as unsure:
        raise InputError(f"{unsure} Save it as UTF-8, or paste its text.") from None
    return unicodedata.normalize("NFC", text).strip()
