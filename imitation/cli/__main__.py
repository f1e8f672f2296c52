import sys

from imitation.cli import as_process

sys.exit(as_process())
