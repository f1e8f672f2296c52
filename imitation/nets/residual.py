"""A frozen policy of any kind, and a small correction to each of its actions."""

import numpy as np
import torch
from gymnasium.spaces import Box, Tuple
from torch import Tensor

from imitation.data.spaces import Spaces
from imitation.data.streams import Stream
from imitation.errors import ImitationError
from imitation.nets.distributions import ActionDistribution
from imitation.nets.policy import Policy


class ResidualPolicy(Policy):
    """The correction sees the observation and the base's proposal."""

    kind = "residual_policy"

    def __init__(self, base: Policy, correction: Policy, scale: float) -> None:
        super().__init__(base.spaces, base.normalizer)
        self.base, self.correction, self.scale = base, correction, scale
        self.memory_size, self.noise_size = base.memory_size, base.noise_size
        self.window = base.window

    @property
    def is_plain(self) -> bool:
        return False

    def distribution(self, observations: Tensor) -> ActionDistribution:
        raise ImitationError(f"A {self.kind} has no distribution over single actions. Use its act.")

    def step(self, observations: Tensor, memory: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        proposals, memory = self.base.step(observations, memory, noise)
        corrections = self.correction.distribution(joined(observations, proposals)).mode()
        return self.corrected(proposals, corrections), memory

    def held_out_error(self, observations: Tensor, actions: Tensor, stream: Stream) -> Tensor:
        """Of the last decision of each window, which is played from its start."""
        memory = actions.new_zeros(len(actions), self.memory_size)
        for seen in observations.unbind(dim=1):
            noise = stream.normal(actions.new_empty(len(actions), self.noise_size))
            taken, memory = self.step(seen, memory, noise)
        return (taken - actions[:, -self.window.chunk]).square().mean()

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
