"""Policy networks: the `policy` group."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from imitation.data.arguments import Positive, Size
from imitation.data.spaces import Spaces
from imitation.data.streams import Stream
from imitation.errors import ImitationError
from imitation.nets.distributions import (
    ActionDistribution,
    Categorical,
    Gaussian,
    TanhGaussian,
    sometimes_uniform,
)
from imitation.nets.layers import Activation, mlp
from imitation.nets.normalizer import Normalizer
from imitation.nets.stored import StoredModule

LOG_STD_RANGE = (-6.0, 2.0)


class Policy(StoredModule, ABC):
    """Maps unnormalised observations to a distribution over encoded actions."""

    def __init__(self, spaces: Spaces, normalizer: Normalizer) -> None:
        super().__init__()
        self.spaces, self.normalizer = spaces, normalizer

    @abstractmethod
    def distribution(self, observations: Tensor) -> ActionDistribution: ...

    def act(self, observation: ArrayLike) -> Any:
        """The deterministic action for one observation, as the env's `step` takes it."""
        if not self.spaces.observations.fits(shape := np.shape(observation)):
            raise ImitationError(
                f"The observation has shape {shape}, but the policy's env has shape "
                f"{self.spaces.observations.shape}. Pass one observation of that env."
            )
        return self.act_on_batch([np.asarray(observation)])[0]

    def act_on_batch(self, observations: ArrayLike) -> np.ndarray:
        return self.spaces.actions.decode(self._modes(observations).cpu().numpy())

    def noisy(self, probability: float, stream: Stream) -> Callable[[ArrayLike], np.ndarray]:
        """`act_on_batch`, but each action is uniformly random with this probability."""

        def act_on_batch(observations: ArrayLike) -> np.ndarray:
            actions = sometimes_uniform(self._modes(observations), probability, self.spaces, stream)
            return self.spaces.actions.decode(actions.cpu().numpy())

        return act_on_batch

    @torch.no_grad()
    def _modes(self, observations: ArrayLike) -> Tensor:
        rows = torch.from_numpy(self.spaces.observations.encode(observations))
        return self.distribution(rows.to(self.normalizer.shift.device)).mode()


class MlpPolicy(Policy):
    """The agent chooses `initial_log_std` and `state_dependent_std`, since they are exploration."""

    kind = "mlp_policy"

    def __init__(
        self,
        spaces: Spaces,
        initial_log_std: float,
        state_dependent_std: bool,
        hidden_sizes: Sequence[Size] = (128, 128),
        activation: Activation = "relu",
        normalize_observations: bool = True,
        std_floor: Positive = 0.1,
    ) -> None:
        features, size = spaces.observations.size, spaces.actions.size
        radius = spaces.observations.radius
        super().__init__(spaces, Normalizer(radius, normalize_observations, std_floor))
        self.initial_log_std = initial_log_std
        self.predicts_std = state_dependent_std and not spaces.discrete
        self.body = mlp(features, hidden_sizes, size * (1 + self.predicts_std), activation)
        with torch.no_grad():  # Start near the same distribution in every state.
            for parameter in self.body[-1].parameters():
                parameter.mul_(0.01)
        if not spaces.discrete and not self.predicts_std:
            self.log_std = nn.Parameter(torch.zeros(size))

    def distribution(self, observations: Tensor) -> ActionDistribution:
        outputs = self.body(self.normalizer(observations))
        if self.spaces.discrete:
            return Categorical(outputs)
        mean, log_std = outputs.chunk(2, dim=-1) if self.predicts_std else (outputs, self.log_std)
        log_std = (log_std + self.initial_log_std).clamp(*LOG_STD_RANGE)
        return TanhGaussian(mean, log_std) if self.spaces.bounded else Gaussian(mean, log_std)
