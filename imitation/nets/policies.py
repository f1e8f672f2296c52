"""The policies that every agent can train: a network from what was seen to a distribution."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from imitation.data.arguments import Count, Positive, Weight, Width
from imitation.data.spaces import Spaces
from imitation.nets.convolutions import Convolutions, ImageEncoder
from imitation.nets.distributions import ActionDistribution, Categorical, Gaussian, TanhGaussian
from imitation.nets.layers import Activation, mlp
from imitation.nets.normalizer import CLIP, Normalizer
from imitation.nets.sequences import SequencePolicy
from imitation.nets.windows import Span, Window

LOG_STD_RANGE = (-6.0, 2.0)


class MlpPolicy(SequencePolicy):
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
        history: Span = 1,
        chunk: Span = 1,
        execute: Span | None = None,
        ensemble: Weight | None = None,
        magnify_gaps: bool | None = None,
    ) -> None:
        standardizing = normalize_observations, std_floor, observation_clip
        super().__init__(spaces, Normalizer(spaces.observations, *standardizing))
        (self.encoder, features), size = self.make_encoder(), spaces.actions.size
        self.initial_log_std, self.magnify_gaps = initial_log_std, magnify_gaps
        self.predicts_std = state_dependent_std and not spaces.discrete
        seen = self.remember(Window(history, chunk, execute, ensemble), features)
        self.body = mlp(seen, hidden_sizes, chunk * size * (1 + self.predicts_std), activation)
        with torch.no_grad():  # Start near the same distribution in every state.
            for parameter in self.body[-1].parameters():
                parameter.mul_(0.01)
        if not spaces.discrete and not self.predicts_std:
            self.log_std = nn.Parameter(torch.zeros(size))

    def distribution(self, observations: Tensor) -> ActionDistribution:
        return self._distribution(self.body(self.features(observations)))

    def features(self, observations: Tensor) -> Tensor:
        return self.encoder(self.normalizer(observations))

    def chunk_distribution(self, summary: Tensor) -> ActionDistribution:
        return self._distribution(self._each_action(summary))

    def first_error(
        self, summary: Tensor, observations: Tensor, actions: Tensor, noise: Tensor
    ) -> Tensor:
        return self._distribution(self._each_action(summary)[:, 0]).cloning_error(actions)

    def _each_action(self, summary: Tensor) -> Tensor:
        """All means come before all deviations, where `adopt` expects them."""
        parts = self.body(summary).chunk(1 + self.predicts_std, dim=1)
        return torch.cat([part.unflatten(1, (self.window.chunk, -1)) for part in parts], dim=2)

    def _distribution(self, outputs: Tensor) -> ActionDistribution:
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
        history: Span = 1,
        chunk: Span = 1,
        execute: Span | None = None,
        ensemble: Weight | None = None,
    ) -> None:
        self.tower, self.random_shift = (convolutions, embedding_size, activation), random_shift
        super().__init__(
            spaces,
            initial_log_std,
            state_dependent_std,
            hidden_sizes,
            activation,
            normalize_observations,
            std_floor,
            observation_clip,
            history=history,
            chunk=chunk,
            execute=execute,
            ensemble=ensemble,
        )

    def make_encoder(self) -> tuple[nn.Module, int]:
        images = ImageEncoder("policy", self.spaces.observations, *self.tower)
        return images, images.size
