"""One env in the course of an episode. Training and evaluation both step through this."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from imitation.envs.remote import on_each
from imitation.envs.wrappers import Env, Step, logged_number, succeeded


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

    seed: int

    def __init__(self, env: Env, log_info: Sequence[str], must_last: bool) -> None:
        """A success that `must_last` counts only at the episode's last step."""
        self.env, self.log_info, self.must_last = env, log_info, must_last

    def reset(self, seed: int) -> None:
        reset_together([self], [seed])

    def step(self, action: Any) -> tuple[Any, bool, bool]:
        return step_together([self], [action])[0]

    def note_start(self, seed: int, observation: Any) -> None:
        self.seed, self.observation = seed, observation
        self.actions: list[Any] = []
        self.success: bool | None = None
        self.series: dict[str, list[float]] = {}

    def note_step(self, action: Any, step: Step) -> tuple[Any, bool, bool]:
        self.actions.append(action)
        self.observation, reward, terminated, truncated, info = step
        self.succeeds = bool(success := succeeded(info))
        if success is not None or self.success is not None:
            self.success = self.succeeds or bool(self.success and not self.must_last)
        for name in self.log_info:
            if name in info:
                self.series.setdefault(name, []).append(logged_number(name, info[name]))
        return reward, terminated, truncated

    def outcome(self) -> Outcome:
        logged = {f"info/{name}": values[-1] for name, values in self.series.items()}
        logged |= {f"info/{n}_mean": float(np.mean(values)) for n, values in self.series.items()}
        own_return = self.env.get_wrapper_attr("own_return")
        return Outcome(own_return, len(self.actions), self.success, logged)


def reset_together(games: Sequence[Playing], seeds: Sequence[int]) -> None:
    observations = on_each("reset", [game.env for game in games], seeds)
    for game, seed, observation in zip(games, seeds, observations, strict=True):
        game.note_start(seed, observation)


def step_together(games: Sequence[Playing], actions: Any) -> list[tuple[Any, bool, bool]]:
    """Each one's reward, and whether it has terminated or timed out."""
    actions = [*actions]
    steps = on_each("step", [game.env for game in games], actions)
    return [*map(Playing.note_step, games, actions, steps)]
