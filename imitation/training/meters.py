"""Averages of metrics, and the time that a run spends in each phase."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import SupportsFloat

from imitation.data.state import Stateful


class Averages(Stateful):
    state = ("sums", "counts")

    def __init__(self) -> None:
        self.sums: dict[str, float] = {}
        self.counts: dict[str, int] = {}

    def add(self, section: str, metrics: Mapping[str, SupportsFloat]) -> None:
        for name, value in metrics.items():
            key = f"{section}/{name}"
            self.sums[key] = self.sums.get(key, 0.0) + float(value)
            self.counts[key] = self.counts.get(key, 0) + 1

    def pop(self) -> dict[str, float]:
        """The mean of each metric since the last call."""
        means = {key: total / self.counts[key] for key, total in self.sums.items()}
        self.sums, self.counts = {}, {}
        return means


class Stopwatch:
    """Wall seconds, in all and by phase. A resumed run adds to those of its earlier parts."""

    def __init__(self) -> None:
        self.started = time.perf_counter()
        self.phases: dict[str, float] = {}

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.started

    def count_startup(self, since: float | None) -> None:
        """Book the time so far as start-up, from an earlier `time.perf_counter()` if given."""
        self.started = since or self.started
        self.phases["startup"] = self.seconds

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.phases[name] = self.phases.get(name, 0.0) + time.perf_counter() - start

    def state_dict(self) -> dict[str, float]:
        return {"all": self.seconds, **self.phases}

    def load_state_dict(self, state: dict[str, float]) -> None:
        for name, seconds in state.items():
            if name == "all":
                self.started -= seconds
            else:
                self.phases[name] = self.phases.get(name, 0.0) + seconds
