from dataclasses import replace

import pytest
import torch
from gymnasium.spaces import Box
from pytest import approx

from imitation.data.spaces import Spaces
from imitation.nets.stored import unpack
from imitation.rewards.density import KernelDensity
from tests.resuming import resumed_exactly
from tests.support import tiny, transitions


def at(*states):
    return transitions((len(states),), observations=[[state] for state in states])


def density(expert_terminates=False):
    line = Box(-9, 9, (1,))
    function = KernelDensity(Spaces(line, line), "state", 2, expert_terminates, 1.0, 3.0)
    function.keep(at(8, 12))  # They are standardised to -1 and 1.
    return function


def test_the_log_density():
    assert density()(at(10, 12)).tolist() == approx([-1.418939, -1.485158], abs=1e-5)


def test_it_stops_falling_at_the_most_distance():
    near, edge, far = density()(at(17.9, 18.1, 1e6)).tolist()
    assert near > edge == far == approx(-0.918939 - 0.693147 - 3**2 / 2)


@pytest.mark.parametrize(("expert_terminates", "state"), [(False, 1e6), (True, 12)])
def test_an_ending_earns_the_least_unless_the_expert_ends_too(expert_terminates, state):
    function = density(expert_terminates)
    assert function.absorbing_rewards(at(12)) == approx(function(at(state)))


def test_it_resumes_exactly_and_its_file_gives_what_was_noted():
    run = resumed_exactly(*tiny("sac", "density"))
    rows, loaded = run.replay.all(), unpack(run.reward_model.function.pack())
    assert torch.allclose(loaded(replace(rows, notes={})), run.reward_model.reward(rows), atol=1e-3)
