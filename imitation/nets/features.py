"""The parts of a transition that a reward model reads, the same for expert and agent."""

from typing import Literal

import torch
from torch import Tensor, nn

from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.errors import ImitationError
from imitation.nets.normalizer import Normalizer

Inputs = Literal["state", "state_action", "state_next_state"]


class Features(nn.Module):
    def __init__(
        self,
        spaces: Spaces,
        inputs: Inputs,
        last_features: int | None,
        normalize: bool,
        std_floor: float,
    ) -> None:
        super().__init__()
        size = spaces.observations.size
        if last_features is not None and last_features > size:
            raise ImitationError(
                f"discriminator.last_features={last_features}, but an observation has {size} "
                f"features. Choose at most {size}."
            )
        self.normalizer = Normalizer(spaces.observations, normalize, std_floor)
        self.state_size = last_features or size
        self.reads_actions = inputs == "state_action"
        self.reads_next_states = inputs == "state_next_state"
        self.size = self.state_size * (1 + self.reads_next_states)
        self.size += spaces.actions.size * self.reads_actions

    def forward(self, transitions: Transitions) -> Tensor:
        parts = [self.of_states(transitions.observations)]
        if self.reads_actions:
            parts.append(transitions.actions)
        if self.reads_next_states:
            parts.append(self.of_states(transitions.next_observations))
        return torch.cat(parts, dim=-1)

    def of_states(self, observations: Tensor) -> Tensor:
        return self.normalizer(observations)[..., -self.state_size :]


class WithSuccessor(Features):
    """After its `size` features come the next state, and whether the episode goes on from it."""

    def forward(self, transitions: Transitions) -> Tensor:
        next_states = self.of_states(transitions.next_observations)
        continues = ~transitions.terminated.unsqueeze(-1)
        return torch.cat([super().forward(transitions), next_states, continues], dim=-1)
