"""Networks that score a transition: the `discriminator` group."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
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
    """Its output is a logit, and it has the keys that keep an adversary smooth.

    `forward` reads what `features` makes of transitions. The two stages are apart because the
    gradient penalty is taken between features.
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

    @property
    def keys_read(self) -> set[str]:
        """Of those that only a reward model can apply. One that is set and not read is an error."""
        return vars(self).setdefault("_keys_read", set())

    @property
    def gradient_penalty(self) -> float:
        self.keys_read.add("gradient_penalty")
        return self._gradient_penalty

    @gradient_penalty.setter
    def gradient_penalty(self, weight: float) -> None:
        self._gradient_penalty = weight
        self.keys_read.discard("gradient_penalty")

    @abstractmethod
    def forward(self, features: Tensor) -> Tensor: ...

    def score(self, transitions: Transitions) -> Tensor:
        return self(self.features(transitions))

    def augmented(self, transitions: Transitions, stream: Stream) -> Transitions:
        """A batch to learn from."""
        return transitions


@dataclass(kw_only=True, eq=False, repr=False)
class ConfiguredDiscriminator(Discriminator):
    """The keys that all of ours have. A reward model that wants embeddings sets `outputs`."""

    spaces: Spaces = field(kw_only=False)
    outputs: int | None = field(default=None, kw_only=False)
    inputs: Inputs = "state_action"
    last_features: Size | None = None
    hidden_sizes: Sequence[Width] = (64,)
    activation: Activation = "relu"
    normalize_observations: bool = True
    std_floor: Positive = 0.1
    spectral_norm: bool = False
    gradient_penalty: Weight = 0.1
    penalty_center: Weight = 0.0

    def __post_init__(self) -> None:
        reading = self.inputs, self.last_features, self.normalize_observations, self.std_floor
        super().__init__(self.spaces, *reading, self.gradient_penalty, self.penalty_center)
        self.setup()
        if self.spectral_norm:
            apply_spectral_norm(self)
        self.keys_read.clear()  # Building it does not count.

    @abstractmethod
    def setup(self) -> None: ...


del ConfiguredDiscriminator.gradient_penalty  # The field's default would hide the property.


class MlpDiscriminator(ConfiguredDiscriminator):
    kind = "mlp_discriminator"

    def setup(self) -> None:
        self.body = mlp(self.features.size, self.hidden_sizes, self.outputs or 1, self.activation)

    def forward(self, features: Tensor) -> Tensor:
        return self.body(features) if self.outputs else self.body(features).squeeze(-1)


@dataclass(kw_only=True, eq=False, repr=False)
class CnnDiscriminator(ConfiguredDiscriminator):
    """The action joins the image's embedding before a hidden layer, with weights of its own.

    Joined at the last layer, it could only add a constant to the logit.
    """

    kind = "cnn_discriminator"

    last_features: None = None
    convolutions: Convolutions | None = None
    embedding_size: Width = 64
    hidden_sizes: Annotated[Sequence[Width], Field(min_length=1)] = (64,)
    random_shift: Count = 0

    def setup(self) -> None:
        tower = self.convolutions, self.embedding_size, self.activation
        self.states = 1 + self.features.reads_next_states
        self.encoder = ImageEncoder("discriminator", self.spaces.observations, *tower)
        first, *others = self.hidden_sizes
        self.from_states = nn.Linear(self.states * self.encoder.size, first)
        self.from_action = (
            nn.Linear(self.spaces.actions.size, first) if self.features.reads_actions else None
        )
        rest = mlp(first, others, self.outputs or 1, self.activation)
        self.body = nn.Sequential(ACTIVATIONS[self.activation](), *rest)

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


@dataclass(kw_only=True, eq=False, repr=False)
class ShapedDiscriminator(ConfiguredDiscriminator):
    """AIRL's f = g(s[, a]) + gamma * m * h(s') - h(s), where m is 0 after a termination."""

    kind = "shaped_discriminator"
    features_type = WithSuccessor

    gamma: Share
    inputs: Literal["state", "state_action"] = "state"

    def setup(self) -> None:
        if self.outputs:
            raise ImitationError("This reward model needs embeddings. Use discriminator=mlp.")
        self.g = MlpDiscriminator(
            **{k.name: getattr(self, k.name) for k in fields(MlpDiscriminator)}
        )
        self.g.features.normalizer = self.features.normalizer
        self.h = mlp(self.features.state_size, self.hidden_sizes, 1, self.activation)

    def forward(self, features: Tensor) -> Tensor:
        size = self.features.state_size
        own, next_state, continues = features.split([self.g.features.size, size, 1], dim=-1)
        h, next_h = self.h(torch.stack([own[..., :size], next_state]))
        return self.g(own) + (self.gamma * continues.detach() * next_h - h).squeeze(-1)
