import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import torch
from gymnasium.spaces import Box
from pytest import approx

from imitation import Episode, Spaces
from imitation.rewards.proximity import Proximity
from imitation.task.buffer import DemoBuffer
from tests.support import CPU, build, tiny, transitions

LINE = Spaces(Box(-9, 9, (1,)), Box(-1, 1, (1,)))


def ending_in(*states, **columns):
    shape = (len(states), 1)
    return transitions(shape, next_observations=np.reshape(states, (*shape, 1)), **columns)


def shown(*episodes):
    return DemoBuffer(episodes, 1, LINE, CPU)


def function_of(demos, width, progress, memory):
    context = SimpleNamespace(spaces=LINE, require_demos=lambda _: SimpleNamespace(buffer=demos))
    vars(context).update(stream=None, compiler=None, num_envs=1, gamma=0.9, device=CPU)
    return Proximity(context=context, width=width, progress=progress, memory=memory).function


def step_to(state, terminated=False):
    return Episode(np.float32([[0]]), None, None, np.float32([[state]]), terminated)


def test_worked_numbers():
    # The shown states have a deviation of 2.
    function = function_of(shown(step_to(-2), step_to(2)), 0.5, False, None)
    expected = [1, math.exp(-1), math.exp(-2), math.exp(-4)]
    assert function(ending_in(2, -1, 0, 6)).ravel() == approx(expected, abs=1e-3)
    assert function.absorbing_rewards(ending_in(2)) is None


def test_a_step_earns_by_how_it_moves_and_standing_still_earns_nothing():
    states = np.float32([[-3], [-1], [1]])  # The states after the steps have a deviation of 1.
    demos = shown(Episode(states[:-1], None, None, states[1:], False))
    function = function_of(demos, 1, True, None)
    before, after = np.reshape([[-1, 1, 0, 2], [1, 1, 1, 0]], (2, 4, 1, 1))
    paid = function(transitions((4, 1), observations=before, next_observations=after)).ravel()
    # Half of the expert's move agrees by 2 * 2 / (1 + 4). A hundredth counts as waiting.
    assert paid == approx([1, 0, 0.8, -math.exp(-1)], abs=0.011)


def test_a_place_pays_less_the_more_often_the_agent_is_there_than_the_expert():
    function = function_of(shown(*map(step_to, [-3, -1, 1, 3])), 1, False, 100)
    assert function(ending_in(-3, 3)).ravel() == approx([1, 1])
    stuck = ending_in(*[-3] * 100)
    function.count_visits(replace(stuck, notes=function.measure(stuck)), steps_so_far=100)
    assert function(ending_in(-3, 3)).ravel() == approx([1 / 4, 1], abs=0.01)


def test_an_ending_is_worth_its_nearness_to_the_experts_endings():
    function = function_of(shown(step_to(-2), step_to(2, True)), 1, False, None)
    assert function.absorbing_rewards(ending_in(2, -2)).ravel() == approx(
        [1, math.exp(-2)], abs=1e-3
    )


def test_without_the_state_after_the_last_step_the_one_before_it_is_the_goal():
    """Or to succeed would pay less than to hover."""
    states = np.float32([[0], [-2], [2]])
    function = function_of(shown(Episode(states, None, None, states[1:], True)), 1, False, None)
    assert function.absorbing_rewards(ending_in(2, -2)).ravel() == approx(
        [1, math.exp(-2)], abs=1e-3
    )


def test_the_default_reward_is_gails_plus_the_nearest_states_noted_or_not():
    algorithm = build(*tiny("sac", "gail_proximity"), "reward_model.proximity_weight=3")
    algorithm.round()
    model, rows = algorithm.reward_model, algorithm.replay.all()
    bare = replace(rows, notes={})
    with torch.no_grad():
        expected = model.terms[0].function(bare) + 3 * model.terms[1].function(bare)
        assert rows.notes and model.function(rows) == approx(expected, abs=1e-5)
        assert model.function(bare) == approx(expected, abs=1e-5)
