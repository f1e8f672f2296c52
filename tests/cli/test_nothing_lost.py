"""No file of the user's goes, and no argument or caveat is dropped in silence."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from imitation.cli import main
from imitation.demos.selection import BUNDLED
from tests.support import TINY, imitate, summary_of, tiny

JOB = ["env=pendulum", *TINY["bc"]]


def test_a_run_leaves_the_other_files_of_its_folder():
    names = [".tmp_notes", ".thesis.partial", ".config.yaml.partial", "snapshots/.tmp123456"]
    names += ["snapshots/1st.safetensors", "demos/pendulum.npz"]
    for name in names:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("mine")
    assert imitate("train", *JOB, f"demos.path={BUNDLED / 'pendulum.npz'}", "hydra.run.dir=.") == 0
    assert [Path(name).read_text() for name in names] == ["mine"] * len(names)
    assert imitate("record", "run=.", "out=x.npz", "at=0", "episodes=1") == 0


def test_a_refused_run_leaves_the_users_empty_folder():
    Path("mine").mkdir()
    assert imitate("train", "+stpes=1", "hydra.run.dir=mine") == 1
    assert Path("mine").is_dir()


@pytest.mark.parametrize("name", ["index.html", "profiles.pdf", "scores.tex"])
def test_a_report_replaces_only_a_report(pendulum_run, capsys, name):
    Path("paper").mkdir()
    Path("paper", name).write_text("mine")
    assert imitate("report", f"runs={pendulum_run}", "out=paper") == 1
    assert f"would replace {name}" in capsys.readouterr().err
    assert len([*Path("paper").iterdir()]) == 1 and Path("paper", name).read_text() == "mine"


@pytest.mark.parametrize(
    "line",
    [
        "report runs=A runs=B",
        "evaluate run=A run=B",
        "record run=A out=A out=B",
        "export run=A out=x.pt2 run=B",
        "check out=A out=B",
        "train resume=A resume=B",
    ],
)
def test_a_key_with_two_values_is_refused(capsys, line):
    assert main(line.split()) == 1
    assert "=B set the same key" in capsys.readouterr().err


@pytest.mark.parametrize("command", [["check"], ["train", "--cfg", "job"]])
def test_an_override_may_be_repeated_only_with_the_same_value(capsys, command):
    assert main([*command, "env=ant", "seed=1", "env=pendulum", "seed=1"]) == 1
    assert "env=ant and env=pendulum set the same key" in capsys.readouterr().err
    assert main([*command, "seed=1", "env=pendulum", "seed=1"]) == 0


def codes(run):
    return [finding["code"] for finding in summary_of(run)["demos_findings"]]


@pytest.mark.parametrize("demos", [[], [f"demos.path={BUNDLED / 'pendulum.npz'}"]])
def test_a_score_against_demonstrations_from_other_dynamics_is_pointed_out(capsys, demos):
    assert imitate("train", *tiny("sac", "airl"), *demos, "hydra.run.dir=airl") == 0
    reuse = [*tiny("sac", "saved"), *demos, "reward_model.path=airl/unshaped_reward.safetensors"]
    assert imitate("train", *reuse, "hydra.run.dir=same") == 0
    assert imitate("train", *reuse, "+env.kwargs.g=7", "hydra.run.dir=other") == 0
    assert capsys.readouterr().out.count("warning: other_dynamics") == 1
    assert [*codes("same"), "other_dynamics"] == codes("other")


# A launcher whose workers start elsewhere, as a cluster's do.
ELSEWHERE = """
import os, shutil, sys
from hydra.core import utils
from imitation.cli import main
run_job, here, shared = utils.run_job, os.getcwd(), sys.argv.pop(1) == "shared"
def elsewhere(**arguments):
    if not shared:
        shutil.rmtree("sweep", ignore_errors=True)
    os.chdir("worker")
    try:
        return run_job(**arguments)
    finally:
        os.chdir(here)
utils.run_job = elsewhere
sys.exit(main())
"""


def sweep_elsewhere(files, *arguments):
    Path("worker").mkdir()
    command = [sys.executable, "-c", ELSEWHERE, files, "train", "-m", *JOB, *arguments]
    return subprocess.run([*command, "hydra.sweep.dir=sweep"], capture_output=True, text=True)


def test_relative_paths_start_where_the_sweep_was_launched():
    shutil.copy(BUNDLED / "pendulum.npz", "mine.npz")
    done = sweep_elsewhere("shared", "demos.path=mine.npz", "seed=0,-1")
    assert done.returncode == 1 and "1 failed, 1 finished" in done.stdout
    assert len(list(Path("sweep").glob("*/policy.safetensors"))) == 1
    assert not any(Path("worker").iterdir())


def test_a_sweep_fails_if_its_workers_do_not_share_its_folder():
    done = sweep_elsewhere("apart", "seed=0,1")
    assert done.returncode == 1 and "all nodes share" in done.stderr
