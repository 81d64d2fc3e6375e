"""The real server, with room for one pretrained model and few traces, on any computer."""

from transformer.cli import main
from transformer.ui.library import LIBRARY

LIBRARY._models.most_bytes = 6e8
LIBRARY._passes.most_bytes = LIBRARY._results.most_bytes = 1e8
raise SystemExit(main())
