"""The wrappers that presets and recipes use. None carries anything from one episode to the next."""

from importlib import import_module
from typing import Any, SupportsFloat

import gymnasium as gym
import numpy as np

from imitation.data.codecs import Codec
from imitation.data.nested import as_rows
from imitation.errors import ImitationError, one_line

Env = gym.Env[Any, Any]
Wrapper = gym.Wrapper[Any, Any, Any, Any]
Step = tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]
SUCCESS_KEYS = "success", "is_success"  # Robot suites use both.


def succeeded(info: Any) -> bool | None:
    """None if a step's `info` does not say."""
    if not info or not any(name in info for name in SUCCESS_KEYS):
        return None
    told = (info.get(name, False) for name in SUCCESS_KEYS)
    # A tensor, which may be on a GPU, knows `any` but not numpy's arguments for it.
    return any(each.any() if hasattr(each, "any") else np.any(each) for each in told)


def logged_number(name: str, value: Any) -> float:
    try:
        return float(value.item() if hasattr(value, "item") else np.asarray(value).item())
    except (TypeError, ValueError, RuntimeError):
        raise ImitationError(
            f"info[{name!r}] is {one_line(repr(value), 60)}, and not one number. "
            "Take it out of env.log_info."
        ) from None


class ActionRepeat(Wrapper):
    """Takes each action `times` times, and sums the rewards."""

    def __init__(self, env: Env, times: int) -> None:
        super().__init__(env)
        if not isinstance(times, int) or times < 1:
            raise ValueError(f"times={times} should be a whole number from 1")
        self.times = times

    def step(self, action: Any) -> Step:
        total, success = 0.0, False
        for _ in range(self.times):
            observation, reward, terminated, truncated, info = self.env.step(action)
            total, success = total + float(reward), success or bool(succeeded(info))
            if terminated or truncated:
                break
        info = info | {"success": True} if success else info
        return observation, total, terminated, truncated, info


class ActionNoise(Wrapper):
    """Adds uniform noise of up to `size` either way, drawn from the episode's seed."""

    def __init__(self, env: Env, size: float) -> None:
        super().__init__(env)
        if not isinstance(env.action_space, gym.spaces.Box):
            raise TypeError("ActionNoise needs continuous actions")
        self.size, self.space, self.generator = size, env.action_space, np.random.default_rng()

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        if seed is not None:
            self.generator = np.random.default_rng([seed, 1])  # Not the env's own sequence.
        return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> Step:
        noisy = action + self.generator.uniform(-self.size, self.size, self.space.shape)
        return self.env.step(noisy.clip(self.space.low, self.space.high).astype(self.space.dtype))


class RewardScale(gym.RewardWrapper[Any, Any]):
    def __init__(self, env: Env, factor: float) -> None:
        super().__init__(env)
        self.factor = factor

    def reward(self, reward: SupportsFloat) -> float:
        return self.factor * float(reward)


class DropFallPenalty(Wrapper):
    """Gives back BipedalWalker's penalty for falling, which teaches an agent to stand still."""

    def __init__(self, env: Env, penalty: float = 100.0) -> None:
        super().__init__(env)
        self.penalty = penalty

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        fell = terminated and float(reward) < -self.penalty / 2
        return observation, float(reward) + self.penalty * fell, terminated, truncated, info


class FreshWorld(Wrapper):
    """BipedalWalker keeps its physics world, so an episode would depend on earlier ones."""

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        walker: Any = self.unwrapped
        walker._destroy()
        walker.terrain, walker.world = None, import_module("Box2D").b2World()
        return self.env.reset(seed=seed, options=options)


class Columns(gym.ObservationWrapper[Any, Any, Any]):
    """Some numbers of the observation, counted as in a file of demonstrations."""

    def __init__(self, env: Env, codec: Codec, columns: list[int]) -> None:
        super().__init__(env)
        self.codec, self.columns = codec, columns
        low, high = (each[columns].astype(np.float32) for each in (codec.low, codec.high))
        self.observation_space = gym.spaces.Box(low, high)

    def observation(self, observation: Any) -> np.ndarray:
        return as_rows(self.codec.stack([observation]))[0, self.columns]


class GridCodes(gym.ObservationWrapper[Any, Any, Any]):
    """MiniGrid's view as each cell's object, colour and state, and not as an image."""

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        codes = import_module("minigrid.core.constants")
        counts = [
            len(table) for table in (codes.OBJECT_TO_IDX, codes.COLOR_TO_IDX, codes.STATE_TO_IDX)
        ]
        parts: Any = env.observation_space
        self.observation_space = gym.spaces.MultiDiscrete(
            np.broadcast_to(counts, parts["image"].shape)
        )

    def observation(self, observation: Any) -> np.ndarray:
        return observation["image"].astype(np.int64)
