import math
from dataclasses import replace

import numpy as np
import torch
from gymnasium.spaces import Box
from pytest import approx

from imitation import Spaces
from imitation.rewards.proximity import ProximityFunction
from tests.support import buffer_of, build, tiny, transitions

LINE = Spaces(Box(-9, 9, (1,)), Box(-1, 1, (1,)))


def ending_in(*states, **columns):
    shape = (len(states), 1)
    return transitions(shape, next_observations=np.reshape(states, (*shape, 1)), **columns)


def test_worked_numbers():
    # The shown states have a deviation of 2.
    function = ProximityFunction.of(buffer_of(ending_in(-2, 2)), LINE, width=0.5)
    expected = [1, math.exp(-1), math.exp(-2), math.exp(-4)]
    assert function(ending_in(2, -1, 0, 6)).ravel() == approx(expected, abs=1e-3)
    assert function.absorbing_rewards(ending_in(2)) is None


def test_an_ending_is_worth_its_nearness_to_the_experts_endings():
    shown = ending_in(-2, 2, terminated=[[False], [True]])
    function = ProximityFunction.of(buffer_of(shown), LINE, width=1)
    assert function.absorbing_rewards(ending_in(2, -2)).ravel() == approx(
        [1, math.exp(-2)], abs=1e-3
    )


def test_the_default_reward_is_gails_plus_the_nearest_states_noted_or_not():
    algorithm = build(*tiny("sac", "gail_proximity"), "reward_model.proximity_weight=3")
    algorithm.round()
    model, rows = algorithm.reward_model, algorithm.replay.all()
    bare = replace(rows, notes={})
    with torch.no_grad():
        expected = model.logit_reward(bare) + 3 * model.proximity(bare)
        assert rows.notes and model.function(rows) == approx(expected, abs=1e-5)
        assert model.function(bare) == approx(expected, abs=1e-5)
