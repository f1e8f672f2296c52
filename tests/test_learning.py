"""The presets learn, and their controls do not."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import imitation
from imitation.demos.native import save_demos
from tests.support import COMMAND, imitate, scripted_episodes, summary_of

slow = pytest.mark.slow


def run(*overrides, folder="run"):
    arguments = [*overrides, "schedule.evaluate_every=1e9", f"hydra.run.dir={folder}"]
    assert imitate("train", *arguments) == 0
    return summary_of(folder)


@slow
def test_the_main_job_teaches_hopper_from_one_demonstration():
    with subprocess.Popen([*COMMAND, "train", "hydra.run.dir=run"]) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    assert usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) < 700e6
    summary = summary_of("run")
    assert summary["demos_episodes"] == 1 and summary["env_steps"] <= 40_000
    assert summary["score"] >= 0.9


@slow
def test_walker2d_needs_the_discriminator():
    gail = run("env=walker2d")["score"]
    constant = run("env=walker2d", "reward_model=constant", folder="control")["score"]
    assert gail >= 0.85 and gail >= constant + 0.3


@pytest.mark.parametrize(
    ("env", "agent"),
    [
        *[("cartpole", "sac"), ("cartpole", "ppo"), ("pendulum", "sac")],
        pytest.param("pendulum", "ppo", marks=slow),
    ],
)
def test_gail_learns_without_guidance(env, agent):
    assert run(f"env={env}", f"agent={agent}", "guidance=none")["score"] >= 0.9


@slow
@pytest.mark.parametrize("agent", ["sac", "ppo"])
def test_a_constant_reward_does_not_learn_pendulum(agent):
    overrides = ["env=pendulum", f"agent={agent}", "guidance=none", "reward_model=constant"]
    assert run(*overrides)["score"] < 0.5


def agreement_with_a_demonstrator_that_falls(*overrides):
    """The share of right pushes, on its states and on those that the policy itself reaches."""
    save_demos(Path("falls.npz"), scripted_episodes("CartPole-v1", lambda env, state: 1, 10))
    run("env=cartpole", "guidance=none", "demos.path=falls.npz", *overrides)
    policy = imitation.load_policy("run")
    shown = np.concatenate([episode.observations for episode in imitation.load_demos("falls.npz")])
    own = scripted_episodes("CartPole-v1", lambda env, state: policy.act(state), 20)
    return min(policy.act_on_batch(shown).mean(), np.concatenate([e.actions for e in own]).mean())


@pytest.mark.parametrize("agent", ["sac", "ppo"])
def test_a_demonstrator_that_falls_is_imitated(agent):
    assert agreement_with_a_demonstrator_that_falls(f"agent={agent}") >= 0.95


@slow
@pytest.mark.parametrize("agent", ["sac", "ppo"])
def test_an_agent_that_only_survives_does_not_imitate_it(agent):
    assert agreement_with_a_demonstrator_that_falls(f"agent={agent}", "reward_model=constant") < 0.7
