"""A resumed DAgger run has the expert that it began with."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from stable_baselines3 import PPO

from imitation import load_policy
from imitation.data.storage import CHECKPOINT
from tests.agents.test_dagger import SMALL
from tests.experts.test_experts import pendulum, saved
from tests.support import ROOT, bits, imitate, summary_of

RUN = ["train", *SMALL, "env=pendulum", "schedule.evaluate_every=1e9", "hydra.run.dir=run"]
RUN += ["schedule.episodes=1", "schedule.final_episodes=1"]
RESUME = ["train", "resume=run", "steps=192"]
EXPERTS = ROOT / "scripts" / "experts"
CONTROL = {}
GENERATOR = np.random.default_rng(0)


def controller(observation):
    if observation[2] > CONTROL.get("only_above", -np.inf):
        return CONTROL["gain"] * observation[2] + CONTROL["noise"] * GENERATOR.normal()
    return original(observation)


def original(observation):
    return -0.2 * observation[2]


def last_labels():
    """The observations of the resumed part, and their torques."""
    saved = CHECKPOINT.load(Path("run/checkpoint.safetensors"))["algorithm"]["replay"]["columns"]
    assert len(saved["actions"]) == 192
    return np.asarray(saved["observations"][128:]), 2 * np.asarray(saved["actions"][128:])


@pytest.mark.parametrize("is_run", [False, True])
def test_a_policy_may_be_replaced_or_removed(pendulum_run, is_run):
    shutil.copytree(pendulum_run, "teacher")
    expected = load_policy("teacher")
    assert imitate(*RUN, f"expert=teacher{'' if is_run else '/policy.safetensors'}") == 0
    shutil.copy(EXPERTS / "pendulum.safetensors", "teacher/policy.safetensors")
    assert imitate("train", "resume=run", "steps=160") == 0
    shutil.rmtree("teacher")
    assert imitate(*RESUME) == 0
    observations, torques = last_labels()
    assert torques == pytest.approx(expected.act_on_batch(observations), abs=1e-5)


@pytest.mark.parametrize("statistics", [None, "vecnormalize.pkl"])
def test_a_zip_and_its_statistics_may_be_replaced(statistics):
    predict = saved(PPO, pendulum, statistics=statistics)
    assert imitate(*RUN, "expert=model.zip") == 0
    saved(PPO, pendulum, statistics="vecnormalize.pkl", normalize={"epsilon": 5}, use_sde=True)
    assert imitate(*RESUME) == 0
    observations, torques = last_labels()
    assert torques == pytest.approx(predict(observations), abs=1e-4)


@pytest.mark.parametrize(
    ("noise", "change"),
    [(0, {"gain": -0.21}), (0, {"gain": 0, "only_above": 3}), (0.1, {"gain": 0.2})],
)
def test_a_function_that_answers_differently_is_refused(capsys, monkeypatch, noise, change):
    monkeypatch.setattr(f"{__name__}.CONTROL", {"gain": -0.2, "noise": noise})
    assert imitate(*RUN, f"expert={__name__}:controller") == 0
    assert imitate("train", "resume=run", "steps=160") == 0
    CONTROL.update(change)
    assert imitate(*RESUME) == 1
    assert "no longer answers as it did" in capsys.readouterr().err
    assert summary_of("run")["status"] == "finished"
    assert imitate(*RUN[:-3], f"expert={__name__}:controller", "init=run", "hydra.run.dir=new") == 0
    if not noise:
        assert imitate(*RESUME, f"expert={__name__}:original") == 0


def test_a_run_without_a_copy_resumes_with_its_own_expert_only():
    shutil.copy(EXPERTS / "pendulum.safetensors", "teacher.safetensors")
    assert imitate(*RUN, "expert=teacher.safetensors") == 0
    shutil.rmtree("run/kept_expert")  # As release 1.1 left it.
    Path("teacher.safetensors").rename("moved.safetensors")
    shutil.copy(EXPERTS / "pendulum_ppo.safetensors", "teacher.safetensors")
    assert imitate(*RESUME) == 1
    assert imitate(*RESUME, "expert=moved.safetensors") == 0
    assert bits(load_policy("run/kept_expert")) == bits(load_policy("moved.safetensors"))


def test_a_refused_start_leaves_the_copy_of_the_run_that_is_there():
    assert imitate(*RUN, f"expert={EXPERTS}/pendulum.safetensors") == 0
    assert imitate(*RUN, f"expert={EXPERTS}/pendulum_ppo.safetensors") == 1
    assert imitate(*RESUME, f"expert={EXPERTS}/pendulum_ppo.safetensors") == 1
    kept = load_policy("run/kept_expert")
    assert bits(kept) == bits(load_policy(EXPERTS / "pendulum.safetensors"))
