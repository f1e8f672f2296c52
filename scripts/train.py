"""The same as `imitate train`."""

import sys

from imitation_hydra import main

if __name__ == "__main__":
    sys.argv.insert(1, "train")
    sys.exit(main())
