"""imitation.train and load_run."""

import json
import logging
import os
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import mujoco
import nbclient
import nbformat
import numpy as np
import pytest
import torch
import wandb

import imitation
from imitation.demos.episodes import digest
from imitation.demos.selection import BUNDLED
from imitation.jobs.arrays import kept_in
from imitation.report.grouping import find_groups
from imitation.report.runs import read_runs
from imitation.runs.folder import RunFolder
from tests.support import ROOT, TINY, imitate, later_wins, outcome, rows_of, summary_of

SAC, DEMOS = [*TINY["sac"], "agent.anneal_to=1"], BUNDLED / "pendulum.npz"
ARRAYS = {key: values for key, values in np.load(DEMOS).items() if key != "format_version"}


def make_pendulum(g=10.0):
    return gym.make("Pendulum-v1", g=g)


@pytest.fixture(scope="module")
def by_command(tmp_path_factory):
    run = tmp_path_factory.mktemp("command")
    arguments = ["env=gym", "env.id=Pendulum-v1", f"demos.path={DEMOS}", *SAC]
    assert imitate("train", *arguments, f"hydra.run.dir={run}") == 0
    return run


def test_it_writes_what_the_command_does(pendulum_run):
    run = imitation.train(env="pendulum", overrides=TINY["sac"])
    assert run.path.parent.parent == Path.cwd() / "outputs" and "-pendulum-" in run.path.name
    assert outcome(run.path) == outcome(pendulum_run)
    assert (run.path / "config.yaml").read_text() == (pendulum_run / "config.yaml").read_text()
    assert {p.name for p in run.path.iterdir()} == {p.name for p in pendulum_run.iterdir()}
    assert run.summary["overrides"] == summary_of(pendulum_run)["overrides"]


def test_a_run_gives_its_files(pendulum_run):
    run, episode = imitation.load_run(str(pendulum_run)), imitation.load_demos(DEMOS)[0]
    assert (run.summary, run.metrics) == (summary_of(pendulum_run), rows_of(pendulum_run))
    steps = (episode.observations, episode.actions, episode.next_observations)
    assert np.array_equal(run.reward(*steps), imitation.load_reward(pendulum_run)(*steps))
    assert run.policy.act(steps[0][0]) == imitation.load_policy(pendulum_run).act(steps[0][0])
    assert imitation.train("pendulum", overrides=TINY["bc"]).reward is None
    with pytest.raises(imitation.ImitationError, match="not a run's folder"):
        imitation.load_run("nowhere")


def as_mappings(episodes):
    roles = ("observations", "actions", "rewards", "next_observations")
    return [{role: getattr(episode, role) for role in roles} for episode in episodes]


@pytest.mark.parametrize(
    ("env", "demos"),
    [
        ("Pendulum-v1", lambda: DEMOS),
        (make_pendulum, lambda: ARRAYS),
        (lambda: gym.make("Pendulum-v1"), lambda: imitation.load_demos(DEMOS)),
        (partial(make_pendulum, g=10), lambda: as_mappings(imitation.load_demos(DEMOS))),
        ("Pendulum-v1", lambda: {key: torch.tensor(values) for key, values in ARRAYS.items()}),
    ],
    ids=["id, path", "function, arrays", "lambda, episodes", "partial, mappings", "tensors"],
)
def test_every_form_of_env_and_demonstrations_gives_the_same_bits(by_command, env, demos):
    assert outcome(imitation.train(env, demos(), SAC, out="run").path) == outcome(by_command)


EPISODES = [episode.part(0, 40 + n) for n, episode in enumerate(imitation.load_demos(DEMOS)[:12])]


@pytest.mark.parametrize(
    "demos",
    [
        {"obs": [e.observations for e in EPISODES], "acts": [e.actions for e in EPISODES]},
        [SimpleNamespace(obs=e.observations, acts=e.actions, infos=None) for e in EPISODES],
        [
            [
                {"obs": o, "action": a, "info": {}}
                for o, a in zip(e.observations, e.actions, strict=True)
            ]
            for e in EPISODES
        ],
        [
            {"observations": {"a": e.observations[:, :2], "b": e.observations[:, 2:]}}
            for e in EPISODES
        ],
    ],
    ids=["ragged lists", "objects", "steps", "nested"],
)
def test_the_runs_copy_reads_as_the_data_in_memory_does(demos):
    with kept_in(RunFolder("run"), demos) as path:
        copy = imitation.load_demos(path)
    assert digest(copy) == digest(imitation.load_demos(demos)) and len(copy) == 12


def test_the_commands_open_a_moved_run_of_arrays_and_an_importable_function(by_command):
    imitation.train(make_pendulum, ARRAYS, later_wins(*SAC, "steps=256"), out="run")
    shutil.move("run", "moved")
    assert summary_of("moved")["env"] == "tests.test_api:make_pendulum"
    for command in ("evaluate run=moved", "record run=moved out=x.npz episodes=1"):
        assert imitate(*command.split()) == 0
    assert imitate("train", "resume=moved", "steps=512") == 0
    assert outcome("moved")[0] == outcome(by_command)[0]


def test_a_local_function_is_asked_for_again(by_command, capsys):
    def local():
        return gym.make("Pendulum-v1")

    imitation.train(local, DEMOS, later_wins(*SAC, "steps=256", "env.processes=1"), out="run")
    for command in ("evaluate run=run", "record run=run out=x.npz", "train resume=run steps=512"):
        assert imitate(*command.split()) == 1
        assert "function <local>, which cannot be imported" in capsys.readouterr().err
    with pytest.raises(imitation.ImitationError, match="keeps its config"):
        imitation.train(make_pendulum, overrides=["resume=run", "steps=512"])
    run = imitation.train(local, overrides=["resume=run", "steps=512"])
    assert outcome(run.path)[0] == outcome(by_command)[0]


def test_seeds_on_the_same_arrays_are_one_setting():
    for seed in (0, 1):
        imitation.train("pendulum", ARRAYS, [*TINY["bc"], f"seed={seed}"], out=f"runs/{seed}")
    assert [len(seeds.runs) for seeds in find_groups(read_runs(Path("runs")))] == [2]


SHARED = gym.make("Pendulum-v1")


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ({"env": "pendulm"}, "Did you mean pendulum?"),
        ({"env": "Pendulm-v1"}, "Cannot make the env"),
        ({"env": SHARED}, "a function that makes one"),
        ({"env": lambda: SHARED}, "the same env each time"),
        ({"env": lambda: None}, "returned NoneType"),
        ({"overrides": "seed=1"}, "is a list"),
        ({"overrides": {"seed": 1}}, "is a list"),
        ({"overrides": ["agent.gama=1"]}, "Did you mean agent.gamma?"),
        ({"overrides": ["env=hopper"]}, "set the same key"),
        ({"overrides": ["repeats=2"]}, "makes one run"),
        ({"demos": ARRAYS, "overrides": ["demos.path=x.npz"]}, "set the same key"),
        ({"demos": []}, "a mapping of arrays"),
        ({"demos": {"notes": np.zeros(9)}}, "observations"),
        ({"demos": {"observations": np.zeros((9, 5)), "actions": np.zeros((9, 1))}}, "(5,)"),
    ],
)
def test_a_mistake_is_explained_and_leaves_nothing(arguments, phrase):
    with pytest.raises(imitation.ImitationError) as caught:
        imitation.train(**{"env": "pendulum", "out": "run"} | arguments)
    assert phrase in str(caught.value) and not Path("run").exists()


def test_a_used_folder_keeps_its_arrays():
    run = imitation.train("pendulum", ARRAYS, TINY["bc"], out="run")
    before = Path(run.summary["demos_path"]).read_bytes()
    with pytest.raises(imitation.ImitationError, match="already holds a run"):
        imitation.train("pendulum", imitation.load_demos(DEMOS)[:1], TINY["bc"], out="run")
    assert Path(run.summary["demos_path"]).read_bytes() == before


def process_state():
    loggers = [logging.getLogger(name) for name in (None, "imitation")]
    return {
        "places": (Path.cwd(), list(sys.path), list(sys.argv), dict(os.environ)),
        "logging": [(each.level, each.propagate, list(each.handlers)) for each in loggers],
        "signals": [signal.getsignal(number) for number in signal.Signals],
        "torch": (torch.get_num_threads(), torch.is_grad_enabled(), torch.get_default_dtype()),
        "cudnn": (torch.backends.cudnn.deterministic, torch.backends.cudnn.benchmark),
        "random": (torch.get_rng_state().tolist(), np.random.get_state()[1].tolist()),
        "mujoco": mujoco.get_mju_user_warning(),
    }


def test_the_process_is_left_as_it_was_found():
    imitation.train("pendulum", overrides=TINY["sac"])  # Libraries set variables as they load.
    mujoco.set_mju_user_warning(print)
    before = process_state()
    imitation.train(make_pendulum, DEMOS, [*TINY["sac"], "threads=2"])
    assert process_state() == before


def test_the_callers_settings_of_torch_change_no_bit(pendulum_run):
    torch.set_default_dtype(torch.float64)
    try:
        with torch.no_grad():
            run = imitation.train("pendulum", overrides=TINY["sac"])
            assert (torch.get_default_dtype(), torch.is_grad_enabled()) == (torch.float64, False)
    finally:
        torch.set_default_dtype(torch.float32)
    assert outcome(run.path) == outcome(pendulum_run)


def test_the_callers_wandb_run_goes_on():
    with wandb.init() as theirs:
        run = imitation.train("pendulum", overrides=[*TINY["bc"], "logger=wandb"])
        assert wandb.run is theirs and list(run.path.glob("wandb/offline-run-*"))
        theirs.log({"score": run.summary["score"]})
    wandb.teardown()


APP = """
import json, sys
from dataclasses import dataclass
import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from omegaconf import OmegaConf

@dataclass
class Settings:
    seed: int = 5
    workers: str = "${workers:}"

ConfigStore.instance().store("config", Settings)
OmegaConf.register_new_resolver("workers", lambda: "theirs")

@hydra.main(None, "config", version_base="1.2")
def app(settings):
    import imitation
    imitation.train("pendulum", overrides=[*OVERRIDES, f"seed={settings.seed}"], out="run")
    assert (settings.workers, HydraConfig.get().job.name) == ("theirs", "app")
    assert hydra.compose("config").seed == 5 and str(hydra.version.getbase()) == "1.2"

app()
"""


def test_it_runs_inside_a_sweep_of_the_users_own_hydra_app(pendulum_run):
    Path("app.py").write_text(APP.replace("OVERRIDES", json.dumps(TINY["sac"])))
    sweep = ["-m", "seed=1,0", "hydra.sweep.dir=theirs", "hydra.job.chdir=true"]
    subprocess.run([sys.executable, "app.py", *sweep], check=True)
    assert summary_of("theirs/0/run")["seed"] == 1
    assert outcome("theirs/1/run") == outcome(pendulum_run)


def test_the_manuals_notebook_runs_with_a_progress_bar(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(ROOT / "docs" / "notebook.ipynb", as_version=4)
    nbclient.execute(notebook, timeout=600)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [each.get("data", {}) for each in outputs]
    assert any(
        "━" in d["text/html"] and "4,000/4,000" in d["text/html"] for d in shown if "text/html" in d
    )
    assert any("image/png" in data for data in shown)
    assert not [each for each in outputs if each.get("name") == "stderr"]
    assert summary_of("outputs/notebook")["score"] > 0.8


def test_without_an_env_it_clones_from_the_arrays_alone():
    run = imitation.train(demos=ARRAYS, overrides=["agent=bc", "agent.updates=20"])
    assert "env=none" in run.summary["overrides"] and run.summary["held_out_loss"] > 0
    assert run.policy.act(ARRAYS["observations"][0]).shape == (1,)
