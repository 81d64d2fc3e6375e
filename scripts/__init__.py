"""Any Python may start a script, so its age is checked before newer syntax is imported."""

import sys

OLDEST_PYTHON = (3, 11)

if sys.version_info < OLDEST_PYTHON:
    sys.exit(
        f"Glassformer needs Python 3.11 or newer, and this is {sys.version.split()[0]}. "
        "Get one from https://www.python.org/downloads/."
    )
