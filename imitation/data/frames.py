"""Holds each frame once, though it is in a stack of several and in two transitions of each."""

from typing import Any

import numpy as np

FIRST_BYTES = 2**31  # More is reserved only when it is needed.
SHARED_FOR_STEPS = 64  # So that a frame which never changes does not keep all later ones alive.


class Frames:
    """A ring that grows when the rows in use need it to. An id counts every frame ever added."""

    def __init__(self, per_row: int, rows: int, num_envs: int) -> None:
        self.per_row, self.rows = per_row, rows
        self.reach = SHARED_FOR_STEPS * num_envs * per_row
        self.ring, self.added = np.zeros((0, 0), np.uint8), 0

    def __getitem__(self, ids: np.ndarray) -> np.ndarray:
        """The rows whose frames have these ids."""
        return self.ring.take(ids % len(self.ring), axis=0).reshape(*ids.shape[:-1], -1)

    def add(self, row: np.ndarray, nearby: np.ndarray, oldest: int) -> np.ndarray:
        """The ids of a row's frames. Those of `nearby` are reused, and those from `oldest` kept."""
        frames = row.reshape(self.per_row, -1)
        self._reserve(self.added + self.per_row - max(0, oldest), frames.shape[1])
        recent = nearby[nearby >= self.added - self.reach].tolist()
        known, ids = {self.ring[n % len(self.ring)].tobytes(): n for n in recent}, []
        for frame in frames:
            ids.append(known.setdefault(frame.tobytes(), self.added))
            if ids[-1] == self.added:
                self.ring[self.added % len(self.ring)] = frame
                self.added += 1
        return np.array(ids)

    def oldest_in_use(self, ids: np.ndarray) -> int:
        """A lower bound, from the ids of the oldest row in use."""
        return int(ids.max()) - 2 * self.per_row - self.reach

    def state_dict(self) -> dict[str, Any]:
        return {"added": self.added, "capacity": len(self.ring), "ring": self.ring[: self.added]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.added = state["added"]
        self.ring = np.zeros((state["capacity"], state["ring"].shape[1]), np.uint8)
        self.ring[: len(state["ring"])] = state["ring"]

    def _reserve(self, count: int, size: int) -> None:
        if count <= len(self.ring):
            return
        usual = min(int(1.1 * self.rows) + 2 * self.reach, FIRST_BYTES // size)
        grown = np.zeros((max(usual, count, int(1.5 * len(self.ring))), size), np.uint8)
        for n in range(max(0, self.added - len(self.ring)), self.added):
            grown[n % len(grown)] = self.ring[n % len(self.ring)]
        self.ring = grown
