"""Envs that break gymnasium's rules from their first step, and envs with children of their own."""

import multiprocessing
import os
import subprocess
import sys
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from tests.support import COMMAND, ROOT, imitate, imitate_in_subprocess, summary_of, tiny
from tests.toys import Count


class Broken(Count):
    def __init__(self, fault):
        super().__init__()
        self.fault = fault
        if fault == "exits_at_once":
            sys.exit(0)

    def reset(self, *, seed=None, options=None):
        observation, info = super().reset(seed=seed)
        starts = {"old_reset": observation, "old_pair": np.zeros(2), "no_start": (None, info)}
        return starts.get(self.fault, (observation, info))

    def step(self, action):
        observation, *rest = super().step(action)
        if self.fault == "exits":
            sys.exit(0)
        faults = {"shape": np.zeros(3), "nothing": None, "text": np.array(["a"]), "dict": {}}
        return faults.get(self.fault, observation), *rest

    def close(self):
        if self.fault == "close":
            raise RuntimeError("still busy")


class Parent(Count):
    """Ends a program that it started, and a fork of itself, as a simulator's client does."""

    def step(self, action):
        if self.lifetime == 0:
            program = subprocess.Popen(["sleep", "20"])
            ready = (context := multiprocessing.get_context("fork")).Event()
            fork = context.Process(target=lambda: (ready.set(), time.sleep(20)))
            fork.start()
            ready.wait()
            for child in (program, fork):
                child.terminate()
            fork.join()
            assert (program.wait(), fork.exitcode) == (-15, -15)
        return super().step(action)


gym.register("Broken-v0", Broken, max_episode_steps=5)
gym.register("Parent-v0", Parent, max_episode_steps=5)


def training(name):
    arguments = [each for each in tiny("sac", "env", env="gym") if "demos" not in each]
    return ["train", *arguments, f"env.id=tests.envs.test_broken_envs:{name}", "hydra.run.dir=run"]


@pytest.mark.parametrize(
    ("fault", "phrase"),
    [
        *(
            (fault, "from step that does not have its space's shape (1,)")
            for fault in ("shape", "nothing", "text", "dict")
        ),
        ("no_start", "from reset that does not have"),
        ("old_reset", "Return (observation, info)"),
        ("old_pair", "Return (observation, info)"),
        ("exits", "raised SystemExit in step"),
        ("exits_at_once", "SystemExit"),
    ],
)
def test_a_fault_is_named(capsys, fault, phrase):
    assert imitate(*training("Broken-v0"), f"+env.kwargs.fault={fault}") == 1
    assert phrase in capsys.readouterr().err


def test_a_close_that_raises_costs_no_run():
    done = imitate_in_subprocess(*training("Broken-v0"), "+env.kwargs.fault=close", check=True)
    assert done.stderr.count("RuntimeError in close") == 1 and "Traceback" not in done.stderr
    assert summary_of("run")["status"] == "finished"


def test_an_envs_own_children_obey_signals():
    imitate_in_subprocess(*training("Parent-v0"), "env.processes=1", check=True)
    assert summary_of("run")["status"] == "finished"


def test_a_broken_install_of_mujoco_is_not_blamed_on_the_env():
    Path("mujoco.py").write_text("raise ImportError('libmujoco.so.4.2.0: cannot open it')")
    environment = os.environ | {"PYTHONPATH": f"{Path.cwd()}{os.pathsep}{ROOT}"}
    done = subprocess.run(
        [*COMMAND, "check", "env=hopper"], env=environment, capture_output=True, text=True
    )
    assert "MuJoCo does not load (libmujoco" in done.stderr and "env.id" not in done.stderr
