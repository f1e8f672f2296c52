"""The process from which commands are forked. One small run does all their lazy imports."""

import gc
from contextlib import redirect_stdout
from io import StringIO
from tempfile import TemporaryDirectory

import tests.warm  # noqa: F401
from tests.support import TINY, imitate

with TemporaryDirectory() as folder, redirect_stdout(StringIO()):
    imitate("train", "env=hopper", *TINY["sac"], "steps=128", f"hydra.run.dir={folder}")
gc.freeze()
