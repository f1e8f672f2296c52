"""How to make the env: the `env` keys."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import gymnasium as gym
import numpy as np

from imitation.data.arguments import Size
from imitation.data.spaces import Spaces
from imitation.errors import ImitationError

Env = gym.Env[Any, Any]
STARTS = 20
STATEFUL_WRAPPERS: dict[type, str] = {
    gym.wrappers.NormalizeObservation: "policy.normalize_observations",
    gym.wrappers.NormalizeReward: "reward_model.normalize_returns",
}


@dataclass(frozen=True)
class Environment:
    """A gymnasium id with its arguments and wrappers, and how many copies collect together."""

    id: str
    num_envs: Size = 8
    restart_every: Size | None = None
    """Time out a training episode after this many steps. Evaluation is not affected."""
    kwargs: dict[str, Any] = field(default_factory=dict)
    wrappers: Sequence[Callable[[Env], Env]] = ()

    def make(self) -> Env:
        try:
            _log_mujoco_warnings(self.id)
            env = gym.make(self.id, **{"disable_env_checker": True, **self.kwargs})
            for wrapper in self.wrappers:
                env = wrapper(env)
        except Exception as error:  # A constructor may refuse its arguments in any way.
            raise ImitationError(
                f"Cannot make the env {self.id} ({type(error).__name__}: {error}). "
                "Check env.id, env.kwargs and env.wrappers."
            ) from error
        for layer in _wrappers_of(env):
            if key := STATEFUL_WRAPPERS.get(type(layer)):
                raise ImitationError(
                    f"{type(layer).__name__} keeps statistics that neither the demonstrations nor "
                    f"a saved policy would share. Remove it, and use {key}=true."
                )
        if time_limit(env) is None:
            raise ImitationError(
                f"{self.id} has no time limit, so an evaluation might never end. "
                "Give it one with +env.kwargs.max_episode_steps=1000."
            )
        return env

    @property
    def spaces(self) -> Spaces:
        return self._interface[0]

    @property
    def time_limit(self) -> int:
        return self._interface[1]

    @cached_property
    def _interface(self) -> tuple[Spaces, int]:
        with closing(self.make()) as env:
            return Spaces(env.observation_space, env.action_space), time_limit(env) or 0

    def draw_starts(self) -> np.ndarray:
        with closing(self.make()) as env:
            return np.array([np.array(env.reset(seed=seed)[0]) for seed in range(STARTS)])

    def make_for_training(self) -> Env:
        env = self.make()
        return gym.wrappers.TimeLimit(env, self.restart_every) if self.restart_every else env


def time_limit(env: Env) -> int | None:
    limits = [layer for layer in _wrappers_of(env) if isinstance(layer, gym.wrappers.TimeLimit)]
    # Private, but `spec` has the limit only for a registered env.
    return min((layer._max_episode_steps for layer in limits), default=None)


def _wrappers_of(env: Env) -> Iterator[Env]:
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env


def _log_mujoco_warnings(env_id: str) -> None:
    """Left alone, MuJoCo prints them and writes MUJOCO_LOG.TXT in the working directory."""
    spec = gym.registry.get(env_id)
    if "mujoco" in sys.modules or (spec is not None and "mujoco" in str(spec.entry_point)):
        import mujoco

        mujoco.set_mju_user_warning(logging.getLogger(__name__).debug)
