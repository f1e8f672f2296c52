"""Keeps what an `imitate` command prints with format=json as summary.json.

usage: as_summary.py COMMAND [arguments]
"""

import sys
from contextlib import redirect_stdout
from pathlib import Path

from imitation.cli import main

if __name__ == "__main__":
    with Path("summary.json").open("w") as summary, redirect_stdout(summary):
        sys.exit(main([*sys.argv[1:], "format=json"]))
