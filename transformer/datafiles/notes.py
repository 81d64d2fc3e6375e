"""A visitor's notes, in which a question's answer is looked for."""

import unicodedata

from transformer.datafiles.files import MIN_CONFIDENCE_IF_SHORT, UnsureEncoding, decode_plain_text
from transformer.errors import InputError

MAX_NOTES_BYTES = 200_000


def require_size(name: str, size: int) -> None:
    if size > MAX_NOTES_BYTES:
        raise InputError(
            f"{name} comes to {size:,} bytes, and notes may have at most "
            f"{MAX_NOTES_BYTES // 1000} kB. Use a part of it."
        )


def read_notes(raw: bytes, name: str) -> str:
    require_size(name, len(raw))
    try:
        text = decode_plain_text(raw, name, min_confidence=MIN_CONFIDENCE_IF_SHORT).text
    except UnsureEncoding as unsure:
        raise InputError(f"{unsure} Save it as UTF-8, or paste its text.") from None
    return unicodedata.normalize("NFC", text).strip()
