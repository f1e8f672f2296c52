"""What release 1.2 stored: runs that it left halfway, a robot's run, marks, takes and labels."""

import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import imitation
from imitation.demos.episodes import digest
from imitation.envs.rendering import gl_variables
from imitation.experts.person.page import Event, Page
from imitation.runs.folder import RunFolder
from tests.goals.carrying import demonstrated
from tests.support import bits, build, imitate, rows_of, summary_of
from tests.test_released import STORED, answers, read

RELEASE = STORED / "1.2"
with tarfile.open(RELEASE / "runs.tar.xz") as archive:
    ENDS = json.load(archive.extractfile("expected.json"))


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(RELEASE / "runs.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def nobody_plays(monkeypatch):
    monkeypatch.setattr(Page, "next_event", lambda *_: Event(tab="", command="stop"))
    for name, value in gl_variables().items():
        monkeypatch.setenv(name, value)


def taken_over(episodes):
    flags = [each.interventions for each in episodes]
    return [None if each is None else np.flatnonzero(each).tolist() for each in flags]


@pytest.mark.parametrize("name", ENDS)
def test_a_halfway_run_ends_as_that_release_ended_it(name, unpacked, monkeypatch):
    """The marks and the expert that they were given are gone. Another CPU rounds differently."""
    monkeypatch.syspath_prepend(RELEASE / "example")
    run, expected = RunFolder(shutil.copytree(unpacked / "runs" / name, "run")), {**ENDS[name]}
    moved = [f"env.model={unpacked / 'dog.xml'}"] * (expected["recipe"] == "motion")
    rows = rows_of("run")
    assert summary_of("run")["status"] == "interrupted"
    assert imitate("train", "resume=run", *moved) == 0
    end = expected.get("updates") or expected["env_steps"]
    last = shutil.copy(run.snapshot(end), "policy.safetensors")
    assert answers(Path(last)) == approx(expected.pop("last"), rel=1e-3, abs=1e-4)
    assert {key: summary_of("run")[key] for key in expected} == expected
    assert rows_of("run")[: len(rows)] == rows
    assert "not exact" not in Path("run/train.log").read_text()


def test_a_run_with_a_person_keeps_their_takeovers(unpacked, nobody_plays):
    run = shutil.copytree(unpacked / "runs" / "person", Path("run"))
    policy = bits(imitation.load_policy(run))
    assert imitate("train", "resume=run") == 0
    assert (summary_of(run)["status"], summary_of(run)["env_steps"]) == ("finished", 36)
    assert bits(imitation.load_policy(run)) == policy
    takes = imitation.load_demos(run / "takes")
    assert [(len(take), take.quality) for take in takes] == [(18, 1), (18, 0)]
    assert taken_over(takes) == [[8, 9, 10, 11]] * 2


def test_a_run_s_kept_expert_answers_as_the_original_did(unpacked):
    expected = read(RELEASE, "expected")["answers"]["gail/policy.safetensors"]
    kept = unpacked / "runs" / "dagger" / "kept_expert" / "policy.safetensors"
    assert answers(kept) == approx(expected, rel=1e-3, abs=1e-5)


def test_a_robot_s_finished_run_moves_and_exports_as_it_did(unpacked, capsys):
    run = shutil.copytree(unpacked / "finished", Path("run"))
    config = (run / "config.yaml").read_text()
    (run / "config.yaml").write_text(config.replace("/sample/dog.xml", str(unpacked / "dog.xml")))
    assert imitate("evaluate", "run=run", "format=json") == 0
    result = json.loads(capsys.readouterr().out)
    for key in ("pose_error", "speed", "clip_speed", "survival_rate", "closeness"):
        assert result[key] == approx(summary_of(run)[key], rel=0.02), key

    assert imitate("export", "run=run", "out=controller.pt2") == 0
    stored, today = read(unpacked, "controller"), read(Path(), "controller")
    (stored_clip,), (clip,) = stored.pop("clips"), today["clips"]
    for key in ("states", "targets"):
        assert np.array(clip[key]) == approx(np.array(stored_clip[key]), abs=1e-4), key
    for key in ("rate", "stiffness", "damping", "action_range", "middle"):
        assert today[key] == approx(stored.pop(key), abs=1e-6), key
    assert {key: today[key] for key in stored} == stored


@pytest.mark.parametrize(
    ("name", "labels", "weights", "takeovers"),
    [
        (
            "labelled.npz",
            ["good", "bad", "good", None],
            [2, 1, 1, 1],
            [None, None, [*range(22, 30)], None],
        ),
        ("marks.npz", [1, 0] * 3, [1] * 6, [None] * 6),
        ("takes.npz", [1, 0], [1] * 2, [None] * 2),
    ],
)
def test_episodes_keep_what_was_said_of_them(name, labels, weights, takeovers):
    episodes = imitation.load_demos(RELEASE / name)
    assert digest(episodes) == read(RELEASE, "expected")["digests"][name]
    assert [each.quality for each in episodes] == labels
    assert [each.weight for each in episodes] == weights
    assert taken_over(episodes) == takeovers


def test_recording_goes_on_from_stored_takes(nobody_plays, capsys):
    shutil.copy(RELEASE / "takes.npz", ".")
    assert imitate("record", "env=cartpole", "expert=person", "episodes=3", "out=takes.npz") == 0
    printed = capsys.readouterr().out
    assert "Take 3 of 3 waits" in printed and "2 takes, 1 successful, 19 steps" in printed


def test_stored_marks_are_counted_by_the_command_and_correct_a_new_goal(unpacked, capsys):
    shutil.copy(RELEASE / "marks.npz", ".")
    assert imitate("mark", f"run={unpacked / 'runs' / 'goal'}", "episodes=6") == 0
    assert "6 marked episodes, of which 3 succeeded" in capsys.readouterr().out
    goal = build(*demonstrated(), "success.marks=marks.npz").task.goal
    marked = imitation.load_demos("marks.npz")
    assert [goal.distance(each.next_observations).min() <= 1 for each in marked] == [
        True,
        False,
    ] * 3
