import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import imitation
from imitation.rewards import GAIL
from imitation.runs.folder import RunFolder
from tests.support import (
    ROOT,
    TINY,
    bits,
    built,
    imitate,
    imitate_in_subprocess,
    summary_of,
    tiny,
    trained,
)


def test_evaluate_repeats_the_final_score_of_a_moved_run(pendulum_run, capsys):
    shutil.copytree(pendulum_run, "a, b=c")
    assert imitate("evaluate", "run=a, b=c", "format=json") == 0
    assert json.loads(capsys.readouterr().out)["score"] == summary_of(pendulum_run)["score"]
    assert imitate("evaluate", "run=a, b=c", "seed=3", "episodes=12") == 0
    assert "gail+proximity+bc on Pendulum-v1, 12 episodes: score" in capsys.readouterr().out


def test_recorded_episodes_are_the_policys_own_and_can_be_imitated(pendulum_run):
    assert imitate("record", f"run={pendulum_run}", "episodes=3", "out=new/it's mine.npz") == 0
    episodes, policy = (
        imitation.load_demos("new/it's mine.npz"),
        imitation.load_policy(pendulum_run),
    )
    assert [len(episode) for episode in episodes] == [200] * 3
    assert np.allclose(policy.act(episodes[2].observations[9]), episodes[2].actions[9], atol=1e-5)
    arguments = ["env=pendulum", *TINY["bc"], "demos.path=new/it's mine.npz", "hydra.run.dir=run"]
    assert imitate("train", *arguments) == 0
    assert summary_of("run")["demos_episodes"] == 3


@pytest.mark.parametrize("env", ["cartpole", "pendulum"])
def test_the_loaded_policy_and_reward_are_those_that_training_ended_with(env):
    overrides = [f"env={env}", *TINY["sac"], "discriminator.spectral_norm=true"]
    overrides += ["reward_model.normalize_returns=true"]
    imitate("train", *overrides, "hydra.run.dir=run")
    algorithm = trained(*overrides)
    episode = algorithm.demonstrations.episodes[0]

    action = imitation.load_policy("run").act(episode.observations[0].tolist())
    assert gym.make(algorithm.environment.id).action_space.contains(action)
    assert action == algorithm.agent.final_policy.act(episode.observations[0])

    reward = imitation.load_reward("run")
    rewards = reward(episode.observations, episode.actions, episode.next_observations)
    expected = algorithm.reward_model.reward(algorithm.demos[np.arange(len(episode))])
    assert np.array_equal(rewards, expected)


def test_loaded_models_explain_wrong_shapes(pendulum_run):
    with pytest.raises(imitation.ImitationError, match=r"\(2, 3\).*\(3,\)"):
        imitation.load_policy(pendulum_run).act(np.zeros((2, 3)))
    with pytest.raises(imitation.ImitationError, match=r"\[5, 4, 5\] rows"):
        imitation.load_reward(pendulum_run)(np.zeros((5, 3)), np.zeros((4, 1)), np.zeros((5, 3)))


def test_stored_models_name_no_module(pendulum_run):
    for name in ("policy", "reward", "checkpoint"):
        assert b"imitation." not in (pendulum_run / f"{name}.safetensors").read_bytes()


def test_a_run_without_a_learned_reward_says_so():
    imitate("train", "env=pendulum", *TINY["bc"], "hydra.run.dir=run")
    with pytest.raises(imitation.ImitationError, match="learned none"):
        imitation.load_reward("run")


def test_runs_started_in_the_same_second_get_folders_of_their_own(monkeypatch):
    import hydra.core.utils

    class Frozen(hydra.core.utils.datetime):
        @classmethod
        def now(cls):
            return cls(2030, 1, 1)

    monkeypatch.setattr(hydra.core.utils, "datetime", Frozen)
    for _ in range(2):
        assert imitate("train", "env=pendulum", *TINY["bc"], "name=../a/b") == 0
    assert len(list(Path("outputs/2030-01-01").glob("00-00-00-*/summary.json"))) == 2


def test_the_script_is_the_command():
    arguments = ["env=pendulum", *TINY["bc"], "hydra.run.dir=run"]
    subprocess.run([sys.executable, ROOT / "scripts" / "train.py", *arguments], check=True)
    assert summary_of("run")["status"] == "finished"


def test_every_public_name_exists():
    assert all(getattr(imitation, name).__name__ == name for name in imitation.__all__)


def test_the_manuals_reward_model_trains_from_outside_the_package(monkeypatch):
    example = ROOT / "docs" / "example"
    monkeypatch.syspath_prepend(example)
    arguments = [*tiny("sac", "nearest"), "reward_model.sharpness=2", "hydra.run.dir=run"]
    assert imitate("train", "--config-dir", example, *arguments) == 0
    assert summary_of("run")["method"] == "nearest"
    shown = imitation.load_demos(summary_of("run")["demos_path"])[0]
    reward, steps = imitation.load_reward("run"), (shown.observations[:9], shown.actions[:9])
    assert reward(*steps, shown.observations[:9]).min() > 0.99
    assert reward(*steps, shown.observations[:9] + 5).max() < 0.01


def test_the_manuals_agent_and_networks_resume_exactly(monkeypatch):
    monkeypatch.syspath_prepend(example := ROOT / "docs" / "example")
    command = ["train", "--config-dir", example, "env=pendulum", "agent=reinforce"]
    command += ["policy=fourier", "discriminator=fourier", "guidance.warm_start_updates=5"]
    command += ["keep=last"]  # A trial ends every budget, so the two runs would differ in one.
    assert imitate(*command, "steps=1024", "hydra.run.dir=unbroken") == 0
    assert imitate(*command, "steps=512", "hydra.run.dir=run") == 0
    assert imitate("train", "resume=run", "steps=1024") == 0
    for load in (imitation.load_policy, lambda run: imitation.load_reward(run).function):
        assert bits(load("run")) == bits(load("unbroken"))


def test_a_new_process_opens_the_users_own_networks(monkeypatch):
    monkeypatch.syspath_prepend(example := ROOT / "docs" / "example")
    command = ["train", "--config-dir", example, "env=pendulum", "agent=reinforce", "steps=512"]
    command += ["policy=fourier", "reward_model=nearest", "guidance=none", "hydra.run.dir=run"]
    assert imitate(*command) == 0
    monkeypatch.setenv("PYTHONPATH", f"{ROOT}{os.pathsep}{example}")
    imitate_in_subprocess("evaluate", "run=run", check=True)
    assert "module=NAME" in imitate_in_subprocess("export", "run=run", "out=policy.pt2").stderr
    imitate_in_subprocess("export", "run=run", "out=policy.pt2", "module=fourier", check=True)
    reuse = [*tiny("sac", "saved"), "reward_model.path=run", "reward_model.module=nearest"]
    imitate_in_subprocess("train", *reuse, check=True)


@pytest.mark.parametrize("name", ["config.yaml", "metrics.jsonl", "summary.json", "curve.png"])
def test_a_run_overwrites_none_of_the_users_files(capsys, name):
    Path(name).write_text("{}")
    assert imitate("train", *tiny("sac", "constant"), "hydra.run.dir=.") == 1
    assert f"would overwrite {name}" in capsys.readouterr().err
    assert Path(name).read_text() == "{}"


def test_a_run_that_was_killed_before_its_summary_is_not_in_its_own_way():
    command = ["train", *tiny("sac", "constant"), "hydra.run.dir=run"]
    Path("run").mkdir()
    RunFolder("run").write_config(built(*command[1:]).config)
    Path("run/metrics.jsonl").touch()
    assert imitate(*command) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train --multrun", "Did you mean --multirun?"),
        ("train guidance=none guidance.demo_share=0.5", "Add guidance=bc."),
        ("train env=pendulum device=meta", "device=meta is not available here"),
        ("evaluate run={run} video=clip", "exists already"),
    ],
)
def test_a_slip_is_named(pendulum_run, capsys, arguments, message):
    Path("clip.mp4").touch()
    assert imitate(*arguments.format(run=pendulum_run).split()) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    "flags", ["-c job", "--cfg=job", "--cfg job --resolve", "-c job --resol", "-cd a=b -c job"]
)
def test_flags_may_stand_between_overrides(capsys, flags):
    Path("a=b").mkdir()
    assert imitate("train", "seed=7", *flags.split(), "env=pendulum") == 0
    config = capsys.readouterr().out
    assert "seed: 7" in config
    assert "Pendulum-v1" in config


def test_a_sweep_may_be_asked_for_between_overrides():
    after = [*TINY["bc"], "hydra.sweep.dir=sweep"]
    assert imitate("train", "env=pendulum", "seed=0,1", "-m", *after) == 0
    assert len(list(Path("sweep").rglob("summary.json"))) == 2


def test_a_method_without_a_name_takes_its_class_s():
    class Sharper(GAIL):
        pass

    assert (Sharper.name, GAIL.name) == ("sharper", "gail")


def test_keys_of_a_discriminator_that_nothing_makes_are_refused(capsys):
    assert imitate("train", *tiny("sac", "pwil"), "discriminator.inputs=state") == 1
    assert "since pwil has no discriminator" in capsys.readouterr().err


def test_record_plays_earlier_policies_and_noise_in_the_order_given(pendulum_run):
    options = ["at=0,600", "noise=0,1", "episodes=1", "out=ranked.npz"]
    assert imitate("record", f"run={pendulum_run}", *options) == 0
    policies = [imitation.load_policy(pendulum_run / "snapshots" / "0.safetensors")] * 2
    policies += [imitation.load_policy(pendulum_run)] * 2
    episodes = imitation.load_demos("ranked.npz")
    followed = [
        np.allclose(policy.act_on_batch(episode.observations), episode.actions, atol=1e-5)
        for policy, episode in zip(policies, episodes, strict=True)
    ]
    assert followed == [True, False, True, False]
    assert len({episode.observations[0].tobytes() for episode in episodes}) == 4
