"""An agent learns the same from a reward of any level and unit."""

import numpy as np
import pytest
import torch
from pytest import approx

from imitation.agents.reward_scale import RewardScale
from imitation.data.experience import Batch
from tests.support import tiny, trained


def rows(returns, discounts):
    known = {"returns": torch.tensor(returns), "discounts": torch.tensor(discounts)}
    return Batch(**dict.fromkeys(Batch._fields) | known)


def test_worked_numbers():
    # One step of 1, two steps of 3 each, and 2 for ever: a mean of 2 and a variance of 2/3.
    batch, scale = rows([1.0, 4.5, 4.0], [0.5, 0.25, 0.0]), RewardScale(gamma=0.5)
    scale.update(batch)
    assert (scale.mean, scale.deviation**2) == approx((2, 2 / 3))
    assert scale.standardized(batch).returns * scale.deviation == approx([-1, 1.5, 0])


@pytest.mark.parametrize("level", [0.0, 7.0])
def test_a_flat_reward_stays_flat(level):
    batch, scale = rows([level] * 3, [0.9] * 3), RewardScale(gamma=0.9)
    scale.update(batch)
    assert scale.standardized(batch).returns == approx([0] * 3, abs=1e-4)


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
