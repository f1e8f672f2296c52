import math

import pytest
import torch
from pytest import approx

from imitation.agents.ppo import clipped_surrogate, generalized_advantages, value_loss
from imitation.agents.td3 import saturation
from imitation.data.experience import Batch
from tests.support import build, toy


def test_advantages_decay_and_stop_at_an_episodes_end():
    errors = torch.tensor([[1.0, 1.0], [2.0, 2.0], [4.0, 4.0]])
    ended = torch.tensor([[False, False], [False, True], [False, False]])
    assert generalized_advantages(errors, ended, 0.5).tolist() == [[3, 2], [4, 2], [4, 4]]


@pytest.mark.parametrize(
    ("dual_clip", "expected"), [(None, [1.2, 0.5, -10, -0.8]), (3, [1.2, 0.5, -3, -0.8])]
)
def test_the_surrogate_is_pessimistic_down_to_the_dual_clip(dual_clip, expected):
    ratio, advantages = torch.tensor([10, 0.5, 10, 0.5]), torch.tensor([1.0, 1, -1, -1])
    assert clipped_surrogate(ratio, advantages, 0.2, dual_clip).tolist() == approx(expected)


def test_the_value_clip_gives_no_credit_for_moving_far():
    values, old, targets = torch.tensor([0.9]), torch.tensor([0.0]), torch.tensor([1.0])
    assert value_loss(values, old, targets, None).item() == approx(0.01)
    assert value_loss(values, old, targets, 0.2).item() == approx(0.64)


def constant(layer, values):
    weight, bias = layer
    weight.data.zero_()
    bias.data[:] = torch.as_tensor(values)


def one_row():
    zeros = torch.zeros(1, 1)
    return Batch(zeros, None, torch.tensor([1.0]), torch.tensor([0.5]), zeros, None, None)


@pytest.mark.parametrize(
    ("double", "dueling", "target"),
    [(False, False, 1 + 6 / 2), (True, False, 1 + 2 / 2), (True, True, 1 + (10 + 2 - 4) / 2)],
)
def test_dqn_targets(double, dueling, target):
    switches = [f"agent.double={double}", f"agent.dueling={dueling}"]
    agent = build(*toy("Count", discrete=True), "reward_model=env", "agent=dqn", *switches).agent
    constant(agent.policy.body[-1].parameters(), [1.0, 0.0])
    constant(agent.target.network.policy.body[-1].parameters(), [2.0, 6.0])
    if dueling:
        constant(agent.target.network.value.body[-1].parameters(), 10.0)
    assert agent.value_targets(one_row()).item() == approx(target)


def test_td3_takes_the_lower_target_critic_at_a_clipped_noisy_action():
    overrides = ["agent=td3", "agent.critic_hidden_sizes=[]", "agent.target_noise=100"]
    agent = build(*toy("Count"), "reward_model=env", *overrides).agent
    constant(agent.target_policy.network.body[-1].parameters(), 0.0)
    weight, bias = agent.target.network.body.layers[0]
    weight.data[:], bias.data[:, 0, 0] = 1, torch.tensor([9.0, 4.0])  # Q = s + a + bias.
    targets = {round(agent.value_targets(one_row()).item(), 4) for _ in range(20)}
    assert targets == {1 + (4 - 0.5) / 2, 1 + (4 + 0.5) / 2}


@pytest.mark.parametrize(("weight", "returns"), [(1, True), (0, False)])
def test_an_actor_that_is_deep_in_tanh_comes_back(weight, returns):
    overrides = ["agent=ddpg", f"agent.saturation_weight={weight}", "guidance=none"]
    agent = build(*toy("Count"), "reward_model=env", *overrides).agent
    constant(agent.policy.body[-1].parameters(), 30.0)
    observations = torch.zeros(4, 1)
    assert saturation(agent.policy.distribution(observations)).item() == approx((30 - 2) ** 2)
    agent.update_actor(observations, 1.0)
    assert (agent.policy.distribution(observations).mean.max().item() < 30) == returns


def test_the_discrete_soft_target_at_the_soft_optimal_policy():
    agent = build(
        *toy("Count", discrete=True), "reward_model=env", "agent.temperature=1", "agent.gamma=0.9"
    ).agent
    values, critics = torch.tensor([0, math.log(3)]), agent.target.network.body
    for weight, bias in (critics.layers[-1], agent.policy.body[-1].parameters()):
        weight.data.zero_()
        bias.data[:] = values
    critics.layers[-1][1].data[1] += 5  # The lower critic counts.
    zeros, returns = torch.zeros(3, 1), torch.tensor([1.0, 0.0, 1.0])
    batch = Batch(zeros, None, returns, torch.tensor([0.9, 0.9, 0.0]), zeros, None, None)
    assert agent.value_targets(batch).tolist() == approx([2.247665, 1.247665, 1], abs=1e-5)
