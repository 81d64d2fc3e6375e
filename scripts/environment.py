"""Make or reuse .venv, with the project installed in it. Standard library only."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
OLDEST_PYTHON = (3, 11)


def succeeds(*command: object) -> bool:
    try:
        return subprocess.run([str(part) for part in command], cwd=ROOT).returncode == 0
    except OSError:
        return False


def run_or_exit(problem: str, *command: object) -> None:
    if not succeeds(*command):
        sys.exit(problem)


def once_per_change(name: str, files: list[str], problem: str, *command: object) -> None:
    """Run a slow set-up command, unless it has already succeeded with these very files."""
    content = str(ROOT).encode() + b"".join((ROOT / file).read_bytes() for file in files)
    digest, stamp = hashlib.sha256(content).hexdigest(), VENV / f"{name}.stamp"
    if not stamp.exists() or stamp.read_text() != digest:
        print(f"Installing {name}. The first time, this takes a few minutes.", flush=True)
        run_or_exit(problem, *command)
        stamp.write_text(digest)


def install(extra: str = "") -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Glassformer needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    if not PYTHON.exists() or not any(PROGRAMS.glob("pip*")):
        problem = f"Could not create {VENV}. On Debian or Ubuntu, install python3-venv first."
        run_or_exit(problem, sys.executable, "-m", "venv", VENV)
    once_per_change(
        f"glassformer-{extra}" if extra else "glassformer",
        ["pyproject.toml", "requirements.txt"],
        "The installation failed: see pip's message above. It needs the network the first time.",
        *(PYTHON, "-m", "pip", "install", "--editable", f".[{extra}]" if extra else "."),
        "--no-compile",  # most of these thousands of modules are never imported
    )
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every start would compile torch again
