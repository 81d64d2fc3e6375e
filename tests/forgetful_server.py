"""The real server, with room for only one visitor's KV cache."""

from transformer.cli import main
from transformer.ui.library import LIBRARY

LIBRARY.writers.most_bytes = 0
raise SystemExit(main())
