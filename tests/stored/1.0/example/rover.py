"""A rover that must drive to a goal. On each axis it is faster one way than the other."""

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict


class Rover(gym.Env):
    observation_space = Dict(position=Box(-2, 2, (2,)), goal=Box(-1, 1, (2,)))
    action_space = Box(np.float32([-1, -4]), np.float32([3, 1]))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.position, self.goal = self.np_random.uniform(-1, 1, (2, 2)).astype(np.float32)
        return self.observe(), {}

    def step(self, action):
        self.position = (self.position + 0.15 * action).clip(-2, 2)
        distance = float(np.linalg.norm(self.position - self.goal))
        return self.observe(), -distance, distance < 0.2, False, {}

    def observe(self):
        return {"position": self.position.copy(), "goal": self.goal.copy()}


gym.register("Rover-v0", Rover, max_episode_steps=30)
