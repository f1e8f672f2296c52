"""Random expert distillation (Wang et al. 2019): r = exp(-sigma * prediction error)."""

import math
from dataclasses import dataclass
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from imitation.data.arguments import Positive, Rows, Share, Size, Width
from imitation.data.pacing import paced
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.nets.optimizer import Adam
from imitation.protocols import Metrics, Needs
from imitation.rewards.base import needs_of
from imitation.rewards.distillation import Distillation
from imitation.rewards.fixed import FixedRewardModel
from imitation.rewards.function import RewardFunction


class SupportReward(RewardFunction):
    kind = "red_reward"
    sigma: Tensor

    def __init__(self, spaces: Spaces, errors: Distillation) -> None:
        super().__init__(spaces)
        self.errors = errors
        self.register_buffer("sigma", torch.ones(()))

    def forward(self, transitions: Transitions) -> Tensor:
        return torch.exp(-self.sigma * self.errors(self.errors.features(transitions)))


@dataclass(kw_only=True, eq=False)
class RED(FixedRewardModel):
    name = "red"
    schedule = "pretrain"

    embedding_size: Width = 32
    updates: Size = 1000
    batch_size: Rows = 128
    learning_rate: Positive = 1e-3
    sigma: Positive | None = None
    expert_reward: Annotated[float, Field(gt=0, lt=1)] = 0.9
    expert_quantile: Share = 0.5

    def setup(self) -> SupportReward:
        networks = (self.context.make_encoder(self.embedding_size) for _ in range(2))
        self.errors = Distillation(*networks)
        self.errors.features.normalizer.update(self.demos.all().observations)
        self.support = SupportReward(self.context.spaces, self.errors)
        return self.support

    @property
    def needs(self) -> Needs:
        return needs_of(self.errors.features)

    def fit(self) -> Metrics:
        optimizer = Adam("RED", self.errors.predictor.parameters(), self.learning_rate)
        for _ in paced("fitting the reward", self.updates):
            rows = self.demos[self.demos.draw(self.batch_size, self.stream)]
            loss = optimizer.minimize(self.errors.loss(self.errors.features(rows)))
        with torch.no_grad():
            errors = self.errors(self.errors.features(self.demos.all()))
        typical = errors.quantile(self.expert_quantile).item()
        self.support.sigma.fill_(self.sigma or sigma_for(self.expert_reward, typical))
        return {"loss": loss, "sigma": self.support.sigma.item()}


def sigma_for(reward: float, error: float) -> float:
    """The sigma at which this error earns this reward."""
    return -math.log(reward) / max(error, 1e-12)
