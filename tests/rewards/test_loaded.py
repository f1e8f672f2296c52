"""`load_reward` on one transition, and with gradients."""

import numpy as np
import pytest
import torch
from pytest import approx

from imitation import ImitationError, load_demos, load_reward
from imitation.demos.selection import BUNDLED
from tests.support import ROOT

STORED = ROOT / "tests" / "stored" / "1.0"


def steps():
    episode = load_demos(BUNDLED / "pendulum.npz")[0]
    return episode.observations[:5], 0.5 * episode.actions[:5], episode.next_observations[:5]


def test_a_single_transition_gives_a_single_number():
    reward, first = load_reward(STORED / "gail"), [rows[0].tolist() for rows in steps()]
    for function in (reward, reward.logits, reward.differentiable):
        assert function(*first).shape == () and function(*first).item() == approx(
            function(*steps())[0].item(), abs=1e-6
        )
    with pytest.raises(ImitationError, match="An observation has shape"):
        reward(np.zeros(4), *first[1:])


@pytest.mark.parametrize("path", ["gail", "kinds/airl_reward.safetensors"])
def test_the_gradient_is_the_slope_in_the_env_s_own_units(path):
    reward = load_reward(STORED / path)
    tensors = [torch.tensor(rows, requires_grad=True) for rows in steps()]
    rewards = reward.differentiable(*tensors)
    assert rewards.detach().numpy() == approx(reward(*steps()))
    gradients = torch.autograd.grad(rewards.sum(), tensors, materialize_grads=True)
    assert any(gradient.abs().max() > 0.01 for gradient in gradients)
    for role, gradient in enumerate(gradients):
        up, down = [*steps()], [*steps()]
        up[role], down[role] = up[role] + 1e-3, down[role] - 1e-3
        assert gradient.sum(dim=1).numpy() == approx((reward(*up) - reward(*down)) / 2e-3, abs=2e-3)


def test_a_reward_with_memory_has_no_gradient():
    with pytest.raises(ImitationError, match="history"):
        load_reward(STORED / "kinds/pwil_reward.safetensors").differentiable(*steps())
