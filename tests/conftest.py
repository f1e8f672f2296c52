import os

import pytest
import torch

import tests.toys  # noqa: F401  (registers the toy envs)
from tests.browser import tab  # noqa: F401  (a fixture)
from tests.support import ROOT, TINY, imitate

torch.set_num_threads(1)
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


@pytest.fixture(scope="session", autouse=True)
def _cache_of_its_own(tmp_path_factory):
    os.environ["IMITATION_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def _in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def pendulum_run(tmp_path_factory):
    """A finished run. Tests that change it work on a copy."""
    folder = tmp_path_factory.mktemp("pendulum") / "run"
    assert imitate("train", "env=pendulum", *TINY["sac"], f"hydra.run.dir={folder}") == 0
    return folder
