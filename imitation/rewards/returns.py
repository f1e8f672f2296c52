"""Statistics of a reward's returns. They take rollouts shaped (time, envs), in time order."""

import numpy as np
import torch

from imitation.data.state import Stateful
from imitation.nets.normalizer import RunningMoments


class ReturnScale(Stateful):
    """One over the running standard deviation of the discounted return."""

    state = ("returns", "moments")

    def __init__(self, num_envs: int, gamma: float) -> None:
        self.gamma = gamma
        self.returns = np.zeros(num_envs)
        self.moments = RunningMoments((), prior_count=1e-4)

    def update(self, rewards: np.ndarray, ended: np.ndarray) -> float:
        seen = np.empty(rewards.shape)
        for step in range(len(rewards)):
            seen[step] = self.gamma * self.returns + rewards[step]
            self.returns = np.where(ended[step], 0.0, seen[step])
        self.moments.update(torch.from_numpy(seen.reshape(-1)))
        return float(self.moments.variance.item() + 1e-8) ** -0.5


class EpisodeReturns(Stateful):
    """Sums the reward over each env's episode."""

    state = ("totals",)

    def __init__(self, num_envs: int) -> None:
        self.totals = np.zeros(num_envs)

    def update(self, rewards: np.ndarray, ended: np.ndarray) -> list[float]:
        """The returns of the episodes that ended."""
        finished: list[float] = []
        for step in range(len(rewards)):
            self.totals += rewards[step]
            finished += self.totals[ended[step]].tolist()
            self.totals[ended[step]] = 0.0
        return finished
