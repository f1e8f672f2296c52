"""A network over a transition's features, which is all that RED and the bonuses need."""

from abc import ABC, abstractmethod

from torch import Tensor

from imitation.nets.features import Features
from imitation.nets.stored import StoredModule


class Encoder(StoredModule, ABC):
    """`forward` reads what `features` makes of transitions.

    The two stages are apart because the gradient penalty is taken between features.
    """

    features: Features

    @abstractmethod
    def forward(self, features: Tensor) -> Tensor: ...

    def embed(self, observations: Tensor) -> Tensor:
        """For a network whose inputs are states alone."""
        return self(self.features.of_states(observations))
