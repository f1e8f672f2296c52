import gc
import os
from pathlib import Path
from tempfile import mkdtemp

import pytest

import tests.toys  # Registers the toy envs.
import tests.warm  # noqa: F401
from tests.browser import start, tab  # noqa: F401  (fixtures)
from tests.support import ROOT, TINY, imitate

os.environ.update(
    PYTHONPATH=str(ROOT),  # Commands in subprocesses import tests.toys.
    OMP_NUM_THREADS="1",
    WANDB_MODE="offline",
    WANDB_ERROR_REPORTING="false",
    WANDB_X_DISABLE_STATS="true",
    WANDB_X_DISABLE_META="true",
    WANDB_BASE_URL="http://127.0.0.1:9",
    WANDB_X_STATS_COREWEAVE_METADATA_BASE_URL="http://127.0.0.1:9",
)


def pytest_collection_finish():
    """Looking through all that torch and the tests have imported took a tenth of their time."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def _compiled(tmp_path_factory, worker_id):
    """All workers share it, so that an update is compiled once."""
    own = tmp_path_factory.getbasetemp()
    cache = (own if worker_id == "master" else own.parent) / "cache"
    os.environ["IMITATION_CACHE"] = str(cache)
    (cache / "compiled").mkdir(parents=True, exist_ok=True)
    return cache / "compiled"


@pytest.fixture(autouse=True)
def _cache_of_its_own(_compiled, monkeypatch):
    """No test finds the features that another has kept, whatever their order."""
    cache = Path(mkdtemp(dir=_compiled.parent))
    (cache / "compiled").symlink_to(_compiled)
    monkeypatch.setenv("IMITATION_CACHE", str(cache))


@pytest.fixture(autouse=True)
def _in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def pendulum_run(tmp_path_factory):
    """A finished run. Tests that change it work on a copy."""
    folder = tmp_path_factory.mktemp("pendulum") / "run"
    assert imitate("train", "env=pendulum", *TINY["sac"], f"hydra.run.dir={folder}") == 0
    return folder
