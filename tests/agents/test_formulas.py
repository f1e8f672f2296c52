import math

import pytest
import torch
from pytest import approx

from imitation.agents.ppo import clipped_surrogate, generalized_advantages, value_loss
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
