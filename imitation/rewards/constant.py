"""A control: what an agent achieves from staying alive and from guidance alone."""

from dataclasses import dataclass

import torch
from torch import Tensor

from imitation.data.arguments import Finite
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.rewards.base import RewardModel
from imitation.rewards.function import RewardFunction


class ConstantFunction(RewardFunction):
    kind = "constant_reward"

    def __init__(self, spaces: Spaces, value: float) -> None:
        super().__init__(spaces)
        self.value = value

    def forward(self, transitions: Transitions) -> Tensor:
        return torch.full_like(transitions.env_rewards, self.value)


@dataclass(kw_only=True, eq=False)
class ConstantReward(RewardModel):
    name = "constant"
    reads_demos = False

    value: Finite = 1.0

    def setup(self) -> RewardFunction:
        return ConstantFunction(self.context.spaces, self.value)
