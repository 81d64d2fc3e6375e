"""Install what is missing and start Glassformer. Arguments go to the `glassformer` command."""

import os
import subprocess
import sys

from environment import PYTHON, install

if __name__ == "__main__":
    install()
    command = [str(PYTHON), "-m", "transformer", *sys.argv[1:]]
    if os.name != "nt":
        sys.stdout.flush()
        os.execv(PYTHON, command)  # so that stopping this process stops the server
    try:
        sys.exit(subprocess.run(command).returncode)
    except KeyboardInterrupt:
        sys.exit(130)
