"""The pure part of a reward model, which is saved with the run."""

from abc import ABC, abstractmethod
from typing import ClassVar

import torch
from torch import Tensor

from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.nets.stored import StoredModule


class RewardFunction(StoredModule, ABC):
    why_not_loadable: ClassVar[str | None] = None
    """Set where the reward means nothing outside its run."""

    scale: Tensor
    """Return normalisation's factor, which is not part of `forward`."""

    def __init__(self, spaces: Spaces) -> None:
        super().__init__()
        self.spaces = spaces
        self.register_buffer("scale", torch.ones(()))

    @abstractmethod
    def forward(self, transitions: Transitions) -> Tensor:
        """One reward a transition, for any leading axes."""

    @property
    def has_memory(self) -> bool:
        """Whether `forward` reads notes that depend on the episode so far."""
        return False

    def logits(self, transitions: Transitions) -> Tensor | None:
        """Its discriminator's, if it has one."""
        return None

    def absorbing_rewards(self, endings: Transitions) -> Tensor | None:
        """The reward of every step after each of these terminations, if it has any."""
        return None

    def annotate_episode(self, steps: Transitions) -> dict[str, Tensor]:
        """With memory: the notes of one episode's steps, given in order from its start."""
        return {}
