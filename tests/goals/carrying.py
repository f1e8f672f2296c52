"""A hand that carries a thing to a target, with no reward and no word of success."""

from pathlib import Path

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box

from imitation.demos.episodes import Episode
from imitation.demos.native import save_demos
from tests.support import toy

SPEED, GRIP, RADIUS = 0.04, 0.05, 0.06
HAND, THING, TARGET = np.s_[0:2], np.s_[3:5], np.s_[5:7]
NAMES = ["hand_x", "hand_y", "held", "thing_x", "thing_y", "target_x", "target_y"]


class Carry(gym.Env):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 20}  # noqa: RUF012
    observation_space, action_space = Box(-9, 9, (7,)), Box(-1, 1, (2,))

    def __init__(self, tells=False, render_mode=None):
        self.tells, self.render_mode = tells, render_mode

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        thing, target = self.np_random.uniform([-0.4, 3.4, -0.4, 4], [0.4, 3.6, 0.4, 4.3]).reshape(
            2, 2
        )
        self.state = np.array([0, 3, 0, *thing, *target], np.float32)
        return self.state.copy(), {}

    def step(self, action):
        state, move = self.state, SPEED * np.clip(action, -1, 1)
        state[HAND] += move
        state[THING] += move * state[2]
        state[2] = state[2] or np.linalg.norm(state[HAND] - state[THING]) < GRIP
        return state.copy(), 0.0, False, False, {"success": succeeds(state)} if self.tells else {}

    def render(self):
        picture = np.full((96, 96, 3), 255, np.uint8)
        for colour, point in zip(200 * np.eye(3), (TARGET, THING, HAND), strict=True):
            x, y = np.clip((self.state[point] - [-0.8, 2.9]) * 56, 0, 90).astype(int)
            picture[90 - y : 96 - y, x : x + 6] = colour
        return picture


gym.register("Carry-v0", Carry, max_episode_steps=90)
ENV = [each.replace("tests.toys", __name__) for each in toy("Carry")]


def succeeds(states):
    return np.linalg.norm(states[..., THING] - states[..., TARGET], axis=-1) < RADIUS


def expert(state):
    way = state[TARGET] - state[THING] if state[2] else state[THING] - state[HAND]
    return (0.8 * way / max(np.linalg.norm(way), SPEED)).astype(np.float32)


def played(seed, act=expert, then=None):
    """It stops at its success, unless there is something to do `then`."""
    env = Carry()
    states, actions, has_succeeded = [env.reset(seed=seed)[0]], [], False
    while len(actions) < 90 and (then or not has_succeeded):
        actions.append((then if has_succeeded else act)(states[-1]))
        states.append(env.step(actions[-1])[0])
        has_succeeded |= succeeds(states[-1])
    return Episode(np.array(states[:-1]), np.array(actions), None, np.array(states[1:]), False)


def demonstrated(path="tries.npz", seeds=range(3), **manner):
    save_demos(Path(path), [played(seed, **manner) for seed in seeds])
    return [*ENV, f"demos.path={path}"]


def success_rate(policy):
    def episode(seed):
        policy.reset(seed)
        return played(seed, policy.act)

    return np.mean([succeeds(episode(seed).next_observations[-1]) for seed in range(100, 130)])
