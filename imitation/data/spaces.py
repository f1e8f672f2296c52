"""Turns an env's observations and actions into the float32 rows that networks read.

Agents, demonstrations and loaded models all go through the same codecs.
"""

from abc import ABC, abstractmethod
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike

from imitation.data.nested import as_rows, width
from imitation.errors import ImitationError


class Codec(ABC):
    """Maps a batch of a space's values to rows of `size` numbers, and back."""

    size: int
    shape: tuple[int, ...]
    radius: np.ndarray
    """Half the range of each number in the space's own units. It may be infinite."""
    low: np.ndarray
    high: np.ndarray
    whole: np.ndarray
    """For each number of a value before encoding: its bounds, and whether it is a discrete one."""

    @abstractmethod
    def encode(self, values: ArrayLike) -> np.ndarray: ...

    @abstractmethod
    def decode(self, rows: np.ndarray) -> np.ndarray: ...

    def fits(self, shape: tuple[int, ...]) -> bool:
        """Whether one value of this shape belongs to the space. Axes of length 1 may differ."""
        return [n for n in shape if n != 1] == [n for n in self.shape if n != 1]

    def accepts(self, values: np.ndarray) -> bool:
        """Whether a batch has the space's shape. Named parts side by side stand for a vector."""
        flat = values.dtype.names is not None or values.ndim == 2
        return width(values) == int(np.prod(self.shape)) if flat else self.fits(values.shape[1:])


class Flat(Codec):
    """A Box's values as they are. Decoding clips to whatever bounds are finite."""

    def __init__(self, space: gym.spaces.Box) -> None:
        self.shape, self.dtype = space.shape, space.dtype
        self.size = int(np.prod(space.shape))
        self.low = space.low.reshape(-1).astype(np.float64)
        self.high = space.high.reshape(-1).astype(np.float64)
        self.radius = np.where(self.high > self.low, self.high / 2 - self.low / 2, 1.0)
        self.whole = np.zeros(self.size, bool)

    def encode(self, values: ArrayLike) -> np.ndarray:
        if isinstance(values, np.ndarray) and values.dtype.names:
            return as_rows(values)
        return np.array(values, dtype=np.float32).reshape(-1, self.size)

    def decode(self, rows: np.ndarray) -> np.ndarray:
        clipped = np.minimum(np.maximum(rows, self.low), self.high)
        return clipped.astype(self.dtype).reshape(len(rows), *self.shape)


class Clipped(Flat):
    """Actions with an infinite bound: clipped as the env would, but not scaled."""

    def encode(self, values: ArrayLike) -> np.ndarray:
        return super().encode(values).clip(self.low, self.high).astype(np.float32)


class Scaled(Flat):
    """Actions with finite bounds, clipped and scaled to [-1, 1]."""

    def __init__(self, space: gym.spaces.Box) -> None:
        super().__init__(space)
        self.middle = (self.high + self.low) / 2

    def encode(self, values: ArrayLike) -> np.ndarray:
        scaled = (super().encode(values) - self.middle) / self.radius
        return scaled.clip(-1, 1).astype(np.float32)

    def decode(self, rows: np.ndarray) -> np.ndarray:
        return super().decode(self.middle + self.radius * rows)


class OneHot(Codec):
    def __init__(self, space: gym.spaces.Discrete) -> None:
        self.shape, self.size, self.start = (), int(space.n), int(space.start)
        self.radius = np.ones(self.size)
        self.low, self.high = np.array([[self.start], [self.start + self.size - 1]], float)
        self.whole = np.ones(1, bool)

    def encode(self, values: ArrayLike) -> np.ndarray:
        column = np.asarray(values).reshape(-1, 1)
        rows = column == np.arange(self.start, self.start + self.size)
        if not (known := rows.any(axis=1)).all():
            raise ImitationError(
                f"{column[~known][0, 0]} is not one of the env's discrete values, "
                f"{self.start} to {self.start + self.size - 1}. Check that the data is this env's."
            )
        return rows.astype(np.float32)

    def decode(self, rows: np.ndarray) -> np.ndarray:
        return rows.argmax(axis=1) + self.start


class Spaces:
    """An env's two spaces, as codecs."""

    def __init__(self, observation_space: gym.Space[Any], action_space: gym.Space[Any]) -> None:
        self.observation_space, self.action_space = observation_space, action_space
        self.observations = _codec(observation_space, "observations")
        self.actions = _codec(action_space, "actions")
        self.discrete = isinstance(self.actions, OneHot)
        self.bounded = not isinstance(self.actions, Clipped)

    def describe(self) -> dict[str, Any]:
        return {
            "observations": _describe(self.observation_space),
            "actions": _describe(self.action_space),
        }

    @classmethod
    def from_description(cls, description: dict[str, Any]) -> "Spaces":
        return cls(_rebuild(description["observations"]), _rebuild(description["actions"]))


def _codec(space: gym.Space[Any], role: str) -> Codec:
    if isinstance(space, gym.spaces.Discrete):
        return OneHot(space)
    if not isinstance(space, gym.spaces.Box):
        raise ImitationError(
            f"The env's {role} are {type(space).__name__}, and only Box and Discrete are "
            "supported. Convert them with a wrapper in env.wrappers."
        )
    if role == "observations":
        return Flat(space)
    return Scaled(space) if space.is_bounded() else Clipped(space)


def _describe(space: gym.Space[Any]) -> dict[str, Any]:
    if isinstance(space, gym.spaces.Discrete):
        return {"type": "discrete", "n": int(space.n), "start": int(space.start)}
    assert isinstance(space, gym.spaces.Box)
    return {"type": "box", "low": space.low, "high": space.high}


def _rebuild(description: dict[str, Any]) -> gym.Space[Any]:
    if description["type"] == "discrete":
        return gym.spaces.Discrete(description["n"], start=description["start"])
    low, high = description["low"], description["high"]
    return gym.spaces.Box(low, high, dtype=low.dtype)
