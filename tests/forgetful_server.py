"""The real server, with room for only one visitor's KV cache."""

from transformer.cli import main
from transformer.ui.models.cache import MODELS

MODELS.writers.most_bytes = 0
raise SystemExit(main())
