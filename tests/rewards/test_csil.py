import math
from dataclasses import replace

import pytest
import torch
from gymnasium.spaces import Box, Discrete
from pytest import approx

from imitation.data.spaces import Spaces
from imitation.nets.distributions import Categorical
from imitation.nets.stored import unpack
from imitation.rewards.csil import CoherentReward, refinement_loss
from tests.resuming import resumed_exactly
from tests.support import bits, build, tiny, transitions

LINE = Box(-1, 1, (1,))


def test_a_soft_step_from_the_prior_on_the_reward_gives_the_clone_back():
    function = CoherentReward(Spaces(LINE, Discrete(2)), [4], 0.1)
    function.clone = lambda rows: Categorical(torch.tensor([0.75, 0.25]).log())
    rewards = function(transitions((2,), actions=[[1, 0], [0, 1]]))
    assert rewards.tolist() == approx([0.405465, -0.693147], abs=1e-5)
    assert (math.log(0.5) + rewards).softmax(dim=0).tolist() == approx([0.75, 0.25])


def test_before_it_has_seen_anything_the_clone_is_the_prior():
    function = CoherentReward(Spaces(LINE, Box(-1, 1, (2,))), [4], 0.1)
    # log(2 N(atanh a; 0, 0.88) / (1 - a^2)), which would be 0 if it were exactly uniform.
    rewards = function(transitions((2,), actions=[[0, 0], [0.6, -0.6]]))
    assert rewards.tolist() == approx([-0.097958, 0.038119], abs=1e-5)


def test_the_refinement():
    assert refinement_loss(torch.tensor([2.0]), torch.zeros(1)) == approx(-2)
    assert refinement_loss(torch.zeros(1), torch.tensor([1.0, -1])) == approx(math.cosh(1) - 1)


def test_both_clones_learn_and_the_reward_is_highest_on_the_experts_steps():
    run = build(*tiny("sac", "csil"), "reward_model.cloning_updates=300")
    shown, policy, function = run.demos.all(), run.agent.final_policy, run.reward_model.function
    before = policy.cloning_loss(shown.observations, shown.actions, "mse")
    run.pretrain()
    assert policy.cloning_loss(shown.observations, shown.actions, "mse") < before / 2
    other_actions = replace(shown, actions=(shown.actions + 2) % 2 - 1)
    elsewhere = replace(shown, observations=shown.observations + 5)
    assert function(shown).mean() > 1 > function(elsewhere).mean()
    assert function(other_actions).mean() < -1


@pytest.mark.parametrize("env", ["pendulum", "cartpole"])
def test_it_resumes_exactly(env):
    function = resumed_exactly(*tiny("sac", "csil", env)).reward_model.function
    assert bits(unpack(function.pack())) == bits(function)
