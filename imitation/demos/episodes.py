"""An episode of a demonstration, in the env's own units."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Episode:
    """Arrays with one row a step. `actions` and `rewards` are None where a file has none."""

    observations: np.ndarray
    actions: np.ndarray | None
    rewards: np.ndarray | None
    next_observations: np.ndarray
    terminated: bool
    """The env ended the episode. False for a time-out, and for a recording that just stops."""

    def __len__(self) -> int:
        return len(self.observations)


def mean_return(episodes: Sequence[Episode]) -> float | None:
    rewards = [episode.rewards for episode in episodes if episode.rewards is not None]
    if len(rewards) < len(episodes):
        return None
    return float(np.mean([values.sum(dtype=np.float64) for values in rewards]))


def digest(episodes: Sequence[Episode]) -> str:
    """SHA-256 of the observations and actions as float32, and of the episodes' lengths."""
    sha = hashlib.sha256()
    for column in ("observations", "actions"):
        for episode in episodes:
            if (values := getattr(episode, column)) is not None:
                sha.update(np.ascontiguousarray(values, dtype="<f4").data)
    sha.update(np.array([len(episode) for episode in episodes], dtype="<i8").data)
    return sha.hexdigest()
