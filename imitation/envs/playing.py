"""One env in the course of an episode. Training and evaluation both step through this."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from imitation.envs.wrappers import Env, succeeded
from imitation.errors import ImitationError, one_line


class Outcome(NamedTuple):
    """Of a whole episode."""

    own_return: float
    """Before any training wrapper."""
    length: int
    success: bool | None
    """None if `info` never said."""
    logged: dict[str, float]
    """For each of `env.log_info`, its last value and its mean over the steps that had it."""


class Playing:
    """Its state is its episode's seed and actions, which every simulator can restore."""

    def __init__(self, env: Env, seed: int, log_info: Sequence[str], must_last: bool) -> None:
        """A success that `must_last` counts only at the episode's last step."""
        self.env, self.log_info, self.must_last = env, log_info, must_last
        self.reset(seed)

    def reset(self, seed: int) -> None:
        self.seed = seed
        self.actions: list[Any] = []
        self.success: bool | None = None
        self.series: dict[str, list[float]] = {}
        self.observation, _ = self.env.reset(seed=seed)

    def step(self, action: Any) -> tuple[Any, bool, bool]:
        self.actions.append(action)
        self.observation, reward, terminated, truncated, info = self.env.step(action)
        self.succeeds = bool(success := succeeded(info))
        if success is not None or self.success is not None:
            self.success = self.succeeds or bool(self.success and not self.must_last)
        for name in self.log_info:
            if name in info:
                self.series.setdefault(name, []).append(_number(name, info[name]))
        return reward, terminated, truncated

    def replay(self, seed: int, actions: np.ndarray) -> None:
        self.reset(seed)
        for action in actions:
            _, terminated, truncated = self.step(action)
            if terminated or truncated:  # Only an env that does not repeat itself ends here.
                self.reset(seed)
                return

    def outcome(self) -> Outcome:
        logged = {f"info/{name}": values[-1] for name, values in self.series.items()}
        logged |= {f"info/{n}_mean": float(np.mean(values)) for n, values in self.series.items()}
        own_return = self.env.get_wrapper_attr("own_return")
        return Outcome(own_return, len(self.actions), self.success, logged)


def _number(name: str, value: Any) -> float:
    try:
        return float(value.item() if hasattr(value, "item") else np.asarray(value).item())
    except (TypeError, ValueError, RuntimeError):
        raise ImitationError(
            f"info[{name!r}] is {one_line(repr(value), 60)}, and not one number. "
            "Take it out of env.log_info."
        ) from None
