"""The one buffer: replay, an on-policy rollout and the demonstrations all live in one of these."""

from typing import Any

import numpy as np
import torch

from imitation.data.streams import Stream
from imitation.data.transitions import Transitions


class Buffer:
    """A ring of the newest `capacity` transitions of `num_envs` envs that step together.

    A position counts every row ever added, so the next step of the same env is always at
    `position + num_envs`.
    """

    def __init__(self, capacity: int, num_envs: int, device: torch.device) -> None:
        self.capacity = -(-capacity // num_envs) * num_envs
        self.num_envs, self.device = num_envs, device
        self.added = 0
        self.columns: dict[str, np.ndarray] = {}

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, rollout: Transitions) -> None:
        """Append transitions shaped (time, envs)."""
        count = rollout.terminated.numel()
        slots = np.arange(self.added, self.added + count) % self.capacity
        for name, values in rollout.columns().items():
            rows = values.reshape(count, *values.shape[2:])
            self._column(name, rows)[slots] = rows
        self.added += count

    def __getitem__(self, positions: np.ndarray) -> Transitions:
        """Copies of the rows, with the leading axes of `positions`."""
        slots = positions % self.capacity
        rows = {name: column.take(slots, axis=0) for name, column in self.columns.items()}
        return Transitions.from_columns(rows, self.device)

    def all(self) -> Transitions:
        return self[self.newest()]

    def newest(self, window: int | None = None) -> np.ndarray:
        """The positions of the newest `window` rows, or of all, oldest first."""
        return np.arange(self._oldest(window), self.added)

    def draw(self, count: int, stream: Stream, window: int | None = None) -> np.ndarray:
        """Random positions among the newest `window` rows, with replacement."""
        return stream.integers(self._oldest(window), self.added, count)

    def following(self, positions: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
        """The next `steps` positions of each row's episode, from its own, and how many exist.

        The first result is shaped (steps, rows). It repeats the last position that exists.
        """
        ahead = positions + self.num_envs * np.arange(steps)[:, None]
        slots = ahead[:-1] % self.capacity
        ended = self.columns["terminated"][slots] | self.columns["truncated"][slots]
        continues = np.logical_and.accumulate(~ended & (ahead[1:] < self.added), axis=0)
        lengths = 1 + continues.sum(axis=0)
        return np.minimum(ahead, positions + self.num_envs * (lengths - 1)), lengths

    def termination_rate(self, window: int | None = None) -> float:
        """The share of the newest `window` rows that end in a termination."""
        count = self.added - self._oldest(window)
        start = self._oldest(window) % self.capacity
        flags, wrapped = self.columns["terminated"], max(0, start + count - self.capacity)
        total = np.count_nonzero(flags[start : start + count]) + np.count_nonzero(flags[:wrapped])
        return float(total / count)

    def state_dict(self) -> dict[str, Any]:
        filled = {name: column[: len(self)] for name, column in self.columns.items()}
        return {"added": self.added, "columns": filled}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.added = state["added"]
        for name, rows in state["columns"].items():
            self._column(name, rows)[: len(rows)] = rows

    def _oldest(self, window: int | None) -> int:
        return self.added - min(len(self), window or self.capacity)

    def _column(self, name: str, like: np.ndarray) -> np.ndarray:
        if name not in self.columns:
            # The operating system commits zeroed pages only when they are written.
            self.columns[name] = np.zeros((self.capacity, *like.shape[1:]), like.dtype)
        return self.columns[name]
