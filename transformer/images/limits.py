"""Which pictures are read. The server needs to know this before it has imported Pillow."""

MAX_BYTES = 20_000_000
MAX_PIXELS = 64_000_000
FORMAT_NAMES = "JPEG, PNG, WebP, GIF or HEIC"
TOO_MANY_BYTES = (
    f"This file is over {MAX_BYTES // 10**6} MB. Save a smaller copy of the picture and use that."
)
