"""Envs for whole episodes, dealt out to other processes so that slow ones step at the same time."""

from collections import defaultdict
from typing import Any

import gymnasium as gym

from imitation.envs.making import Environment
from imitation.envs.workers import Worker
from imitation.envs.wrappers import Env, Step, succeeded


class Rack:
    """The envs of one process, by their numbers."""

    def __init__(self, environment: Environment) -> None:
        self.logged, self.envs = environment.log_info, defaultdict[int, Env](environment.make)

    def reset(self, request: tuple[int, int]) -> Any:
        number, seed = request
        return self.envs[number].reset(seed=seed)[0]

    def step(self, request: tuple[int, Any]) -> Step:
        """Of `info`, only what is read, since the rest may not be picklable."""
        number, action = request
        observation, reward, terminated, truncated, info = self.envs[number].step(action)
        told = {name: info[name] for name in self.logged if name in info}
        told |= {} if (success := succeeded(info)) is None else {"success": success}
        return observation, reward, terminated, truncated, told

    def close(self) -> None:
        for env in self.envs.values():
            env.close()


class RemoteEnv(gym.Env[Any, Any]):
    """Each `step` follows its `begin_step`, in the same order among the envs."""

    def __init__(self, worker: Worker, number: int) -> None:
        self.worker, self.number, self.own_return = worker, number, 0.0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        self.own_return = 0.0
        self.worker.ask("reset", (self.number, seed))
        return self.worker.answer(), {}

    def begin_step(self, action: Any) -> None:
        self.worker.ask("step", (self.number, action))

    def step(self, action: Any) -> Step:
        step = self.worker.answer()
        self.own_return += step[1]
        return step

    def close(self) -> None:
        self.worker.close()


def remote_envs(environment: Environment, count: int) -> list[Env]:
    workers = [Worker(Rack, environment) for _ in range(min(count, environment.processes))]
    for worker in workers:
        worker.answer()
    return [RemoteEnv(workers[number % len(workers)], number) for number in range(count)]
