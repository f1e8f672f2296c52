"""Runs that releases 1.0 and 1.1 left halfway, and a sweep."""

import json
import os
import shutil
import tarfile
from pathlib import Path

import pytest
import yaml
from pytest import approx

from imitation.config.composition import compose_config
from imitation.data.storage import CHECKPOINT
from imitation.report.grouping import find_groups
from imitation.report.runs import read_runs
from imitation.runs import upgrade
from imitation.runs.folder import RunFolder
from imitation.runs.settings import flattened
from imitation.training import NestedAlgorithm
from tests.support import (
    ROOT,
    TINY,
    bits,
    case,
    imitate,
    imitate_in_subprocess,
    rows_of,
    summary_of,
)
from tests.test_released import STORED, answers

ARCHIVE = STORED / "1.0" / "runs.tar.xz"
with tarfile.open(ARCHIVE) as archive:
    RUNS = sorted(str(Path(n).parent) for n in archive.getnames() if n.endswith("summary.json"))
    RUNS = [name for name in RUNS if name.startswith("runs/")]
    EXPECTED = json.load(archive.extractfile("expected.json"))
STOPPED = [name for name in RUNS if not name.startswith("runs/bc")]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return folder


def copy(unpacked, name):
    return Path(shutil.copytree(unpacked / name, name))


def restricted(state, stored):
    """The part of today's state that the stored one has too."""
    if isinstance(stored, dict) and isinstance(state, dict):
        return {key: restricted(state[key], value) for key, value in stored.items()}
    return state


def test_their_policies_and_rewards_answer_as_they_did(unpacked):
    for name, expected in EXPECTED["answers"].items():
        assert answers(unpacked / name) == approx(expected, rel=1e-3, abs=1e-5), name


@pytest.mark.parametrize("name", STOPPED)
def test_a_resumed_run_starts_from_all_that_was_stored(name, unpacked, monkeypatch):
    run, starts, plain_round = copy(unpacked, name), [], NestedAlgorithm.round
    stored, rows = CHECKPOINT.load(run / "checkpoint.safetensors")["algorithm"], rows_of(run)
    steps = summary_of(run)["env_steps"]

    def round(algorithm):
        starts.append((algorithm.env_steps, bits(restricted(algorithm.state_dict(), stored))))
        plain_round(algorithm)

    monkeypatch.setattr(NestedAlgorithm, "round", round)
    assert imitate("train", f"resume={run}") == 0
    assert starts[0] == (steps, bits(stored)) and len(starts) == 3
    assert summary_of(run)["status"] == "finished" and rows_of(run)[: len(rows)] == rows
    assert "not exact" not in (run / "train.log").read_text()


@pytest.mark.parametrize("name", ["runs/bc", "runs/bc-discrete"])
def test_a_finished_clone_is_left_as_it_is_and_scores_as_it_did(name, unpacked, capsys):
    run = copy(unpacked, name)
    assert imitate("train", f"resume={run}") == 0 and "has finished" in capsys.readouterr().out
    assert imitate("evaluate", f"run={run}", "format=json") == 0
    result = json.loads(capsys.readouterr().out)
    assert result["return_mean"] == approx(summary_of(unpacked / name)["return_mean"], rel=1e-3)


@pytest.mark.parametrize("name", RUNS)
def test_an_old_config_gains_every_key_added_since(name, unpacked):
    """If this fails, add the key to imitation/runs/upgrade.py."""
    summary = summary_of(unpacked / name)
    today = compose_config([f"reward_model={summary['reward_model']}", *summary["overrides"]])
    assert flattened(today).keys() <= flattened(RunFolder(unpacked / name).read_config()).keys()


def test_a_half_finished_sweep_continues_and_a_report_tells_its_new_seed_apart(unpacked, capsys):
    sweep = copy(unpacked, "sweep")
    (finished,), (stopped,) = sweep.glob("*seed=0"), sweep.glob("*seed=1")
    policy, rows = (finished / "policy.safetensors").read_bytes(), rows_of(stopped)
    assert imitate(*EXPECTED["sweep"]) == 0
    assert "2 finished, 1 skipped" in capsys.readouterr().out
    assert (finished / "policy.safetensors").read_bytes() == policy
    assert rows_of(stopped)[: len(rows)] == rows
    assert yaml.safe_load((stopped / "config.yaml").read_text())["compile"] is False
    assert sorted(len(group.finished) for group in find_groups(read_runs(sweep))) == [1, 2]


@pytest.mark.parametrize(
    "name", ["default", "td3", "ppo", "dqn", "goal", "choice", "nearest", "bco"]
)
def test_a_run_of_1_1_ends_as_that_release_would_have_ended_it(name, monkeypatch):
    """Its config has `null` and `auto`. Another CPU rounds differently, so the end is only near."""
    monkeypatch.syspath_prepend(STORED / "1.0" / "example")
    with tarfile.open(STORED / "1.1" / "runs.tar.xz") as archive:
        archive.extractall(filter="data")
    expected, run = json.loads(Path("expected.json").read_text())[name], RunFolder(f"runs/{name}")
    assert imitate("train", f"resume={run.path}") == 0
    last = shutil.copy(run.snapshot(expected["env_steps"]), "policy.safetensors")
    assert answers(Path(last)) == approx(expected.pop("last"), rel=1e-3, abs=1e-4)
    assert {key: summary_of(run.path)[key] for key in expected} == expected
    assert run.read_config()["agent"].get("gamma", 0) == expected["gamma"]


def test_a_key_or_a_group_is_added_only_where_it_is_missing_and_belongs(monkeypatch):
    added = [("group", {"_target_": "a.Off"}), ("agent.new", 0, "B"), ("demos.fields.new", None)]
    monkeypatch.setattr(upgrade, "ADDED", [upgrade.Added(*each) for each in added])
    assert upgrade.upgraded(
        {"agent": {"_target_": "imitation.B"}, "demos": {"fields": {"old": 1}}}
    ) == {
        "agent": {"_target_": "imitation.B", "new": 0},
        "demos": {"fields": {"old": 1, "new": None}},
        "group": {"_target_": "a.Off"},
    }
    for untouched in ({}, {"group": 1, "agent": {"_target_": "users.B"}, "demos": None}):
        assert upgrade.upgraded(untouched) == untouched


@pytest.mark.parametrize(
    "choices",
    [
        ["reward_model=nearest", *TINY["sac"]],
        case(
            ["policy=fourier", "discriminator=fourier", *TINY["sac"], "compile=true"], quick=False
        ),
        ["agent=reinforce", "steps=1024", "guidance.warm_start_updates=5"],
    ],
    ids=lambda choices: choices[0],
)
def test_that_releases_plug_ins_run_and_resume_unchanged(choices):
    example = STORED / "1.0" / "example"
    brief = ["schedule.final_episodes=1", "schedule.episodes=1", "hydra.run.dir=run"]
    choices = [each for each in choices if not each.startswith(("policy.", "schedule."))]
    for command in (
        ["--config-dir", example, "env=pendulum", *choices, *brief],
        ["resume=run", "steps=1536"],
    ):
        done = imitate_in_subprocess(
            "train", *command, env=os.environ | {"PYTHONPATH": f"{example}:{ROOT}"}
        )
        assert done.returncode == 0 and "eager" not in done.stdout, done.stderr
    assert summary_of("run")["env_steps"] == 1536
