"""Networks that give a transition one number: the `discriminator` group."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor

from imitation.data.arguments import Positive, Size, Weight
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.errors import ImitationError
from imitation.nets.layers import Activation, apply_spectral_norm, mlp
from imitation.nets.normalizer import Normalizer
from imitation.nets.stored import StoredModule

Inputs = Literal["state", "state_action", "state_next_state"]


class Discriminator(StoredModule, ABC):
    """The logit of "expert" is `self(self.features(transitions))`.

    The two stages are apart because the gradient penalty is taken between features.
    """

    normalizer: Normalizer
    reads_actions: bool
    gradient_penalty: float
    penalty_center: float

    @abstractmethod
    def features(self, transitions: Transitions) -> Tensor: ...

    @abstractmethod
    def forward(self, features: Tensor) -> Tensor: ...


class MlpDiscriminator(Discriminator):
    kind = "mlp_discriminator"

    def __init__(
        self,
        spaces: Spaces,
        inputs: Inputs = "state_action",
        last_features: Size | None = None,
        hidden_sizes: Sequence[Size] = (64,),
        activation: Activation = "relu",
        normalize_observations: bool = True,
        std_floor: Positive = 0.1,
        spectral_norm: bool = False,
        gradient_penalty: Weight = 0.3,
        penalty_center: Weight = 0.0,
    ) -> None:
        super().__init__()
        size = spaces.observations.size
        if last_features is not None and last_features > size:
            raise ImitationError(
                f"discriminator.last_features={last_features}, but an observation has {size} "
                f"features. Choose at most {size}."
            )
        self.inputs, self.kept = inputs, last_features or size
        self.reads_actions = inputs == "state_action"
        self.gradient_penalty, self.penalty_center = gradient_penalty, penalty_center
        self.normalizer = Normalizer(size, normalize_observations, std_floor)
        extra = {"state": 0, "state_action": spaces.actions.size, "state_next_state": self.kept}
        self.body = mlp(self.kept + extra[inputs], hidden_sizes, 1, activation)
        if spectral_norm:
            apply_spectral_norm(self.body)

    def features(self, transitions: Transitions) -> Tensor:
        parts = [self._state(transitions.observations)]
        if self.inputs == "state_action":
            parts.append(transitions.actions)
        if self.inputs == "state_next_state":
            parts.append(self._state(transitions.next_observations))
        return torch.cat(parts, dim=-1)

    def forward(self, features: Tensor) -> Tensor:
        return self.body(features).squeeze(-1)

    def _state(self, observations: Tensor) -> Tensor:
        return self.normalizer(observations)[..., -self.kept :]
