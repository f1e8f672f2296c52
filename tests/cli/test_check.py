import json
import os
import subprocess
import warnings
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import minari
import numpy as np
import pytest
from minari.data_collector import EpisodeBuffer

from imitation import load_demos
from imitation.demos.episodes import digest
from imitation.demos.selection import BUNDLED
from tests.demo_files import csv_text, d4rl, without_last, write_minari, write_npz
from tests.support import COMMAND, TINY, imitate, imitate_without_torch, summary_of

EPISODES = load_demos(BUNDLED / "pendulum.npz")[:3]


@pytest.fixture(autouse=True)
def _files(_in_empty_directory, monkeypatch, tmp_path):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))
    tree = d4rl([replace(episode, terminated=True) for episode in EPISODES])
    del tree["next_observations"]
    Path("my demos.csv").write_text(csv_text(tree))


def report(capsys, *arguments, status=0):
    capsys.readouterr()
    assert imitate("check", "format=json", *arguments) == status
    return json.loads(capsys.readouterr().out)


def test_the_text_says_how_the_file_was_read(capsys):
    assert imitate("check", "demos.path=my demos.csv", "env=pendulum", "plot=new/a.png") == 0
    text = " ".join(capsys.readouterr().out.split())
    assert "observations: observations_0 to observations_2" in text and digest(EPISODES) in text
    assert "warning: timeout_flagged_terminal" in text and Path("new/a.png").stat().st_size > 9999


def test_an_error_still_prints_the_object(capsys):
    wrong = report(capsys, "demos.path=my demos.csv", "env=hopper", "out=a.npz", status=1)
    assert (wrong["episodes"], wrong["steps"], wrong["digest"]) == (3, 600, digest(EPISODES))
    assert wrong["findings"][0]["code"] == "shape_mismatch" and not Path("a.npz").exists()
    for arguments in (["demos.path=absent"], ["demos.pth=x"], []):
        absent = report(capsys, *arguments, status=1)
        assert absent["episodes"] is None and absent["findings"][0]["code"] == "unreadable"
        assert absent.keys() == wrong.keys()


def test_without_an_env_none_is_assumed_and_without_a_path_the_bundled_file(capsys):
    assert report(capsys, f"demos.path={BUNDLED / 'ant.npz'}")["findings"] == []
    assert report(capsys, "env=pendulum")["episodes"] == 20


def test_conversion_keeps_repairs_and_invents_no_observation(capsys):
    assert imitate("check", "demos.path=my demos.csv", "out=a.npz") == 0
    assert report(capsys, "demos.path=a.npz")["findings"] == []
    assert digest(load_demos("a.npz")) == digest(EPISODES)
    assert [episode.num_transitions for episode in load_demos("a.npz")] == [199] * 3
    assert imitate("check", "demos.path=my demos.csv", "out=a.npz") == 1
    assert "overwrite=true" in capsys.readouterr().err


@pytest.mark.parametrize("env", [[], ["env=pendulum"]])
def test_minari_reads_what_is_converted(env):
    assert imitate("check", "demos.path=my demos.csv", "minari=mine/swing-v0", *env) == 0
    first = minari.load_dataset("mine/swing-v0")[0]
    assert np.array_equal(first.observations, EPISODES[0].observations)
    assert np.array_equal(first.actions, EPISODES[0].actions[:-1]) and first.truncations[-1]
    assert imitate("check", "demos.path=my demos.csv", "minari=mine/swing-v0") == 1


@pytest.mark.parametrize("storage", ["hdf5", "arrow", "parquet"])
def test_a_minari_dataset_by_id_or_folder(capsys, storage):
    write_minari("mine/swing-v0", "Pendulum-v1", EPISODES, storage)
    for path in ("mine/swing-v0", "minari/mine/swing-v0", "minari/mine/swing-v0/data"):
        found = report(capsys, f"demos.path={path}", "env=pendulum")
        assert (found["digest"], found["findings"]) == (digest(EPISODES), [])


@pytest.mark.parametrize("storage", ["hdf5", "arrow"])
def test_minari_s_nested_observations_and_jpeg_frames(storage):
    frames = np.stack([np.full((40, 40, 3), 50 * step, np.uint8) for step in range(4)])
    space = gym.spaces.Dict(
        image=gym.spaces.Box(0, 255, (40, 40, 3), np.uint8), n=gym.spaces.Discrete(4)
    )
    flags = np.array([False, False, True])
    episode = EpisodeBuffer(
        observations={"image": frames, "n": np.arange(4)},
        **{
            "actions": np.zeros(3, int),
            "rewards": np.ones(3),
            "terminations": flags,
            "truncations": flags & False,
        },
    )
    with warnings.catch_warnings(action="ignore"):
        spaces = {"observation_space": space, "action_space": gym.spaces.Discrete(2)}
        minari.create_dataset_from_buffers("frames-v0", [episode], data_format=storage, **spaces)
    (loaded,) = load_demos("frames-v0")
    assert np.allclose(loaded.next_observations["image"], frames[1:], atol=2)
    assert loaded.observations["n"].tolist() == [0, 1, 2] and loaded.terminated


def test_training_records_warnings_and_repairs(capsys):
    overrides = ["env=pendulum", *TINY["sac"], "demos.path=my demos.csv", "demos.skip_steps=1"]
    assert imitate("train", *overrides, "hydra.run.dir=run") == 0
    summary = summary_of("run")
    assert [finding["code"] for finding in summary["demos_findings"]] == [
        "timeout_flagged_terminal"
    ]
    assert summary["demos_repairs"] == ["demos.skip_steps=1", "timeout_flagged_terminal"]
    assert summary["demos_digest"] == digest(EPISODES)
    assert "warning: timeout_flagged_terminal" in capsys.readouterr().out
    assert imitate("train", "resume=run", "steps=600") == 0


def test_training_stops_on_an_error(capsys):
    tree = d4rl(without_last(EPISODES))
    del tree["next_observations"]
    tree["actions"][205] = np.nan
    write_npz(Path("hole"), tree)
    assert imitate("train", "env=pendulum", "demos.path=hole") == 1
    assert "non_finite" in (message := capsys.readouterr().err) and "episode 1, step 5" in message


def test_it_needs_no_torch():
    assert "No findings" in imitate_without_torch("check", "env=hopper").stdout


def test_a_label_is_printed_on_a_terminal_that_lacks_its_letters():
    rows = [f"{n // 4},{n},{n % 3},très bien" for n in range(8)]
    Path("mine.csv").write_text("\n".join(["episode,obs,action,quality", *rows]), encoding="utf-8")
    command, narrow = [*COMMAND, "check", "demos.path=mine.csv"], {"PYTHONIOENCODING": "ascii"}
    printed = subprocess.run(command, env=os.environ | narrow, capture_output=True, check=True)
    assert rb"tr\xe8s bien" in printed.stdout
