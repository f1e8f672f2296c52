"""Whether another process makes the very same env, so that nobody could tell where it runs."""

import inspect
import pickle
from contextlib import closing
from functools import partial
from typing import Any

from imitation.envs.making import Environment, time_limit, wrappers_of

LIBRARIES = {
    *("gymnasium", "gymnasium_robotics", "metaworld", "gym_pusht", "ale_py", "minigrid"),
    *("imitation", "abc", "builtins", "functools", "typing", "numpy"),
}
"""Their envs keep no state outside themselves. A user's may, as in a counter or a connection."""
COMPARED_STEPS = 5


def is_from_libraries(environment: Environment) -> bool:
    """All of its code, also what is handed to it, and what has been patched into its classes."""
    module = environment.id.rpartition(":")[0] or "gymnasium"
    given = [environment.function, environment.kwargs, environment.wrappers]
    if not (_is_library(module) and _is_known([*given, environment.training_wrappers])):
        return False
    with closing(environment.make()) as env:
        kinds = {kind for each in (*wrappers_of(env), env.unwrapped) for kind in type(each).__mro__}
    methods = [each for kind in kinds for each in vars(kind).values() if inspect.isfunction(each)]
    return _is_known([*kinds, *methods])


def _is_known(value: Any) -> bool:
    if isinstance(value, partial):
        return _is_known([value.func, value.args, value.keywords])
    if isinstance(value, dict | list | tuple):
        return all(map(_is_known, value.values() if isinstance(value, dict) else value))
    is_code = inspect.isclass(value) or inspect.isroutine(value)
    return _is_library(getattr(value if is_code else type(value), "__module__", None) or "")


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in LIBRARIES


def first_steps(environment: Environment) -> bytes:
    with closing(environment.make()) as env:
        spec = env.unwrapped.spec
        seen = [spec and repr(spec.kwargs), time_limit(env), env.reset(seed=0)[0]]
        env.action_space.seed(0)
        for _ in range(COMPARED_STEPS):
            seen.append(step := env.step(env.action_space.sample())[:4])
            if any(step[2:]):
                break
    return b"".join(map(pickle.dumps, seen))
