import numpy as np
import pytest

from imitation.data.streams import Stream
from imitation.envs import Environment
from imitation.envs.pool import Pool
from imitation.envs.stepping import Envs
from tests.support import bits


def make(env_id, **kwargs):
    return Envs(Environment(env_id, num_envs=2, kwargs=kwargs), Stream(0, "envs"), Pool())


def wander(envs, steps, seed=0):
    rng, size = np.random.default_rng(seed), envs.spaces.actions.size
    rows = [envs.step(rng.uniform(-1, 1, (2, size)).astype(np.float32)) for _ in range(steps)]
    return {name: np.stack([row[name] for row in rows]) for name in rows[0]}


@pytest.mark.parametrize(
    ("ends_at", "length", "flag", "other"),
    [(None, 5, "truncated", "terminated"), (3, 3, "terminated", "truncated")],
)
def test_an_episode_ends_with_its_true_observation_and_no_reset_row(ends_at, length, flag, other):
    envs = make("Count-v0", ends_at=ends_at)
    rows = wander(envs, 2 * length)
    assert rows["observations"][:, 0, 0].tolist() == [*range(length)] * 2
    assert (rows["next_observations"] == rows["observations"] + 1).all()
    assert np.flatnonzero(rows[flag][:, 0]).tolist() == [length - 1, 2 * length - 1]
    assert not rows[other].any()
    assert envs.finished_episodes() == [(length, length, None, {})] * 4


@pytest.mark.parametrize(
    "env_id", ["CartPole-v1", "Pendulum-v1", "Hopper-v5", "Walker2d-v5", "HalfCheetah-v5", "Ant-v5"]
)
def test_restored_envs_continue_bit_for_bit(env_id):
    first, second = make(env_id), make(env_id)
    wander(first, 70)
    second.load_state_dict(first.state_dict())
    assert bits(wander(second, 70, seed=1)) == bits(wander(first, 70, seed=1))


def test_an_env_that_ignores_its_seed_restores_with_a_warning(caplog):
    first, second = make("Unrepeatable-v0"), make("Unrepeatable-v0")
    wander(first, 2)
    second.load_state_dict(first.state_dict())
    assert "not exact" in caplog.text


def test_mujoco_leaves_no_log_in_the_working_directory(tmp_path):
    make("HalfCheetah-v5")
    assert not list(tmp_path.iterdir())
