"""Envs that a Python function makes, and the ids under which a run remembers them."""

import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import gymnasium as gym

from imitation.envs.wrappers import Env
from imitation.errors import ImitationError, one_line

EnvFunction = Callable[..., Env]


def id_of(function: EnvFunction) -> str:
    """`module:name` if another process can import it, and else a description in angle brackets."""
    module, name = getattr(function, "__module__", ""), getattr(function, "__qualname__", "")
    if module != "__main__" and getattr(sys.modules.get(module), name, None) is function:
        return f"{module}:{name}"
    return f"<{one_line(_described(function).strip('<>'), 100)}>"


def _described(function: EnvFunction) -> str:
    if not isinstance(function, partial):
        return getattr(function, "__name__", type(function).__name__)
    given = [*map(str, function.args), *(f"{k}={v}" for k, v in function.keywords.items())]
    return f"{_described(function.func)}({', '.join(given)})"


def function_of(env_id: str) -> EnvFunction | None:
    """None for a gymnasium id."""
    if env_id.startswith("<"):
        raise ImitationError(
            f"The env was made by the Python function {env_id}, which cannot be imported. Pass it "
            "again, as in imitation.train(env=FUNCTION, overrides=['resume=RUN']). The commands "
            "need a run whose function stands at the top level of a module."
        )
    module, _, name = env_id.rpartition(":")
    found = getattr(import_module(module), name, None) if module else None
    return found if callable(found) and name not in gym.registry else None


def make_with(function: EnvFunction, max_episode_steps: int | None = None, **kwargs: Any) -> Env:
    if not isinstance(env := function(**kwargs), gym.Env):
        raise TypeError(f"the function returned {type(env).__name__}, not a gymnasium.Env")
    return gym.wrappers.TimeLimit(env, max_episode_steps) if max_episode_steps else env
