import numpy as np
import pytest

from imitation.data.buffer import Buffer
from imitation.data.streams import Stream
from tests.support import CPU, bits, transitions


def numbered(capacity, steps, terminated=()):
    """Two envs, where each row's reward is its position."""
    buffer = Buffer(capacity, 2, CPU)
    for step in range(steps):
        rows = np.array([[2 * step, 2 * step + 1]])
        buffer.add(transitions(env_rewards=rows, terminated=np.isin(rows, terminated)))
    return buffer


def test_the_ring_keeps_the_newest_rows():
    buffer = numbered(capacity=6, steps=5)
    assert buffer[buffer.newest()].env_rewards.tolist() == [4, 5, 6, 7, 8, 9]


@pytest.mark.parametrize(("window", "rows"), [(None, range(4, 10)), (3, range(7, 10))])
def test_draws_cover_the_window_and_nothing_else(window, rows):
    buffer = numbered(capacity=6, steps=5)
    drawn = buffer[buffer.draw(200, Stream(0, "test"), window)].env_rewards
    assert set(drawn.tolist()) == set(rows)


def test_the_termination_rate_counts_across_the_seam_of_the_ring():
    buffer = numbered(capacity=6, steps=5, terminated=[1, 5, 6, 9])
    assert buffer.termination_rate() == 3 / 6
    assert buffer.termination_rate(window=2) == 1 / 2
    assert buffer.termination_rate(window=5) == 3 / 5


def test_changing_a_batch_leaves_the_buffer_alone():
    buffer = numbered(capacity=6, steps=2)
    before = bits(buffer)
    buffer[buffer.newest()].env_rewards.zero_()
    assert bits(buffer) == before


def test_the_state_holds_only_the_filled_rows():
    state = numbered(capacity=10**6, steps=2).state_dict()
    assert {len(column) for column in state["columns"].values()} == {4}
