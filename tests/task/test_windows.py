import numpy as np
import pytest
from gymnasium.spaces import Box

from imitation import Episode, Spaces
from imitation.task import pairs
from imitation.task.windows import Windows
from tests.support import CPU

SPACES = Spaces(Box(-np.inf, np.inf, (1,)), Box(-np.inf, np.inf, (1,)))


def windows_of(stride=1, history=2, chunk=3, steps=1):
    """Of the episodes 0 1 2 and 10 11 12 13 14, whose actions are their observations."""
    rows = [np.float32(numbers)[:, None] for numbers in (range(3), range(10, 15))]
    episodes = [Episode(each, each, None, each[1:], False) for each in rows]
    windows = Windows(pairs.Pairs(episodes, stride, SPACES, CPU), history, chunk, steps)
    return [
        (seen.flatten().tolist(), done.flatten().tolist())
        for block in windows.blocks()
        for seen, done in zip(*block, strict=True)
    ]


@pytest.mark.parametrize("encoded", [2**22, 4], ids=["encoded at once", "as drawn"])
def test_a_window_repeats_the_step_at_an_episodes_edge(encoded, monkeypatch):
    monkeypatch.setattr(pairs, "MOST_ENCODED", encoded)
    assert windows_of()[:4] == [
        ([0, 0], [0, 1, 2]),
        ([0, 1], [1, 2, 2]),
        ([1, 2], [2, 2, 2]),
        ([10, 10], [10, 11, 12]),
    ]


def test_none_crosses_a_gap_of_the_stride():
    assert windows_of(stride=2) == [([n] * 2, [n] * 3) for n in (0, 2, 10, 12, 14)]


def test_recurrent_windows_begin_with_their_episode():
    seen = [each for each, _ in windows_of(history=1, chunk=1, steps=4)]
    assert seen == [[0, 1, 2, 2], [10, 11, 12, 13], [14] * 4]
