"""What rewards share that measure distances to the demonstrated steps."""

import torch
from torch import Tensor

from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.nets.features import Features, Inputs
from imitation.nets.normalizer import STD_FLOOR, population_moments
from imitation.rewards.function import RewardFunction


class StandardPoints(RewardFunction):
    """Holds `count` demonstrated steps as points, each feature in its standard deviations."""

    points: Tensor
    mean: Tensor
    std: Tensor
    lowest = 0.0
    """The least reward of a step."""

    def __init__(self, spaces: Spaces, inputs: Inputs, count: int, expert_terminates: bool) -> None:
        super().__init__(spaces)
        self.features = Features(spaces, inputs, None, normalize=False, std_floor=STD_FLOOR)
        self.expert_terminates = expert_terminates
        self.register_buffer("points", torch.zeros(count, self.features.size))
        self.register_buffer("mean", torch.zeros(self.features.size))
        self.register_buffer("std", torch.ones(self.features.size))

    def keep(self, shown: Transitions) -> None:
        self.mean[:], std = population_moments(self.features(shown))
        self.std[:] = std.clamp(min=STD_FLOOR)
        self.points[:] = self.standardized(shown)

    def standardized(self, transitions: Transitions) -> Tensor:
        return (self.features(transitions) - self.mean) / self.std

    def absorbing_rewards(self, endings: Transitions) -> Tensor:
        """An ending earns the least, unless the expert ends too: then its last step repeats."""
        if self.expert_terminates:
            return self(endings)
        return torch.full_like(endings.env_rewards, self.lowest)
