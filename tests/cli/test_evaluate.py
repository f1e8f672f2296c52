"""Snapshots, changed envs, noise, and grids of them."""

import json
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete
from pytest import approx

from imitation import ImitationError, MlpPolicy, Spaces, Stream, load_policy
from imitation.training.noise import NoisyPolicy
from tests.report.made_up import table
from tests.support import imitate, rows_of, summary_of


def results(capsys, run, *arguments):
    assert imitate("evaluate", f"run={run}", "format=json", *arguments) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_a_snapshot_scores_what_the_run_logged_then(pendulum_run, capsys):
    logged = [row for row in rows_of(pendulum_run) if "eval/score" in row][:2]
    found = results(capsys, pendulum_run, "at=0,250", "episodes=1")
    assert [each["at"] for each in found] == [row["env_steps"] for row in logged]
    assert [each["score"] for each in found] == approx([row["eval/score"] for row in logged])


def test_a_changed_env_gives_the_return_of_playing_in_it(pendulum_run, capsys):
    (result,) = results(capsys, pendulum_run, "+env.kwargs.g=2", "episodes=1")
    env, policy, total = gym.make("Pendulum-v1", g=2), load_policy(pendulum_run), 0
    observation, _ = env.reset(seed=Stream(0, "evaluation").seed())
    for _ in range(200):
        observation, reward, *_ = env.step(policy.act(observation))
        total += reward
    assert result["return_mean"] == approx(total, rel=1e-4)
    assert result["random_return"] != summary_of(pendulum_run)["random_return"]


def test_a_grid_joins_its_run_in_one_report(pendulum_run, capsys):
    shutil.copytree(pendulum_run, "sweep/run")
    grid = ["+env.kwargs.g=7,13", "action_noise=0,1", "episodes=2", "out=sweep/changed"]
    found = results(capsys, "sweep", *grid)
    assert len({each["return_mean"] for each in found}) == 4
    assert results(capsys, "sweep", *grid) == found  # Evaluations are not taken for runs.
    assert imitate("report", "runs=sweep", "metric=return", "x=env.kwargs.g") == 0
    own, *changed = table("scores")
    assert [row["task"] for row in changed] == [
        f"Pendulum-v1 g={g} action_noise={noise}" for g in (7, 13) for noise in (0.0, 1.0)
    ]
    assert {row["setting"] for row in changed} == {f"{own['setting']} zero-shot"}
    assert [float(row["mean"]) for row in changed] == [each["return_mean"] for each in found]
    assert Path("sweep/report/versus.pdf").exists()


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        ("env.id=CartPole-v1", "observation space is not the policy's"),
        ("env=cartpole", "observation space is not the policy's"),
        ("+env.kwargs.gravity=1", "gravity"),
        ("env.kwarg.g=1", "Did you mean env.kwargs?"),
        ("env.id.a=1", "id is not a section"),
        ("~env.kwargs.g", "no env.kwargs.g to remove"),
        ("env.num_envs=3", "changes only training"),
        ("+env.kwargs.g=range(0,1000000000)", "from 1 to 1,000 cells"),
        ("+env.kwargs.g=interval(1,2)", "has no steps"),
        ("+env.kwargs.g=[1", "env.kwargs.g"),
        ("action_noise=-1", "action_noise=-1 is not valid"),
        ("at=best", "at=best is not valid"),
        ("at=0 video=true", "as it ended"),
    ],
)
def test_a_mistake_is_explained(pendulum_run, capsys, arguments, phrase):
    assert imitate("evaluate", f"run={pendulum_run}", *arguments.split()) == 1
    assert phrase in capsys.readouterr().err


class Echo(MlpPolicy):
    """Remembers what it saw, and takes one action."""

    def __init__(self, observations, actions, action):
        super().__init__(Spaces(observations, actions), 0.0, False)
        self.action = action

    def begin(self, seeds):
        def act(observations, places):
            self.seen = self.spaces.observations.encode(observations)
            return np.array([self.action] * len(observations))

        return act


def test_noise_has_the_size_that_is_asked_for():
    space = Dict(cell=Discrete(2), place=Box(-9, 9, (1,)))
    seen = [{"cell": 1, "place": np.ones(1, np.float32)}] * 4000
    policy = Echo(space, Box(0, 20, (1,)), [10.0])
    actions = NoisyPolicy(policy, 0.5, 0.1, seed=0).begin([])(seen, [])
    assert policy.seen.mean(axis=0) == approx([0, 1, 1], abs=0.03)
    assert policy.seen.std(axis=0) == approx([0, 0, 0.5], abs=0.03)
    assert (actions.mean(), actions.std()) == approx((10, 1), abs=0.05)

    choices = NoisyPolicy(Echo(space, Discrete(4), 2), 0, 0.4, seed=0).begin([])(seen, [])
    assert np.bincount(choices) / 4000 == approx([0.1, 0.1, 0.7, 0.1], abs=0.02)
    with pytest.raises(ImitationError, match="observations are discrete"):
        NoisyPolicy(Echo(Discrete(3), Discrete(2), 0), 0.1, 0, seed=0)
