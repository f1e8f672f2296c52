import numpy as np
import pytest
from pytest import approx

from imitation.inspection.epic import Epic, correlation
from tests.support import transitions

GAMMA = 0.9


def coverage(seed, count=400):
    """The next state follows from the state and the action, as in an env."""
    states, actions = np.random.default_rng(seed).normal(size=(2, count, 1))
    steps = {"observations": states, "actions": actions, "next_observations": states + actions}
    return Epic(transitions((count,), **steps), GAMMA)


def of_numbers(function):
    roles = "observations", "actions", "next_observations"
    return lambda steps: function(*(getattr(steps, role)[:, 0].double().numpy() for role in roles))


@pytest.mark.parametrize("seed", range(5))
def test_it_is_0_for_a_shaped_rescaled_copy_and_1_for_the_negative(seed):
    epic, (u, v, w, offset) = coverage(seed), np.random.default_rng(seed).uniform(0.5, 9, 4)

    def reward(s, a, n):
        return np.sin(u * s) + a * n

    def potential(s):
        return 30 * np.cos(w * s) + s**3

    def copy(s, a, n):
        return v * reward(s, a, n) + GAMMA * potential(n) - potential(s) + offset

    first, second = of_numbers(reward), of_numbers(copy)
    assert correlation(first(epic.steps), second(epic.steps)) < 0.9
    assert epic.distance(first, second) == approx(0, abs=1e-6)
    assert epic.distance(first, lambda steps: -second(steps)) == approx(1, abs=1e-6)


def test_a_worked_example():
    """R = s has the canonical form gamma (s + a), and R = a keeps its own: rho is 1 / sqrt(2)."""
    state, action = of_numbers(lambda s, a, n: s), of_numbers(lambda s, a, n: a)
    expected = np.sqrt((1 - 0.5**0.5) / 2)
    assert coverage(0, 5000).distance(state, action) == approx(expected, abs=0.01)


def test_shaping_alone_has_no_distance():
    shaping = of_numbers(lambda s, a, n: GAMMA * n**2 - s**2 + 3)
    assert coverage(0).distance(shaping, of_numbers(lambda s, a, n: a)) is None
