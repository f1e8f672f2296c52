"""A reward model from outside the package: be near a state that the expert visited."""

from dataclasses import dataclass

import torch
from torch import Tensor

from imitation import RewardFunction, RewardModel, Spaces, Transitions


class Nearness(RewardFunction):
    """Saved with the run, as its constructor's arguments and its buffers and weights."""

    def __init__(self, spaces: Spaces, states: Tensor, sharpness: float) -> None:
        super().__init__(spaces)
        self.sharpness = sharpness
        self.register_buffer("states", states)

    def forward(self, transitions: Transitions) -> Tensor:
        distances = torch.cdist(transitions.next_observations, self.states)
        return torch.exp(-self.sharpness * distances.min(dim=-1).values)


@dataclass(kw_only=True, eq=False)
class Nearest(RewardModel):
    name = "nearest"

    sharpness: float = 1.0  # The key reward_model.sharpness.

    def setup(self) -> RewardFunction:
        return Nearness(self.context.spaces, self.demos.all().observations, self.sharpness)
