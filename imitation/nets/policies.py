"""Policy networks: the `policy` group."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from imitation.data.arguments import Count, Positive, Width
from imitation.data.spaces import Spaces
from imitation.data.streams import Stream
from imitation.nets.convolutions import Convolutions, ImageEncoder, randomly_shifted
from imitation.nets.distributions import (
    ActionDistribution,
    Categorical,
    Gaussian,
    TanhGaussian,
    sometimes_uniform,
)
from imitation.nets.layers import Activation, mlp
from imitation.nets.normalizer import CLIP, Normalizer
from imitation.nets.stored import StoredModule

LOG_STD_RANGE = (-6.0, 2.0)
CloningLoss = Literal["mse", "likelihood"]
"""Both are the cross-entropy where actions are discrete."""


class Policy(StoredModule, ABC):
    """Maps unnormalised observations to a distribution over encoded actions."""

    def __init__(self, spaces: Spaces, normalizer: Normalizer) -> None:
        super().__init__()
        self.spaces, self.normalizer = spaces, normalizer

    @abstractmethod
    def distribution(self, observations: Tensor) -> ActionDistribution: ...

    def cloning_loss(self, observations: Tensor, actions: Tensor, kind: CloningLoss) -> Tensor:
        predicted = self.distribution(observations)
        if kind == "likelihood":
            return -predicted.log_prob(actions).mean()
        return predicted.cloning_error(actions)

    def make_encoder(self) -> tuple[nn.Module, int]:
        """From normalised observations to features, and how many. Each critic has its own."""
        return nn.Identity(), self.normalizer.size

    def augmented(self, observations: Tensor, stream: Stream) -> Tensor:
        """A batch to learn from."""
        return observations

    def act(self, observation: Any) -> Any:
        """The deterministic action for one observation, as the env's `step` takes it."""
        rows = self.spaces.observations.checked([observation], "The observation")
        return self.spaces.actions.decode(self._modes(rows).cpu().numpy())[0]

    def act_on_batch(self, observations: Any) -> np.ndarray:
        rows = self.spaces.observations.encode(observations)
        return self.spaces.actions.decode(self._modes(rows).cpu().numpy())

    def noisy(self, probability: float, stream: Stream) -> Callable[[Any], np.ndarray]:
        """`act_on_batch`, but each action is uniformly random with this probability."""

        def act_on_batch(observations: Any) -> np.ndarray:
            modes = self._modes(self.spaces.observations.encode(observations))
            actions = sometimes_uniform(modes, probability, self.spaces, stream)
            return self.spaces.actions.decode(actions.cpu().numpy())

        return act_on_batch

    @torch.no_grad()
    def _modes(self, rows: np.ndarray) -> Tensor:
        return self.distribution(torch.from_numpy(rows).to(self.normalizer.shift.device)).mode()


class MlpPolicy(Policy):
    """The agent chooses `initial_log_std` and `state_dependent_std`, since they are exploration."""

    kind = "mlp_policy"

    def __init__(
        self,
        spaces: Spaces,
        initial_log_std: float,
        state_dependent_std: bool,
        hidden_sizes: Sequence[Width] = (128, 128, 128),
        activation: Activation = "silu",
        normalize_observations: bool = True,
        std_floor: Positive = 0.03,
        observation_clip: Positive = CLIP,
    ) -> None:
        standardizing = normalize_observations, std_floor, observation_clip
        super().__init__(spaces, Normalizer(spaces.observations, *standardizing))
        (self.encoder, features), size = self.make_encoder(), spaces.actions.size
        self.initial_log_std = initial_log_std
        self.predicts_std = state_dependent_std and not spaces.discrete
        self.body = mlp(features, hidden_sizes, size * (1 + self.predicts_std), activation)
        with torch.no_grad():  # Start near the same distribution in every state.
            for parameter in self.body[-1].parameters():
                parameter.mul_(0.01)
        if not spaces.discrete and not self.predicts_std:
            self.log_std = nn.Parameter(torch.zeros(size))

    def distribution(self, observations: Tensor) -> ActionDistribution:
        outputs = self.body(self.encoder(self.normalizer(observations)))
        if self.spaces.discrete:
            return Categorical(outputs, self.spaces.actions.choices)
        mean, log_std = outputs.chunk(2, dim=-1) if self.predicts_std else (outputs, self.log_std)
        log_std = (log_std + self.initial_log_std).clamp(*LOG_STD_RANGE)
        return TanhGaussian(mean, log_std) if self.spaces.bounded else Gaussian(mean, log_std)


class CnnPolicy(MlpPolicy):
    """The same, on an embedding of each image."""

    kind = "cnn_policy"

    def __init__(
        self,
        spaces: Spaces,
        initial_log_std: float,
        state_dependent_std: bool,
        convolutions: Convolutions | None = None,
        embedding_size: Width = 128,
        hidden_sizes: Sequence[Width] = (128,),
        activation: Activation = "relu",
        normalize_observations: bool = True,
        std_floor: Positive = 0.1,
        observation_clip: Positive = CLIP,
        random_shift: Count = 0,
    ) -> None:
        self.tower, self.random_shift = (convolutions, embedding_size, activation), random_shift
        super().__init__(
            *(spaces, initial_log_std, state_dependent_std, hidden_sizes, activation),
            *(normalize_observations, std_floor, observation_clip),
        )

    def make_encoder(self) -> tuple[nn.Module, int]:
        images = ImageEncoder("policy", self.spaces.observations, *self.tower)
        return images, images.size

    def augmented(self, observations: Tensor, stream: Stream) -> Tensor:
        return randomly_shifted(
            observations, self.spaces.observations.images, self.random_shift, stream
        )
