"""Envs that live in another process, and step at the same time as those of this one."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, Literal

import gymnasium as gym

from imitation.envs.workers import Worker
from imitation.envs.wrappers import SUCCESS_KEYS, Env, Step, logged_number, succeeded
from imitation.errors import ImitationError


class Rack:
    """The envs of one process. Requests and answers are by their numbers."""

    def __init__(self, log_info: Sequence[str]) -> None:
        self.log_info = log_info
        self.envs: dict[int, Env] = {}

    def call(self, function: Callable[[], Any]) -> Any:
        return function()

    def make(self, numbers: Sequence[int], function: bytes, closed: Sequence[int]) -> None:
        for number in self.envs.keys() & closed:
            self.envs.pop(number).close()
        try:
            make = pickle.loads(function)
            self.envs |= {number: make() for number in numbers}
        except Exception as error:
            hint = "In a process of its own, env.id must be module:Name-v0."
            raise ImitationError(f"{error} {hint}") from error

    def reset(self, seeds: dict[int, int]) -> dict[int, tuple[Any, float]]:
        return {number: self._reset(self.envs[number], each) for number, each in seeds.items()}

    def step(self, actions: dict[int, Any]) -> dict[int, tuple[Step, float]]:
        return {number: self._step(self.envs[number], each) for number, each in actions.items()}

    def _reset(self, env: Env, seed: int) -> tuple[Any, float]:
        return _within(env.observation_space, env.reset(seed=seed)[0]), 0.0

    def _step(self, env: Env, action: Any) -> tuple[Step, float]:
        """Of `info`, only what is read, since the rest may not be picklable."""
        observation, reward, terminated, truncated, info = env.step(action)
        told = {name: logged_number(name, info[name]) for name in self.log_info if name in info}
        flags = {name: succeeded({name: info[name]}) for name in SUCCESS_KEYS if name in info}
        seen = _within(env.observation_space, observation)
        step = seen, reward, terminated, truncated, flags | told
        return step, env.get_wrapper_attr("own_return")

    def close(self) -> None:
        for env in self.envs.values():
            env.close()


def _within(space: gym.Space[Any], observation: Any) -> Any:
    """Without the entries that its space does not have."""
    if isinstance(space, gym.spaces.Dict) and isinstance(observation, dict):
        return {name: _within(part, observation[name]) for name, part in space.items()}
    return observation


class RemoteEnv(gym.Env[Any, Any]):
    """It is reset and stepped by `on_each`."""

    def __init__(self, worker: Worker, number: int) -> None:
        self.worker, self.number, self.own_return, self.is_closed = worker, number, 0.0, False

    def close(self) -> None:
        """Its process may hang, and so it is only told when it next makes an env, or ends."""
        self.is_closed = True


def on_each(
    method: Literal["reset", "step"], envs: Sequence[Env], given: Sequence[Any]
) -> list[Any]:
    """Each env's first observation for its seed, or its step for its action."""
    requests = defaultdict[Worker, dict[int, Any]](dict)
    for env, each in zip(envs, given, strict=True):
        if isinstance(env, RemoteEnv):
            requests[env.worker][env.number] = each
    for worker, request in requests.items():
        worker.ask(method, request)
    results: list[Any] = [None] * len(envs)
    for index, (env, each) in enumerate(zip(envs, given, strict=True)):
        if not isinstance(env, RemoteEnv):
            results[index] = env.step(each) if method == "step" else env.reset(seed=each)[0]
    answers = {worker: worker.answer() for worker in requests}
    for index, env in enumerate(envs if answers else ()):
        if isinstance(env, RemoteEnv):
            results[index], env.own_return = answers[env.worker][env.number]
    return results
