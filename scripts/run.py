"""Install what is missing and start Glassformer. Arguments go to the `glassformer` command."""

import os
import signal
import subprocess
import sys
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parent.parent)  # so that `scripts` can be imported

from scripts.environment import PYTHON, install

if __name__ == "__main__":
    install()
    command = [str(PYTHON), "-m", "transformer", *sys.argv[1:]]
    if os.name != "nt":
        sys.stdout.flush()
        os.execv(PYTHON, command)  # so that stopping this process stops the server
    server = subprocess.Popen(command)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server hears Ctrl+C too, and saves its runs
    sys.exit(server.wait())
