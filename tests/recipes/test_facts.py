"""What a run measures in the demonstrations, in place of values tuned for a task."""

import numpy as np
import pytest
from gymnasium.spaces import Box
from pytest import approx

from imitation import Episode, Spaces
from imitation.config.composition import compose_config
from imitation.recipes.draft import Constants, Draft
from imitation.recipes.gait import choose_horizons
from imitation.task.facts import Facts, arrival, time_scale
from imitation.task.trajectories import MOST_SHOWN_STATES, Trajectories
from tests.support import build

PLANE = Spaces(Box(-np.inf, np.inf, (2,)), Box(-1, 1, (1,))).observations


def episode(states):
    rows = np.float32(states)
    return Episode(rows[:-1], None, None, rows[1:], False)


def horizons(shown):
    """The discount, the steps of a return, and the limit of a training episode."""
    keys = {"agent.gamma": None, "agent.n_step": None, "env.training_time_limit": "auto"}
    draft = Draft(keys | {"time_scale": time_scale(shown)})
    facts = Facts(lengths=shown.lengths, repeats_after=shown.repeats_after)
    choose_horizons(draft, facts, Constants(**compose_config([])["recipe"]))
    return tuple(draft[key] for key in keys)


def circling(steps_a_turn, radius=1.0, steps=1000):
    angles = 2 * np.pi * np.arange(steps + 1) / steps_a_turn
    return episode(radius * np.stack([np.cos(angles), np.sin(angles)], axis=1))


@pytest.mark.parametrize("radius", [1, 1000])
@pytest.mark.parametrize("stride", [1, 7])
def test_a_circle_moves_by_one_deviation_in_a_radian_whatever_its_units(radius, stride):
    shown = Trajectories([circling(25, radius)], PLANE, stride)
    assert time_scale(shown) == approx(25 / (2 * np.pi), rel=0.01)
    assert horizons(shown)[:2] == (0.982, 3)  # A horizon of 25 + 8 * 3.98 steps.


def test_demonstrations_that_stand_still_get_the_longest_horizon():
    assert horizons(Trajectories([episode(np.ones((9, 2)))], PLANE))[:2] == (0.99, 8)


def test_training_episodes_are_cut_only_where_the_expert_repeats_itself():
    gait = Trajectories([circling(7.77)], PLANE)
    assert horizons(gait) == (0.971, 2, 8 * 35)
    journey = episode(np.linspace([0, 0], [5, 9], 1001))
    assert horizons(Trajectories([journey], PLANE))[2] is None


@pytest.mark.parametrize("drift", [0, 0.01])
def test_the_expert_has_arrived_once_it_has_made_most_of_its_motion(drift):
    speeds = np.where(np.arange(500) < 41, 1, drift)
    arrives = episode(np.cumsum([0, *speeds])[:, None] * [1, 2])
    assert arrival(Trajectories([arrives], PLANE)) == 37  # 37 moves are nine tenths of the 41.
    assert arrival(Trajectories([circling(25)], PLANE)) == approx(900, abs=2)


def test_many_demonstrations_are_sampled():
    paths = Trajectories([circling(25)] * 300, PLANE)
    assert 0 < sum(map(len, paths.points)) <= MOST_SHOWN_STATES


def test_a_given_value_wins_over_a_measured_one():
    measured = build("env=hopper")
    assert 0.96 < measured.agent.gamma < 0.99 and measured.environment.training_horizon < 1000
    given = build("env=hopper", "agent.gamma=0.5", "agent.n_step=9", "env.training_time_limit=null")
    assert (given.agent.gamma, given.agent.n_step, given.agent.n_step_share) == (0.5, 9, 0)
    assert given.environment.training_horizon == 1000
