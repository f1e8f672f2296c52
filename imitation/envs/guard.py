"""Stands between an env and everything else."""

import logging
from functools import cache, cached_property
from typing import Any

import numpy as np
from gymnasium.spaces import Dict, Space

from imitation.data.codecs import Codec
from imitation.data.nested import leaves
from imitation.data.spaces import Spaces
from imitation.envs.wrappers import Env, Step, Wrapper
from imitation.errors import FAILURES, ImitationError, described, one_line

log = logging.getLogger(__name__)
NUMBERS = "biuf"  # Kinds of dtype.


class Guard(Wrapper):
    """Names the env in its errors, and sums its own reward, before any training wrapper."""

    def __init__(self, env: Env, name: str) -> None:
        super().__init__(env)
        self.name, self.own_return = name, 0.0
        self.observation_space = env.observation_space  # Or each step looks through all wrappers.

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        self.own_return = 0.0
        try:
            result: Any = self.env.reset(seed=seed, options=options)
        except FAILURES as error:
            raise self._failure("reset", error) from error
        is_pair = isinstance(result, tuple | list) and len(result) == 2
        if not is_pair or not isinstance(result[1], dict | None):
            raise ImitationError(
                f"The env {self.name} returned {one_line(repr(result), 60)} from reset. "
                "Return (observation, info), as gymnasium does."
            )
        return self._checked(result[0], "reset"), result[1] or {}

    def step(self, action: Any) -> Step:
        try:
            observation, reward, terminated, truncated, info = self.env.step(action)
            reward, terminated, truncated = float(reward), bool(terminated), bool(truncated)
        except FAILURES as error:
            raise self._failure("step", error) from error
        self.own_return += reward
        info = info if isinstance(info, dict) else {}
        return self._checked(observation, "step"), reward, terminated, truncated, info

    def close(self) -> None:
        """By now the env has done its work, which is not to be lost."""
        try:
            self.env.close()
        except FAILURES as error:
            _warn_once(f"warning: {self._failure('close', error)}")

    def _checked(self, observation: Any, method: str) -> Any:
        if _is_exactly(observation, self.observation_space) or _is_readable(
            observation, self._codec
        ):
            return observation
        raise ImitationError(
            f"The env {self.name} returned an observation from {method} that does not have its "
            f"space's {self._codec}: {one_line(repr(observation), 60)}. Mend its observation_space."
        )

    @cached_property
    def _codec(self) -> Codec:
        return Spaces(self.observation_space, self.action_space).observations

    def _failure(self, method: str, error: BaseException) -> ImitationError:
        return ImitationError(
            f"The env {self.name} raised {described(error, f' in {method}')}. "
            "Mend the env, or check env.kwargs and env.wrappers."
        )


def _is_exactly(value: Any, space: Space[Any]) -> bool:
    """The usual case, which is quick to tell."""
    if isinstance(value, np.ndarray):
        return value.shape == space.shape and value.dtype.kind in NUMBERS
    if isinstance(value, dict) and isinstance(space, Dict):
        return all(_is_exactly(value.get(name), part) for name, part in space.items())
    return isinstance(value, int | np.number) and space.shape == ()


def _is_readable(value: Any, codec: Codec) -> bool:
    try:
        values = codec.stack([value])
    except (KeyError, IndexError, TypeError, ValueError):
        return False
    return codec.accepts(values) and all(each.dtype.kind in NUMBERS for each in leaves(values))


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)


def refuse_non_finite(arrays: list[np.ndarray]) -> None:
    if not all(array.dtype.kind != "f" or np.isfinite(array).all() for array in arrays):
        raise ImitationError(
            "The env returned an observation with NaN or infinity. "
            "Mend the env, or end its episode before the simulation diverges."
        )
