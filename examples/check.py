"""Check your versions of the exercises against the engine: python examples/check.py [NAME]"""

import importlib.util
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[0] = str(ROOT)  # in place of this folder, where an exercise could hide a real module


def main() -> int:
    if all(map(importlib.util.find_spec, ("torch", "tiktoken", "safetensors"))):
        from examples.checker.command import run

        return run(sys.argv[1:])
    from scripts.environment import PYTHON, VENV

    if PYTHON.exists() and Path(sys.prefix).resolve() != VENV.resolve():
        return subprocess.call([PYTHON, __file__, *sys.argv[1:]])
    sys.exit("Glassformer is not set up yet. Run `python scripts/run.py` once, then try again.")


if __name__ == "__main__":
    sys.exit(main())
