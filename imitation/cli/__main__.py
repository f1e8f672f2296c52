import sys

from imitation.cli import main

sys.exit(main())
