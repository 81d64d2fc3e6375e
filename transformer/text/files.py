"""From a file's bytes to its text, however it was saved."""

import codecs
import re
from pathlib import Path

from transformer.errors import InputError

# UTF-32's mark starts with UTF-16's, so it is tried first.
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
DOCUMENT_STARTS = (b"%PDF-", b"{\\rtf", b"PK\x03\x04")


def _encoding_of(raw: bytes) -> str:
    for mark, encoding in MARKS.items():
        if raw.startswith(mark):
            return encoding
    # With no mark, UTF-16 shows in its spaces and line ends: a zero byte beside each.
    even, odd = raw[:4000:2].count(0), raw[1:4000:2].count(0)
    if max(even, odd) > 4 * min(even, odd) and max(even, odd) > len(raw[:4000]) / 50:
        return "utf-16-be" if even > odd else "utf-16-le"
    # UTF-8 with a broken spot must be reported, not read as Windows-1252 from end to end.
    as_utf8 = raw.decode(errors="replace")
    broken, plain = as_utf8.count("\ufffd"), len(as_utf8.encode("ascii", errors="ignore"))
    broken -= raw.count("\ufffd".encode())  # those were in the file already
    return "utf-8" if len(as_utf8) - plain >= 2 * broken else "cp1252"


def decode_text(raw: bytes, name: str) -> str:
    """UTF-8, UTF-16 or Windows-1252. Every line ends in a plain line feed."""
    not_text = f"{name} is not a plain text file. Save it as text (UTF-8) and try again."
    if raw.startswith(DOCUMENT_STARTS):
        raise InputError(not_text)
    encoding = _encoding_of(raw)
    text = raw.decode(encoding, errors="replace")
    if CONTROL_CHARACTERS.search(text):
        raise InputError(not_text)
    try:
        raw.decode(encoding)
    except UnicodeDecodeError:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise InputError(
            f"{name}, line {line}: these bytes are not UTF-8, UTF-16 or Windows-1252 text. Save "
            "the file as UTF-8."
        ) from None
    text = re.sub(r"\r+\n|\r", "\n", text).replace("\ufeff", "").removesuffix("\x1a")
    if not text.strip():
        raise InputError(f"{name} is empty.")
    return text


def too_large(name: str, most_bytes: int) -> InputError:
    return InputError(f"{name} is over the limit of {most_bytes / 1e6:g} MB. Use a smaller file.")


def read_bytes(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(raw) > most_bytes:
        raise too_large(path.name, most_bytes)
    return raw
