import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete, Text

from imitation.data.spaces import Spaces
from imitation.errors import ImitationError

VECTOR = Box(-np.inf, np.inf, (3,))


@pytest.mark.parametrize("seed", range(20))
def test_any_finite_bounds_map_onto_the_unit_box_and_back(seed):
    rng = np.random.default_rng(seed)
    shape = [(), (1,), (4,), (2, 3)][seed % 4]
    low = np.asarray(rng.normal(0, 50, shape), np.float32)
    space = Box(low, np.asarray(low + rng.uniform(0.1, 100, shape), np.float32), seed=seed)
    codec = Spaces(VECTOR, space).actions
    assert np.allclose(codec.encode([space.low, space.high]), [[-1], [1]])
    actions = np.array([space.sample() for _ in range(10)])
    assert np.allclose(codec.decode(codec.encode(actions)), actions, atol=1e-4)
    for action in codec.decode(rng.normal(0, 2, (10, codec.size)).astype(np.float32)):
        assert space.contains(np.asarray(action))


def test_actions_beyond_the_bounds_are_clipped_as_the_env_would():
    assert Spaces(VECTOR, Box(0, 4, (2,))).actions.encode([[9, 1]]).tolist() == [[1, -0.5]]
    assert Spaces(VECTOR, Box(0, np.inf, (2,))).actions.encode([[9, -1]]).tolist() == [[9, 0]]


def test_discrete_values_are_one_hot_from_their_start():
    codec = Spaces(VECTOR, Discrete(3, start=-1)).actions
    assert codec.encode([-1, 1]).tolist() == [[1, 0, 0], [0, 0, 1]]
    assert codec.decode(codec.encode([[1.0], [0.0]])).tolist() == [1, 0]
    with pytest.raises(ImitationError, match=r"2 is not one of .* -1 to 1"):
        codec.encode([2])


def test_a_description_rebuilds_the_spaces():
    spaces = Spaces(Box(-np.inf, 2, (2, 2), np.float64), Discrete(4, start=2))
    rebuilt = Spaces.from_description(spaces.describe())
    assert rebuilt.observation_space == spaces.observation_space
    assert rebuilt.action_space == spaces.action_space


def test_other_spaces_are_refused_by_name():
    with pytest.raises(ImitationError, match="observations are Text"):
        Spaces(Text(5), Discrete(2))
