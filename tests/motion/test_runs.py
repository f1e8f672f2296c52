"""From a model and a clip to a run, a video and a controller."""

import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from pytest import approx

import imitation
from tests.motion import bodies
from tests.resuming import resumed_exactly
from tests.support import TINY, build, imitate, outcome, summary_of, transitions

SMALL = [*(each for each in TINY["sac"] if "guidance" not in each), "env.seconds=0.5"]


def train(*overrides, out="run"):
    return imitate("train", *bodies.overrides(), *SMALL, *overrides, f"hydra.run.dir={out}")


def test_the_reward_is_a_sum_of_named_terms():
    keys = [f"reward_model.weights.{term}=0" for term in ("limbs", "drift", "velocity")]
    model = build(*bodies.overrides(), *SMALL, *keys).reward_model
    errors = np.zeros((1, 63))
    errors[0, 30 + 1], errors[0, 30 + 7] = 0.1, 2  # A lean, and a spin.
    errors[0, 30 + 10] = model.tracking.precisions[30 + 10, 0] ** -0.5  # One width of an angle.
    rows = transitions((1,), next_observations=errors, actions=np.full((1, 8), 0.6))
    expected = 0.15 * math.exp(-0.25) + 0.05 * math.exp(-4) + (0.15 + 0.4) * math.exp(-1)
    assert model.reward(rows).item() == approx(math.exp(-0.5) * expected)


@pytest.mark.parametrize("keys", [["env.randomize=1"], ["reward_model=gail", "env.tracks=false"]])
def test_it_resumes_exactly(keys):
    assert resumed_exactly(*bodies.overrides(), *SMALL, *keys).finished


def test_a_run_says_how_it_moves_and_opens_from_anywhere(capsys, monkeypatch):
    assert train() == 0
    run, summary = imitation.load_run("run"), summary_of("run")
    assert (summary["method"], summary["recipe"], summary["env"]) == (
        "tracking",
        "motion",
        "robot/dog",
    )
    assert summary["clip_speed"] == approx(bodies.SPEED, abs=0.01)
    assert f"pose error {summary['pose_error']:.3f}" in capsys.readouterr().out
    assert [key for key, value in run.config.items() if value == "auto"] == ["demos.select"]
    assert run.config["env.stiffness"] == [60] * 8
    Path("trot.npz").unlink()
    monkeypatch.chdir(run.path / "demos")
    env = run.make_env()
    assert env.action_space.contains(run.policy.act(env.reset(seed=0)[0]))
    assert imitate("evaluate", f"run={run.path}", "format=json") == 0
    assert json.loads(capsys.readouterr().out)["pose_error"] == summary["pose_error"]
    assert (
        imitate("evaluate", f"run={run.path}", "env.push=9", "env.push_every=0.1", "format=json")
        == 0
    )
    assert json.loads(capsys.readouterr().out)["speed"] > summary["speed"] + 1


def test_a_stored_run_goes_on_with_a_moved_model_and_a_sweep_skips_it():
    assert train() == 0
    shutil.copytree("run", "copy")
    assert imitate("train", "resume=copy", "steps=768") == 0
    Path("dog.xml").rename("moved.xml")
    assert imitate("train", "resume=run", "steps=768", "env.model=moved.xml") == 0
    assert outcome("run") == outcome("copy")
    sweep = ["train", "-m", *bodies.overrides(), *SMALL, "seed=0", "hydra.sweep.dir=sweep"]
    assert (
        imitate(*sweep)
        == imitate(*sweep)
        == imitate("report", "runs=sweep", "metric=pose_error")
        == 0
    )


def test_with_a_task_the_policy_has_no_phase_and_is_given_a_speed():
    assert train("reward_model.env_weight=0.5", "env.speeds=[0.2,0.8]") == 0
    run = imitation.load_run("run")
    assert run.summary["method"] == "gail+proximity+env"
    assert 0.2 < run.summary["commanded_speed"] < 0.8
    observation, _ = run.make_env().reset(options={"speed": 0.25})
    assert observation[30:].tolist() == [0.25, 0, 0, 0]


def test_an_export_has_all_that_a_controller_needs():
    assert train() == imitate("export", "run=run", "out=policy.pt2") == 0
    told, act = (
        json.loads(Path("policy.json").read_text()),
        torch.export.load("policy.pt2").module(),
    )
    env = imitation.load_run("run").make_env()
    observation, _ = env.reset(seed=0, options={"frame": 3})
    (clip,), data = told["clips"], env.unwrapped.data
    assert observation[30:60] == approx(observation[:30] - clip["states"][3], abs=1e-6)
    assert observation[slice(*told["state"]["angles"])] == approx(
        [data.joint(j).qpos[0] for j in told["joints"]]
    )
    action = act(torch.as_tensor(observation)[None])[0].numpy()
    env.step(action)
    assert data.ctrl[::-1] == approx(clip["targets"][3] + told["action_range"] * action)
    assert (data.time, told["stiffness"], told["torque_limits"]) == (
        approx(1 / told["rate"]),
        [60] * 8,
        [[-30, 30]] * 8,
    )


def test_the_video_has_a_ghost_and_check_draws_the_clip(capsys):
    assert train() == 0
    if imitate("evaluate", "run=run", "video=run.gif", "episodes=1"):
        assert "no working GL" in capsys.readouterr().err
        pytest.skip("needs a GL library")
    assert imitate("check", *bodies.overrides(), "plot=clip.png") == 0
    filmed, drawn = (
        np.array(Image.open(n).convert("RGB"), int)[:270] for n in ("run.gif", "clip.png")
    )
    ghostly = [
        ((each[..., 2] > 150) & (each[..., 2] > each[..., 0] + 60)).sum()
        for each in (filmed, drawn)
    ]
    assert ghostly[0] > 100 > ghostly[1] and not np.array_equal(drawn[:, :360], drawn[:, 360:720])


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("demos.columns=2:8", "does not apply to a motion clip"),
        ("demos.path=null", "Give demos.path"),
        ("env.model=none.xml", "There is no file"),
        ("env.stiffness=[1,2]", "one for each of the 8 joints"),
        ("env.mass_spread=0.3", "env.randomize"),
        ("agent=bc", "agent=sac"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(override, words, capsys):
    assert imitate("train", *bodies.overrides(), override) == 1
    assert words in capsys.readouterr().err


@pytest.mark.long
def test_it_learns_to_move_at_the_clips_speed():
    keys = ["steps=12000", "keep=last", "env.seconds=4", "agent.critic_hidden_sizes=[128,128]"]
    assert imitate("train", *bodies.overrides(), *keys, "hydra.run.dir=run") == 0
    run = imitation.load_run("run")
    assert run.summary["survival_rate"] == 1
    assert run.summary["speed_error"] < run.metrics[0]["eval/speed_error"] / 2
