"""A frozen policy of any kind, and a small correction to each of its actions."""

import numpy as np
import torch
from gymnasium.spaces import Box, Tuple
from torch import Tensor

from imitation.data.spaces import Spaces
from imitation.nets.frozen import FrozenBasePolicy
from imitation.nets.policy import Policy


class ResidualPolicy(FrozenBasePolicy):
    """The correction sees the observation and the base's proposal."""

    kind = "residual_policy"

    def __init__(self, base: Policy, correction: Policy, scale: float) -> None:
        super().__init__(base)
        self.correction, self.scale = correction, scale

    def step(self, observations: Tensor, memory: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        proposals, memory = self.base.step(observations, memory, noise)
        corrections = self.correction.distribution(joined(observations, proposals)).mode()
        return self.corrected(proposals, corrections), memory

    def corrected(self, proposals: Tensor, corrections: Tensor) -> Tensor:
        return (proposals + self.scale * self.base.action_spread * corrections).clamp(-1, 1)

    def corrections(self, proposals: Tensor, actions: Tensor) -> Tensor:
        return (actions - proposals) / (self.scale * self.base.action_spread)


def joined(observations: Tensor, proposals: Tensor) -> Tensor:
    """Rows of `with_proposals`. Those that hold images are bytes."""
    return torch.cat([observations, _as(observations.dtype, proposals)], dim=-1)


def _as(dtype: torch.dtype, numbers: Tensor) -> Tensor:
    return numbers if numbers.dtype == dtype else numbers.contiguous().view(dtype)


def with_proposals(spaces: Spaces) -> Spaces:
    encoded = Box(-1, 1, (spaces.actions.size,), np.float32)
    rows = Box(-np.inf, np.inf, (spaces.observations.size,))  # An image encoder has had its turn.
    seen = spaces.observation_space if spaces.observations.images else rows
    return Spaces(Tuple([seen, encoded]), encoded)
