"""Replay buffers and collectors' files, written as their libraries write them."""

import pickle
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest

from imitation import ImitationError, load_demos
from imitation.demos.episodes import checksum, digest
from imitation.demos.keys import DemoKeys
from imitation.demos.selection import BUNDLED, open_demos
from imitation.envs import Environment
from tests.demo_files import d4rl, joined, random_episodes, step_dicts, write_npz

PENDULUM = load_demos(BUNDLED / "pendulum.npz")[:3]


def opened(tree, **keys):
    Path("demos").write_bytes(pickle.dumps(tree))
    return open_demos(DemoKeys(path=Path("demos"), **keys))


def codes(demos):
    return [finding.code for finding in demos.audit.findings]


def sb3_buffer(episodes, space, size=1000, saves_memory=False, scaled=True):
    """One env's steps, added one at a time to a ring."""
    steps = [step for episode in episodes for step in step_dicts(episode)]
    shapes = {"observations": steps[0]["obs"].shape, "actions": space.shape}
    shapes |= {} if saves_memory else {"next_observations": shapes["observations"]}
    shapes |= dict.fromkeys(("rewards", "dones", "timeouts"), ())
    buffer = SimpleNamespace(**{k: np.zeros((size, 1, *s), np.float32) for k, s in shapes.items()})
    for count, step in enumerate(steps):
        row, action = count % size, step["action"]
        buffer.observations[row] = step["obs"]
        if saves_memory:
            buffer.observations[(row + 1) % size] = step["next_obs"]
        else:
            buffer.next_observations[row], buffer.timeouts[row] = step["next_obs"], step["done"]
        unit = 2 * (action - space.low) / (space.high - space.low) - 1
        buffer.actions[row] = unit if scaled else action
        buffer.rewards[row], buffer.dones[row] = step["reward"], step["done"]
    facts = {"pos": len(steps) % size, "full": len(steps) >= size, "buffer_size": size}
    vars(buffer).update(facts, action_space=space, n_envs=1, optimize_memory_usage=saves_memory)
    return buffer


@pytest.mark.parametrize("scaled", [True, False])
@pytest.mark.parametrize(("low", "high"), [(-2, 2), (0, 10), (-0.4, 0.4)])
def test_stable_baselines3_s_actions_come_back_in_the_env_s_units(low, high, scaled):
    if not scaled and high < 1:
        low, high = -3, 1  # Unscaled actions within [-1, 1] cannot be told from scaled ones.
    episodes = [replace(e, actions=low + (e.actions + 2) / 4 * (high - low)) for e in PENDULUM]
    demos = opened(sb3_buffer(episodes, gym.spaces.Box(low, high, (1,)), scaled=scaled))
    assert np.allclose(joined(demos.episodes, "actions"), joined(episodes, "actions"), atol=1e-5)
    assert codes(demos) == []


def test_asking_to_rescale_a_buffer_s_actions_does_not_scale_them_twice():
    opened(sb3_buffer(PENDULUM, gym.spaces.Box(-2, 2, (1,))))
    keys = DemoKeys(path=Path("demos"), rescale_actions=True)
    episodes = open_demos(keys, Environment("Pendulum-v1")).episodes
    assert np.allclose(joined(episodes, "actions"), joined(PENDULUM, "actions"), atol=1e-5)


@pytest.mark.parametrize(("size", "kept"), [(500, 499), (600, 599), (700, 600)])
def test_a_full_buffer_that_saves_memory_has_lost_its_oldest_row(size, kept):
    buffer = sb3_buffer(PENDULUM, gym.spaces.Box(-2, 2, (1,)), size, saves_memory=True)
    demos = opened(buffer)
    assert np.array_equal(
        joined(demos.episodes, "observations"), joined(PENDULUM, "observations")[-kept:]
    )
    assert "discontinuity" not in codes(demos)


@cache
def experts(env):
    """Short episodes that begin in different states."""
    episodes = load_demos(BUNDLED / f"{env}.npz")[:4]
    parts = [e.part(start, start + 23 + 2 * start % 7) for e in episodes for start in (0, 41)]
    return [replace(episode, terminated=True) for episode in parts]


def looking_ahead(piece, n):
    rewards = [step["reward"] for step in piece] + [np.float32(0)] * n
    return [
        step
        | {key: piece[min(i + n, len(piece)) - 1][key] for key in ("next_obs", "done")}
        | {"reward": np.array(rewards[i : i + n])}
        for i, step in enumerate(piece)
    ]


def collected(episodes, envs, piece_length, n=1, **extras):
    """Each env writes out its steps when it has a piece of them, or when its episode ends."""
    queues = [[step for e in episodes[env::envs] for step in step_dicts(e)] for env in range(envs)]
    rows, pieces = [], [[] for _ in queues]
    for time in range(max(map(len, queues))):
        for queue, piece in zip(queues, pieces, strict=True):
            piece += [step | extras for step in queue[time : time + 1]]
            if piece and (piece[-1]["done"] or len(piece) == piece_length):
                rows += looking_ahead(piece, n)
                piece.clear()
    return rows


def unordered(episodes):
    return sorted((digest([episode]), checksum([episode])) for episode in episodes)


@pytest.mark.parametrize("env", ["cartpole", "pendulum", "hopper"])
@pytest.mark.parametrize("n", [1, 2, 3, 4])
@pytest.mark.parametrize(("envs", "piece_length"), [(1, 8), (3, 1), (4, 2), (4, 10), (2, 99)])
def test_di_engine_s_steps_are_joined_into_their_episodes(env, n, envs, piece_length):
    demos = opened(collected(experts(env), envs, piece_length, n))
    assert unordered(demos.episodes) == unordered(experts(env))
    for episode in demos.episodes:
        assert np.array_equal(episode.next_observations[:-1], episode.observations[1:])


@pytest.mark.parametrize("n", [1, 3])
@pytest.mark.parametrize("rows", range(150, 156))
def test_a_collection_that_stops_anywhere_invents_nothing(n, rows):
    whole = experts("cartpole")
    demos = opened(collected(whole, 4, 8, n)[:rows])
    assert sum(map(len, demos.episodes)) == rows
    for episode in demos.episodes:
        (own,) = [e for e in whole if np.array_equal(e.observations[0], episode.observations[0])]
        assert digest([episode]) == digest([own.part(0, len(episode))])
        assert episode.terminated == (len(episode) == len(own))
        reached = own.next_observations[: episode.num_transitions]
        assert np.array_equal(episode.next_observations, reached)
    assert codes(demos) == ["unfinished_episode"]


@pytest.mark.parametrize("rewards", ["ignored", "zero", "summed"])
def test_n_step_rows_are_told_without_their_rewards(rewards):
    episodes = [replace(e, rewards=e.rewards * (rewards != "zero")) for e in experts("cartpole")]
    rows = collected(episodes, 4, 10, n=3)
    if rewards == "summed":
        rows = [row | {"reward": row["reward"].sum()} for row in rows]
    demos = opened(rows, fields={"rewards": []} if rewards == "ignored" else {})
    episodes = episodes if rewards == "zero" else [replace(e, rewards=None) for e in episodes]
    assert unordered(demos.episodes) == unordered(episodes)


def test_di_engine_s_pieces_are_episodes_even_if_none_goes_on():
    pieces = [episode.part(0, 20) for episode in experts("cartpole")]
    rows = [step | {"done": False, "collect_iter": 0} for e in pieces for step in step_dicts(e)]
    assert digest(opened(rows).episodes) == digest(pieces)


def test_shuffled_steps_and_rewards_of_several_kinds_are_left_alone():
    tree = d4rl(experts("hopper"))
    order = np.random.default_rng(0).permutation(len(tree["rewards"]))
    write_npz(Path("shuffled"), {key: values[order] for key, values in tree.items()})
    assert np.array_equal(joined(load_demos("shuffled"), "actions"), tree["actions"][order])
    tree = d4rl(random_episodes(0))
    with pytest.raises(ImitationError, match="one number a step"):
        opened(tree | {"rewards": np.stack([tree["rewards"]] * 2, axis=1)})


def test_a_run_that_began_on_another_reading_is_told_so():
    demos = opened(sb3_buffer(PENDULUM, gym.spaces.Box(-2, 2, (1,))))
    same = {"demos_digest": demos.digest, "demos_checksum": demos.checksum, "demos_repairs": []}
    demos.refuse_other_reading(same, None)
    halved = digest([replace(episode, actions=episode.actions / 2) for episode in PENDULUM])
    with pytest.raises(ImitationError, match=r"misread it\. Start a new run"):
        demos.refuse_other_reading(same | {"demos_digest": halved}, None)
    with pytest.raises(ImitationError, match=r"had the repairs \['no_terminations'\]"):
        demos.refuse_other_reading(same | {"demos_repairs": ["no_terminations"]}, None)
