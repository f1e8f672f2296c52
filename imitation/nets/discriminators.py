"""Networks that score or embed a transition: the `discriminator` group."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

import torch
from pydantic import Field
from torch import Tensor, nn

from imitation.data.arguments import Count, Positive, Share, Size, Weight, Width
from imitation.data.spaces import Spaces
from imitation.data.streams import Stream
from imitation.data.transitions import Transitions
from imitation.errors import ImitationError
from imitation.nets.convolutions import Convolutions, ImageEncoder, randomly_shifted
from imitation.nets.features import Features, Inputs, WithSuccessor
from imitation.nets.layers import ACTIVATIONS, Activation, apply_spectral_norm, mlp
from imitation.nets.stored import StoredModule


class Discriminator(StoredModule, ABC):
    """`forward` reads what `features` makes of transitions, and gives a logit or an embedding.

    The two stages are apart because the gradient penalty is taken between features.
    """

    features_type: ClassVar[type[Features]] = Features

    def __init__(
        self,
        spaces: Spaces,
        inputs: Inputs = "state_action",
        last_features: int | None = None,
        normalize_observations: bool = True,
        std_floor: float = 0.1,
        gradient_penalty: float = 0.0,
        penalty_center: float = 0.0,
    ) -> None:
        super().__init__()
        self.features = self.features_type(
            spaces, inputs, last_features, normalize_observations, std_floor
        )
        self.gradient_penalty, self.penalty_center = gradient_penalty, penalty_center
        self.keys_read: set[str] = set()
        """Of those that only a reward model can apply. One that is set and not read is an error."""

    @property
    def gradient_penalty(self) -> float:
        self.keys_read.add("gradient_penalty")
        return self._gradient_penalty

    @gradient_penalty.setter
    def gradient_penalty(self, weight: float) -> None:
        self._gradient_penalty = weight

    @abstractmethod
    def forward(self, features: Tensor) -> Tensor: ...

    def score(self, transitions: Transitions) -> Tensor:
        return self(self.features(transitions))

    def embed(self, observations: Tensor) -> Tensor:
        """For a network whose inputs are states alone."""
        return self(self.features.of_states(observations))

    def augmented(self, transitions: Transitions, stream: Stream) -> Transitions:
        """A batch to learn from."""
        return transitions


class MlpDiscriminator(Discriminator):
    """One number a transition, or `outputs` numbers where the reward model asks for them."""

    kind = "mlp_discriminator"

    def __init__(
        self,
        spaces: Spaces,
        outputs: int | None = None,
        inputs: Inputs = "state_action",
        last_features: Size | None = None,
        hidden_sizes: Sequence[Width] = (64,),
        activation: Activation = "relu",
        normalize_observations: bool = True,
        std_floor: Positive = 0.1,
        spectral_norm: bool = False,
        gradient_penalty: Weight = 0.3,
        penalty_center: Weight = 0.0,
    ) -> None:
        reading = inputs, last_features, normalize_observations, std_floor
        super().__init__(spaces, *reading, gradient_penalty, penalty_center)
        self.outputs = outputs
        self.body = mlp(self.features.size, hidden_sizes, outputs or 1, activation)
        if spectral_norm:
            apply_spectral_norm(self.body)

    def forward(self, features: Tensor) -> Tensor:
        return self.body(features) if self.outputs else self.body(features).squeeze(-1)


class CnnDiscriminator(Discriminator):
    """The action joins the image's embedding before a hidden layer, with weights of its own.

    Joined at the last layer, it could only add a constant to the logit.
    """

    kind = "cnn_discriminator"

    def __init__(
        self,
        spaces: Spaces,
        outputs: int | None = None,
        inputs: Inputs = "state_action",
        convolutions: Convolutions | None = None,
        embedding_size: Width = 64,
        hidden_sizes: Annotated[Sequence[Width], Field(min_length=1)] = (64,),
        activation: Activation = "relu",
        normalize_observations: bool = True,
        std_floor: Positive = 0.1,
        spectral_norm: bool = False,
        gradient_penalty: Weight = 0.3,
        penalty_center: Weight = 0.0,
        random_shift: Count = 0,
    ) -> None:
        reading = inputs, None, normalize_observations, std_floor
        super().__init__(spaces, *reading, gradient_penalty, penalty_center)
        self.outputs, self.random_shift = outputs, random_shift
        self.states = 1 + self.features.reads_next_states
        self.encoder = ImageEncoder(
            "discriminator", spaces.observations, convolutions, embedding_size, activation
        )
        first, *others = hidden_sizes
        self.from_states = nn.Linear(self.states * self.encoder.size, first)
        self.from_action = (
            nn.Linear(spaces.actions.size, first) if self.features.reads_actions else None
        )
        self.body = nn.Sequential(
            ACTIVATIONS[activation](), *mlp(first, others, outputs or 1, activation)
        )
        if spectral_norm:
            apply_spectral_norm(self)

    def forward(self, features: Tensor) -> Tensor:
        size = self.states * self.features.state_size
        embeddings = self.encoder(features[..., :size].unflatten(-1, (self.states, -1)))
        hidden = self.from_states(embeddings.flatten(-2))
        if self.from_action is not None:
            hidden = hidden + self.from_action(features[..., size:])
        return self.body(hidden) if self.outputs else self.body(hidden).squeeze(-1)

    def augmented(self, transitions: Transitions, stream: Stream) -> Transitions:
        self.keys_read.add("random_shift")

        def shifted(rows: Tensor) -> Tensor:
            return randomly_shifted(rows, self.encoder.shapes, self.random_shift, stream)

        names = ("observations", "next_observations")[: self.states]
        changes: dict[str, Any] = {name: shifted(getattr(transitions, name)) for name in names}
        return replace(transitions, **changes)


class ShapedDiscriminator(Discriminator):
    """AIRL's f = g(s[, a]) + gamma * m * h(s') - h(s), where m is 0 after a termination."""

    kind = "shaped_discriminator"
    features_type = WithSuccessor

    def __init__(
        self,
        spaces: Spaces,
        gamma: Share,
        outputs: int | None = None,
        inputs: Literal["state", "state_action"] = "state",
        last_features: Size | None = None,
        hidden_sizes: Sequence[Width] = (64,),
        activation: Activation = "relu",
        normalize_observations: bool = True,
        std_floor: Positive = 0.1,
        spectral_norm: bool = False,
        gradient_penalty: Weight = 0.3,
        penalty_center: Weight = 0.0,
    ) -> None:
        reading = inputs, last_features, normalize_observations, std_floor
        super().__init__(spaces, *reading, gradient_penalty, penalty_center)
        if outputs:
            raise ImitationError("This reward model needs embeddings. Use discriminator=mlp.")
        self.gamma = gamma
        self.g = MlpDiscriminator(
            *(spaces, None, inputs, last_features, hidden_sizes, activation),
            *(normalize_observations, std_floor, spectral_norm),
        )
        self.g.features.normalizer = self.features.normalizer
        self.h = mlp(self.features.state_size, hidden_sizes, 1, activation)
        if spectral_norm:
            apply_spectral_norm(self.h)

    def forward(self, features: Tensor) -> Tensor:
        size = self.features.state_size
        own, next_state, continues = features.split([self.g.features.size, size, 1], dim=-1)
        h, next_h = self.h(torch.stack([own[..., :size], next_state]))
        return self.g(own) + (self.gamma * continues.detach() * next_h - h).squeeze(-1)
