"""The course on which the expert of BipedalWalkerHardcore trains."""

from typing import Any

import gymnasium as gym

FALL = -50  # Only a step that ends in a fall earns less.


class EndlessCourse(gym.Wrapper[Any, Any, Any, Any]):
    """The walker cannot see the finish, which as a termination would be noise in its values."""

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        arrived = terminated and float(reward) > FALL
        return observation, reward, terminated and not arrived, truncated or arrived, info
