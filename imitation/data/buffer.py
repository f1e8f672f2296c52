"""The one buffer: replay, an on-policy rollout and the demonstrations all live in one of these."""

from typing import Any

import numpy as np
import torch

from imitation.data.frames import Frames
from imitation.data.streams import Stream
from imitation.data.transitions import Transitions

OBSERVED = ("observations", "next_observations")


class Buffer:
    """A ring of the newest `capacity` transitions of `num_envs` envs that step together.

    A position counts every row ever added, so the next step of the same env is always at
    `position + num_envs`. With `frames`, an observation is held as the ids of that many frames.
    """

    def __init__(self, capacity: int, num_envs: int, device: torch.device, frames: int = 0) -> None:
        self.capacity = -(-capacity // num_envs) * num_envs
        self.num_envs, self.device = num_envs, device
        self.added = 0
        self.columns: dict[str, np.ndarray] = {}
        self.frames = Frames(frames, self.capacity, num_envs) if frames else None

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, rollout: Transitions) -> None:
        """Append transitions shaped (time, envs)."""
        count = rollout.terminated.numel()
        self.add_rows({k: v.reshape(count, *v.shape[2:]) for k, v in rollout.columns().items()})

    def add_rows(self, columns: dict[str, np.ndarray]) -> None:
        count = len(columns["terminated"])
        if self.frames is not None:
            columns = columns | self._as_frame_ids(self.frames, columns)
        slots = np.arange(self.added, self.added + count) % self.capacity
        for name, rows in columns.items():
            self._column(name, rows)[slots] = rows
        self.added += count

    def rewrite(self, column: str, positions: np.ndarray, rows: np.ndarray) -> None:
        """For what is only known later. Positions that the ring has dropped are passed over."""
        held = positions >= self._oldest(None)
        self.columns[column][positions[held] % self.capacity] = rows[held]

    @property
    def observation_size(self) -> int:
        """How many numbers or bytes an observation has."""
        return (
            self[self.newest(1)].observations.numel()
            if self.frames
            else self.columns["observations"][0].size
        )

    def __getitem__(self, positions: np.ndarray) -> Transitions:
        """Copies of the rows, with the leading axes of `positions`."""
        slots = positions % self.capacity
        rows = {name: column.take(slots, axis=0) for name, column in self.columns.items()}
        if self.frames is not None:
            rows |= {name: self.frames[rows[name]] for name in OBSERVED}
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
        frames = {} if self.frames is None else {"frames": self.frames.state_dict()}
        return {"added": self.added, "columns": filled, **frames}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.added = state["added"]
        if self.frames is not None:
            self.frames.load_state_dict(state["frames"])
        for name, rows in state["columns"].items():
            self._column(name, rows)[: len(rows)] = rows

    def _as_frame_ids(
        self, frames: Frames, columns: dict[str, np.ndarray]
    ) -> dict[str, np.ndarray]:
        ids = np.zeros((2, len(columns["terminated"]), frames.per_row), np.int64)
        oldest, latest = 0, [ids[0, :0].ravel()] * self.num_envs
        if self.added:
            oldest = frames.oldest_in_use(
                self.columns["observations"][self._oldest(None) % self.capacity]
            )
            latest = list(
                self.columns["next_observations"][self.newest(self.num_envs) % self.capacity]
            )
        for row, pair in enumerate(zip(*(columns[name] for name in OBSERVED), strict=True)):
            env = row % self.num_envs
            for side, observation in enumerate(pair):
                latest[env] = ids[side, row] = frames.add(observation, latest[env], oldest)
        return dict(zip(OBSERVED, ids, strict=True))

    def _oldest(self, window: int | None) -> int:
        return self.added - min(len(self), window or self.capacity)

    def _column(self, name: str, like: np.ndarray) -> np.ndarray:
        if name not in self.columns:
            # The operating system commits zeroed pages only when they are written.
            self.columns[name] = np.zeros((self.capacity, *like.shape[1:]), like.dtype)
        return self.columns[name]
