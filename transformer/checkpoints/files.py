"""Reading a checkpoint's JSON files, whichever editor last saved them."""

import json
from pathlib import Path
from typing import Any

from transformer.datafiles.files import UNICODE_OR_WESTERN, decode
from transformer.errors import InputError

LARGEST_JSON_BYTES = 64_000_000


def read_json_value(path: Path) -> Any:
    try:
        if path.stat().st_size > LARGEST_JSON_BYTES:
            raise InputError(f"{path.name} is over 64 MB, too large to be part of a checkpoint.")
        raw = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path.name} in {path.parent}: {error.strerror}.") from None
    try:
        return json.loads(decode(raw, path.name, among=UNICODE_OR_WESTERN).text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is damaged: it is not valid JSON ({error}).") from None


def read_json(path: Path) -> dict[str, Any]:
    content = read_json_value(path)
    if not isinstance(content, dict):
        raise InputError(f"{path.name} is damaged: it should hold one JSON object.")
    return content


def read_optional_json(path: Path) -> dict[str, Any]:
    return read_json(path) if path.exists() else {}
