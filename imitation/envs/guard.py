"""Stands between an env and everything else."""

from typing import Any

import numpy as np

from imitation.envs.wrappers import Env, Step, Wrapper
from imitation.errors import ImitationError, one_line


class Guard(Wrapper):
    """Names the env in its errors, and sums its own reward, before any training wrapper."""

    def __init__(self, env: Env, name: str) -> None:
        super().__init__(env)
        self.name, self.own_return = name, 0.0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        self.own_return = 0.0
        try:
            observation, info = self.env.reset(seed=seed, options=options)
        except Exception as error:
            raise self._failure("reset", error) from error
        return observation, info

    def step(self, action: Any) -> Step:
        try:
            observation, reward, terminated, truncated, info = self.env.step(action)
            reward = float(reward)
            self.own_return += reward
            return observation, reward, bool(terminated), bool(truncated), info
        except Exception as error:
            raise self._failure("step", error) from error

    def _failure(self, method: str, error: Exception) -> ImitationError:
        trace = error.__traceback__
        while trace is not None and trace.tb_next is not None:
            trace = trace.tb_next
        place = f", at {trace.tb_frame.f_code.co_filename}:{trace.tb_lineno}" if trace else ""
        return ImitationError(
            f"The env {self.name} raised {type(error).__name__} in {method}{place}: "
            f"{one_line(error, 200)}. Mend the env, or check env.kwargs and env.wrappers."
        )


def refuse_non_finite(arrays: list[np.ndarray]) -> None:
    if not all(array.dtype.kind != "f" or np.isfinite(array).all() for array in arrays):
        raise ImitationError(
            "The env returned an observation with NaN or infinity. "
            "Mend the env, or end its episode before the simulation diverges."
        )
