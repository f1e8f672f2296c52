"""The same as `imitate train`."""

import sys

from imitation.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
