"""An agent learns the same from a reward of any level and unit, and measures its own scales."""

from pathlib import Path

import numpy as np
import pytest
import torch
from pytest import approx

from imitation.agents.reward_scale import RewardScale
from imitation.data.experience import Batch
from imitation.demos.episodes import Episode
from imitation.demos.native import save_demos
from imitation.nets.normalizer import CLIP
from tests.support import TINY, buffer_of, build, tiny, trained, transitions


def rows(returns, discounts):
    known = {"returns": torch.tensor(returns), "discounts": torch.tensor(discounts)}
    return Batch(**dict.fromkeys(Batch._fields) | known)


def test_worked_numbers():
    # One step of 1, two steps of 3 each, and 2 for ever: a mean of 2 and a variance of 2/3.
    batch, scale = rows([1.0, 4.5, 4.0], [0.5, 0.25, 0.0]), RewardScale(0.5, memory=300)
    standardized = scale.standardize(batch)
    assert (scale.mean, scale.deviation**2) == approx((2, 2 / 3))
    assert standardized.returns * scale.deviation == approx([-1, 1.5, 0])


@pytest.mark.parametrize("level", [0.0, 7.0])
def test_a_flat_reward_stays_flat(level):
    batch, scale = rows([level] * 3, [0.9] * 3), RewardScale(0.9, memory=300)
    assert scale.standardize(batch).returns == approx([0] * 3, abs=1e-4)


def weights_after(agent, factor, *overrides):
    wrapper = f"{{_target_:tests.toys.ScaledReward,_partial_:true,factor:{factor}}}"
    task = tiny(agent, "env", "cartpole" if agent == "dqn" else "pendulum")
    policy = trained(*task, f"env.training_wrappers=[{wrapper}]", *overrides).agent.policy
    return torch.nn.utils.parameters_to_vector(policy.parameters()).detach().numpy()


@pytest.mark.parametrize("agent", ["sac", "td3", "ddpg", "dqn", "ppo"])
def test_a_reward_times_100_or_a_hundredth_teaches_the_same(agent):
    usual = weights_after(agent, 1)
    for factor in (100, 0.01):
        assert np.abs(weights_after(agent, factor) - usual).max() < 1e-4


def test_without_standardising_it_does_not():
    usual, large = (weights_after("sac", f, "agent.standardize_rewards=false") for f in (1, 100))
    assert np.abs(large - usual).max() > 1e-3


def test_a_normaliser_is_widened_only_where_rows_lie_beyond_its_reach():
    normalizer = build("env=pendulum").agent.policy.normalizer
    normalizer.shift[:], normalizer.scale[:] = 1, 10
    rows = torch.tensor([[1.1, 1.0, 4.0], [0.9, 1.0, -2.0]])
    assert normalizer.widen(rows, reach=2)
    assert normalizer.scale.tolist() == approx([10, 10, 2 / 3])
    assert not normalizer.widen(rows, reach=2.1)


def test_an_expert_that_holds_still_does_not_blind_the_policy():
    still = np.zeros((200, 3), np.float32) + np.float32([1, 0, 0])
    save_demos(
        Path("still.npz"), [Episode(still, np.zeros((200, 1), np.float32), None, still, False)]
    )
    algorithm = trained("env=pendulum", *TINY["sac"], "demos.path=still.npz")
    seen = algorithm.agent.policy.normalizer(algorithm.replay.all().observations)
    assert (seen.abs() == CLIP).float().mean() < 0.01


def test_returns_are_short_where_exploring_soon_ends_an_episode():
    agent = build("env=pendulum").agent
    for life, steps in ((8, 1), (20, 3), (500, agent.n_step)):
        falls = (np.arange(1, 1001) % life == 0)[:, None]
        assert agent.return_steps(buffer_of(transitions((1000, 1), terminated=falls))) == steps
