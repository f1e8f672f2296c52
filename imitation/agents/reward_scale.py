"""Takes a reward's level and unit out of what an agent learns from."""

import math

import torch

from imitation.data.experience import Batch
from imitation.data.state import Stateful

LEAST_SPREAD = 0.01  # As a share of the level, so that a flat reward's rounding is not blown up.


class RewardScale(Stateful):
    """The mean and the deviation of the reward a step, over the agent's recent batches.

    Taking the mean off every step, those after a termination too, changes no policy's rank.
    """

    state = ("turns", "mean", "square")

    def __init__(self, gamma: float, memory: int) -> None:
        self.gamma, self.memory, self.turns, self.mean, self.square = gamma, memory, 0, 0.0, 0.0

    @property
    def deviation(self) -> float:
        variance = self.square - self.mean**2 * (self.gamma < 1)
        return math.sqrt(max(variance, (LEAST_SPREAD * self.mean) ** 2)) or 1.0

    def standardize(self, rows: Batch) -> Batch:
        rewards = (rows.returns / self._steps(rows)).double()
        self.turns += 1
        rate = 1 / min(self.turns, self.memory)
        self.mean += rate * (rewards.mean().item() - self.mean)
        self.square += rate * (rewards.square().mean().item() - self.square)
        # Without a discount, no finite value stands for the steps after a termination.
        level = self.mean * self._steps(rows) if self.gamma < 1 else 0.0
        return rows._replace(returns=(rows.returns - level) / self.deviation)

    def _steps(self, rows: Batch) -> torch.Tensor | float:
        """How many steps each return covers, discounted."""
        return (1 - rows.discounts) / (1 - self.gamma) if self.gamma < 1 else 1.0
