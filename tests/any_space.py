"""An env with randomly drawn spaces, and one that is seen as pixels."""

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple

LEAVES = [
    lambda rng: Box(-1, 3, (int(rng.integers(1, 5)),)),
    lambda rng: Box(-np.inf, np.inf, (2, 3), np.float64),
    lambda rng: Box(0, 255, (9, 12, 3), np.uint8),
    lambda rng: Box(0, 255, (2, 12, 9), np.uint8),
    lambda rng: Box(0, 255, (8, 8), np.uint8),
    lambda rng: Box(0, 255, (2, 8, 8, 3), np.uint8),
    lambda rng: Box(0, 9, (), np.int32),
    lambda rng: Discrete(4, start=int(rng.integers(-2, 3))),
    lambda rng: MultiDiscrete([[2, 3], [4, 2]]),
    lambda rng: MultiBinary(3),
]
ACTIONS = [
    Box(np.float32([2, -30]), np.float32([3, -10])),
    Discrete(3, start=-1),
    Box(-1, 1, (2, 3)),
    MultiDiscrete([3, 2], start=[1, -4]),
    Box(np.float32([0, -np.inf]), np.float32([np.inf, 1])),
    MultiBinary(2),
    Box(0, 5, (1,), np.int64),
]


def nested(rng, depth):
    if depth == 0:
        return LEAVES[rng.integers(len(LEAVES))](rng)
    parts = [nested(rng, rng.integers(depth)) for _ in range(rng.integers(1, 4))]
    names = rng.permutation(["z", "part_10", "part_9", "Action"]).tolist()
    return Tuple(parts) if rng.integers(3) == 0 else Dict(list(zip(names, parts, strict=False)))


class Drawn(gym.Env):
    """The first draws are each kind of observation alone, and the later ones nested."""

    def __init__(self, draw):
        rng = np.random.default_rng(draw)
        self.observation_space = LEAVES[draw](rng) if draw < len(LEAVES) else nested(rng, 2)
        self.action_space = ACTIONS[draw % len(ACTIONS)]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        assert self.action_space.contains(action), action
        ended = self.np_random.random() < 0.1
        return self.observation_space.sample(), float(np.sum(action)), ended, False, {}


class Catch(gym.Env):
    """A ball falls, and the paddle must be under it. Every episode is as long as any other."""

    SIDE = 10
    observation_space, action_space = Box(0, 255, (2 * SIDE, 2 * SIDE, 1), np.uint8), Discrete(3)
    metadata = {"render_modes": ["rgb_array"], "render_fps": 5}  # noqa: RUF012

    def __init__(self, render_mode=None):
        self.render_mode = render_mode

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.row, (self.ball, self.paddle) = 0, self.np_random.integers(self.SIDE, size=2)
        return self._image(), {}

    def step(self, action):
        self.row, self.paddle = self.row + 1, np.clip(self.paddle + action - 1, 0, self.SIDE - 1)
        caught = self.row == self.SIDE - 1 and self.ball == self.paddle
        return self._image(), float(caught), False, False, {}

    def render(self):
        return self._image().repeat(3, axis=2)

    def best(self):
        return 1 + int(np.sign(self.ball - self.paddle))

    def _image(self):
        cells = np.zeros((self.SIDE, self.SIDE, 1), np.uint8)
        cells[-1, self.paddle], cells[self.row, self.ball] = 160, 255
        return cells.repeat(2, axis=0).repeat(2, axis=1)


gym.register("Drawn-v0", Drawn, max_episode_steps=8)
gym.register("Catch-v0", Catch, max_episode_steps=Catch.SIDE - 1)
