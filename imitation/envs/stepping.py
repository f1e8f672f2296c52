"""Steps several envs together, in this process or in others. A reset is never a transition."""

import logging
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from imitation.data.streams import Stream
from imitation.data.transitions import NOTE
from imitation.envs.groups import Group, Stepped
from imitation.envs.making import Environment
from imitation.envs.playing import Outcome
from imitation.envs.workers import Worker

log = logging.getLogger(__name__)


class Envs:
    """Takes encoded actions and gives encoded observations, the same with any `processes`."""

    def __init__(self, environment: Environment, stream: Stream) -> None:
        self.environment, self.stream, self.spaces = environment, stream, environment.spaces
        self.count = count = environment.num_envs
        self._finished: list[Outcome] = []
        self._seeds = [stream.seed() for _ in range(count)]
        processes = min(environment.processes, count)
        bounds = [count * index // max(1, processes) for index in range(processes + 1)]
        self._shares = [slice(*pair) for pair in pairwise(bounds)]
        self._workers: list[Worker] = []
        self._group = None if processes else Group(environment, self._seeds)
        self._observations: np.ndarray | None = None

    @property
    def observations(self) -> np.ndarray:
        if self._observations is None:
            self._reset([None] * self.count)
        assert self._observations is not None
        return self._observations

    def step(self, actions: np.ndarray) -> dict[str, np.ndarray]:
        """The columns of one transition of each env. Envs whose episode ends start a new one."""
        columns = {"observations": self.observations, "actions": actions}
        columns[NOTE + "episode_seed"] = np.array(self._seeds)  # With the actions, it replays one.
        parts = self._call("step", actions)
        stepped = (
            parts[0] if len(parts) == 1 else Stepped(*map(np.concatenate, zip(*parts, strict=True)))
        )
        self._observations = stepped.next_observations
        if (ended := stepped.terminated | stepped.truncated).any():
            self._reset([self.stream.seed() if each else None for each in ended])
        columns |= stepped._asdict() | {"is_demo": np.zeros(self.count, dtype=bool)}
        columns[NOTE + "success"] = columns.pop("succeeded")
        return columns

    def finished_episodes(self) -> list[Outcome]:
        """Of each episode that ended since the last call."""
        finished, self._finished = self._finished, []
        return finished

    def state_dict(self) -> dict[str, Any]:
        episodes = [each for part in self._call("episodes", [None] * self.count) for each in part]
        return {
            "stream": self.stream.state_dict(),
            "episodes": episodes,
            "observations": self.observations,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.stream.load_state_dict(state["stream"])
        self._observations = np.concatenate(self._call("replay", state["episodes"]))
        self._seeds = [episode["seed"] for episode in state["episodes"]]
        if not np.array_equal(self._observations, state["observations"]):
            log.warning(
                "The env does not repeat itself from a seed and actions, "
                "so this continuation is not exact."
            )

    def close(self) -> None:
        for each in [self._group] if self._group else self._workers:
            each.close()

    def _reset(self, seeds: Sequence[int | None]) -> None:
        observations, finished = zip(*self._call("reset", seeds), strict=True)
        self._observations = np.concatenate(observations)
        pairs = zip(self._seeds, seeds, strict=True)
        self._seeds = [old if new is None else new for old, new in pairs]
        self._finished += [episode for part in finished for episode in part]

    def _call(self, method: str, items: Any) -> list[Any]:
        """Each group's answer for its share of the items."""
        if self._group is not None:
            return [getattr(self._group, method)(items)]
        if not self._workers:  # Not sooner, so that a run which is refused starts no process.
            self._workers += (Worker(Group, self.environment, self._seeds[s]) for s in self._shares)
            for worker in self._workers:
                worker.answer()
        for worker, share in zip(self._workers, self._shares, strict=True):
            worker.ask(method, items[share])
        return [worker.answer() for worker in self._workers]
