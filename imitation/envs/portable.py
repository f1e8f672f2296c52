"""Whether another process makes the very same env, so that nobody could tell where it runs."""

import inspect
import pickle
from contextlib import closing
from typing import Any

from imitation.envs.functions import function_of
from imitation.envs.making import Environment, time_limit, wrappers_of

LIBRARIES = {
    *("gymnasium", "gymnasium_robotics", "metaworld", "gym_pusht", "ale_py", "minigrid"),
    *("imitation", "abc", "builtins", "functools", "typing"),
}
"""Their envs keep no state outside themselves. A user's may, as in a counter or a connection."""
COMPARED_STEPS = 5


def is_from_libraries(environment: Environment) -> bool:
    """All of its code, also what has been patched into their classes."""
    maker = environment.function or function_of(environment.id)
    makers = [*filter(None, [maker]), *environment.wrappers, *environment.training_wrappers]
    if not all(map(_is_known, makers)):
        return False
    with closing(environment.make()) as env:
        kinds = {kind for each in (*wrappers_of(env), env.unwrapped) for kind in type(each).__mro__}
    methods = [each for kind in kinds for each in vars(kind).values() if inspect.isfunction(each)]
    return all(map(_is_known, [*kinds, *methods]))


def _is_known(code: Any) -> bool:
    module = getattr(getattr(code, "func", code), "__module__", None)
    return str(module).partition(".")[0] in LIBRARIES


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
