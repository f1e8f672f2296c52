import numpy as np
import pytest

from imitation.data import frames
from imitation.data.buffer import Buffer
from tests.support import CPU, bits

ENVS, STACK = 2, 4


def stacked_steps(seed, count, size):
    """Rows of a frame stack, in which a frame is sometimes still and an episode sometimes ends."""
    rng = np.random.default_rng(seed)
    stacks = rng.integers(256, size=(ENVS, 1, size), dtype=np.uint8).repeat(STACK, axis=1)
    for _ in range(count):
        new = rng.integers(256, size=(ENVS, 1, size), dtype=np.uint8) * (rng.random() > 0.2)
        reached, ended = np.concatenate([stacks[:, 1:], new], axis=1), rng.random(ENVS) < 0.01
        columns = {
            "observations": stacks.reshape(ENVS, -1),
            "next_observations": reached.reshape(ENVS, -1),
        }
        columns |= dict.fromkeys(("actions", "env_rewards"), np.zeros(ENVS, np.float32))
        yield columns | dict.fromkeys(("terminated", "truncated", "is_demo"), ended)
        stacks = np.where(ended[:, None, None], new + 1, reached)


@pytest.mark.parametrize("seed", range(3))
def test_rows_come_back_whole_as_the_ring_wraps_grows_and_is_restored(monkeypatch, seed):
    monkeypatch.setattr(frames, "FIRST_BYTES", 50)
    monkeypatch.setattr(frames, "SHARED_FOR_STEPS", 2)
    plain, shared, restored = (
        Buffer(40, ENVS, CPU),
        *(Buffer(40, ENVS, CPU, STACK) for _ in range(2)),
    )
    for step, columns in enumerate(stacked_steps(seed, 300, size=5)):
        for buffer in (plain, shared, restored):
            buffer.add_rows(columns)
        if step == 100:
            restored = Buffer(40, ENVS, CPU, STACK)
            restored.load_state_dict(shared.state_dict())
        assert bits(shared.all().columns()) == bits(plain.all().columns())
    assert bits(restored) == bits(shared) and len(shared.frames.ring) < 200


def test_100_000_atari_steps_take_under_a_gigabyte():
    buffer = Buffer(100_000, ENVS, CPU, STACK)
    for columns in stacked_steps(0, 500, size=84 * 84):
        buffer.add_rows(columns)
    assert buffer.frames.added < 1.05 * len(buffer)  # So the ring will not have to grow.
    assert (
        buffer.frames.ring.nbytes + sum(column.nbytes for column in buffer.columns.values()) < 1e9
    )
