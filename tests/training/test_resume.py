import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import imitation
from imitation.demos.native import save_demos
from imitation.demos.selection import BUNDLED
from imitation.runs.folder import RunFolder
from tests.support import TINY, bits, imitate, outcome, summary_of

SHORT = ["train", "env=pendulum", *TINY["sac"], "agent.anneal_to=1"]


def test_a_run_killed_before_its_first_checkpoint_starts_again(pendulum_run):
    run = shutil.copytree(pendulum_run, Path("run"))
    (run / "checkpoint.safetensors").unlink()
    RunFolder(run).write_summary(summary_of(run) | {"status": "running", "env_steps": 0})
    with (run / "metrics.jsonl").open("a") as file:
        file.write('{"env_steps": 1')
    assert imitate("train", "resume=run") == 0
    assert outcome(run) == outcome(pendulum_run)


def test_a_finished_run_is_left_alone_unless_given_more_steps(capsys):
    imitate(*SHORT, "hydra.run.dir=run")
    before = Path("run/summary.json").read_bytes()
    assert imitate(*SHORT, "hydra.run.dir=run", "resume=run") == 0
    assert "has finished" in capsys.readouterr().out
    assert Path("run/summary.json").read_bytes() == before

    assert imitate("train", "resume=run", "steps=7.68e2") == 0
    imitate(*SHORT, "steps=768", "hydra.run.dir=longer")
    assert bits(imitation.load_policy("run")) == bits(imitation.load_policy("longer"))


@pytest.mark.parametrize(
    ("override", "message"),
    [("agent.gamma=0.5", "keeps its config"), ("steps=100", "already taken 512")],
)
def test_a_resumed_run_cannot_become_another_one(pendulum_run, capsys, override, message):
    assert imitate("train", f"resume={pendulum_run}", override) == 1
    assert message in capsys.readouterr().err


def test_demonstrations_are_found_from_elsewhere_and_changes_are_noticed(monkeypatch, capsys):
    episodes = imitation.load_demos(BUNDLED / "pendulum.npz")
    save_demos(Path("mine.npz"), episodes[:2])
    imitate(*SHORT, "demos.path=mine.npz", "hydra.run.dir=run")
    monkeypatch.chdir("run")
    assert imitate("train", "resume=.", "steps=544") == 0
    save_demos(Path("../mine.npz"), episodes[2:4])
    assert imitate("train", "resume=.", "steps=576") == 1
    assert "not those that the run began with" in capsys.readouterr().err
    assert summary_of(".")["status"] == "finished"


def test_overrides_that_change_nothing_are_accepted():
    imitate(*SHORT, "~agent.tau", "hydra.run.dir=run")
    assert imitate("train", "resume=run", "agent=sac", "seed=0", "steps=544") == 0
    assert summary_of("run")["env_steps"] == 544


@pytest.mark.parametrize("change", [{"terminated": True}, {"rewards": np.zeros(200)}])
def test_changed_rewards_and_endings_are_noticed(capsys, change):
    episode = imitation.load_demos(BUNDLED / "pendulum.npz")[0]
    save_demos(Path("mine.npz"), [episode])
    assert imitate(*SHORT, "demos.path=mine.npz", "hydra.run.dir=run") == 0
    save_demos(Path("mine.npz"), [replace(episode, **change)])
    assert imitate("train", "resume=run", "steps=544") == 1
    assert "not those that the run began with" in capsys.readouterr().err


def test_a_run_can_go_back_to_its_first_number_of_threads():
    imitate(*SHORT, "threads=1", "hydra.run.dir=run")
    for threads, steps in ((2, 514), (1, 516)):
        assert imitate("train", "resume=run", f"threads={threads}", f"steps={steps}") == 0
        assert RunFolder("run").read_config()["threads"] == threads
