"""Policies for human demonstrations, which pause and solve one task in several ways."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from imitation.data.arguments import Count, Positive, Weight, Width
from imitation.data.spaces import Spaces
from imitation.data.streams import Stream
from imitation.errors import ImitationError
from imitation.nets.convolutions import Convolutions, ImageEncoder
from imitation.nets.distributions import Categorical
from imitation.nets.heads import (
    FREQUENCIES,
    Denoiser,
    Diffusion,
    Flow,
    Head,
    Mixture,
    Regression,
    ResidualMlp,
)
from imitation.nets.layers import Activation
from imitation.nets.normalizer import CLIP, Normalizer
from imitation.nets.policy import CloningLoss
from imitation.nets.sequences import SequencePolicy
from imitation.nets.targets import Targets
from imitation.nets.windows import Span, Window


@dataclass(eq=False, repr=False)
class RobotPolicy(SequencePolicy):
    """It has no distribution to explore by, so it is cloned, and stays frozen in fine-tuning."""

    spaces: Spaces
    initial_log_std: float
    state_dependent_std: bool
    history: Span = 1
    chunk: Span = 1
    execute: Span | None = None
    ensemble: Weight | None = None
    recurrent_size: Width | None = None
    recurrent_steps: Span = 32
    hidden_sizes: Annotated[Sequence[Width], Field(min_length=1)] = (256, 256, 256)
    activation: Activation = "silu"
    convolutions: Convolutions | None = None
    embedding_size: Width = 128
    random_shift: Count = 4
    normalize_observations: bool = True
    std_floor: Positive = 0.03
    observation_clip: Positive = CLIP
    magnify_gaps: bool | None = None

    def __post_init__(self) -> None:
        codec, size = self.spaces.observations, self.spaces.actions.size
        standardizing = self.normalize_observations, self.std_floor, self.observation_clip
        SequencePolicy.__init__(self, self.spaces, Normalizer(codec, *standardizing))
        self.encoder, features = self.make_encoder()
        # A number that spans one turn is an angle, whose two ends are the same.
        self.angles = np.flatnonzero(np.isclose(codec.radius, math.pi, rtol=1e-3)).tolist()
        steps = self.recurrent_steps if self.recurrent_size else 1
        window = Window(self.history, self.chunk, self.execute, self.ensemble, steps)
        self.summary_size = self.remember(
            window, features + 2 * len(self.angles), self.recurrent_size
        )
        self.targets = Targets(codec.size - codec.pixels, self.chunk, size)
        self.head = self.make_head(self.summary_size, self.chunk * size)
        self.noise_size = self.head.noise_size
        if self.spaces.discrete and not isinstance(self.head, Regression):
            raise ImitationError(
                "This policy needs continuous actions, but the env's are discrete. "
                "Use policy=mlp or policy=rnn, which can also give several actions a chance."
            )

    @abstractmethod
    def make_head(self, inputs: int, size: int) -> Head: ...

    def network(self, inputs: int, outputs: int) -> ResidualMlp:
        return ResidualMlp(inputs, self.hidden_sizes, outputs, self.activation)

    @property
    def is_plain(self) -> bool:
        return False

    @property
    def action_spread(self) -> Tensor:
        return self.targets.spread.mean(dim=0)

    def make_encoder(self) -> tuple[nn.Module, int]:
        codec, size = self.spaces.observations, self.embedding_size
        if codec.images:
            images = ImageEncoder("policy", codec, self.convolutions, size, "relu")
            return images, images.size
        if self.recurrent_size and codec.size > 2 * size:  # A GRU reads its input three times.
            return nn.Sequential(nn.Linear(codec.size, size), nn.ReLU()), size
        return nn.Identity(), codec.size

    def calibrate(self, windows: Iterable[tuple[Tensor, Tensor]]) -> None:
        if not self.spaces.discrete:
            parts = [(self.numbers(self.latest(o)), self.window.chunks(a)) for o, a in windows]
            self.targets.fit(*map(torch.cat, zip(*parts, strict=True)))

    def features(self, observations: Tensor) -> Tensor:
        floats = self.normalizer.as_floats(observations)
        angles = [floats[..., index : index + 1] for index in self.angles]
        waves = [wave(angle) for angle in angles for wave in (torch.sin, torch.cos)]
        return torch.cat([self.encoder(self.normalizer(floats)), *waves], dim=-1)

    def predict(self, summary: Tensor, observations: Tensor, noise: Tensor) -> Tensor:
        if self.spaces.discrete:
            return super().predict(summary, observations, noise)
        return self.as_chunks(observations, self.head.predict(summary, noise))

    def as_chunks(self, observations: Tensor, predictions: Tensor) -> Tensor:
        """From the head's units to encoded actions."""
        chunks = self.targets.chunks(self.numbers(observations), predictions)
        return chunks.clamp(-1, 1) if self.spaces.bounded else chunks

    def chunk_distribution(self, summary: Tensor) -> Categorical:
        """Where actions are discrete."""
        logits = self.head.predict(summary, summary[:, :0]).unflatten(-1, (self.chunk, -1))
        return Categorical(logits, self.spaces.actions.choices)

    def chunk_loss(
        self,
        summary: Tensor,
        observations: Tensor,
        chunks: Tensor,
        known: Tensor | None,
        kind: CloningLoss,
        stream: Stream,
    ) -> Tensor:
        if self.spaces.discrete:
            return super().chunk_loss(summary, observations, chunks, known, kind, stream)
        targets = self.targets.of(self.numbers(observations), chunks)
        weights = 1.0 if known is None else known.expand_as(chunks).flatten(1)
        return self.head.loss(summary, targets, stream, weights)

    def first_error(
        self, summary: Tensor, observations: Tensor, actions: Tensor, noise: Tensor
    ) -> Tensor:
        if self.spaces.discrete:
            return -self.chunk_distribution(summary).log_prob(actions[:, None])[:, 0].mean()
        return functional.mse_loss(self.predict(summary, observations, noise)[:, 0], actions)

    def numbers(self, observations: Tensor) -> Tensor:
        """Standardised, and without the pixels."""
        return self.normalizer(observations)[:, self.normalizer.pixels :]


@dataclass(eq=False, repr=False)
class RnnPolicy(RobotPolicy):
    kind = "rnn_policy"

    recurrent_size: Width | None = 128
    hidden_sizes: Annotated[Sequence[Width], Field(min_length=1)] = (128,)

    def make_head(self, inputs: int, size: int) -> Head:
        return Regression(self.network(inputs, size))


@dataclass(eq=False, repr=False)
class GmmPolicy(RobotPolicy):
    kind = "gmm_policy"

    components: Span = 5

    def make_head(self, inputs: int, size: int) -> Head:
        network = self.network(inputs, self.components * (1 + 2 * size))
        mixture = Mixture(network, self.components)
        mixture.start_apart(network.last)
        return mixture


@dataclass(eq=False, repr=False)
class FlowPolicy(RobotPolicy):
    kind = "flow_policy"
    denoiser: ClassVar[type[Denoiser]] = Flow

    history: Span = 2
    chunk: Span = 16
    sampling_steps: Span = 5

    def make_head(self, inputs: int, size: int) -> Head:
        network = self.network(inputs + size + 2 * FREQUENCIES, size)
        return self.denoiser(network, size, self.sampling_steps)


@dataclass(eq=False, repr=False)
class DiffusionPolicy(FlowPolicy):
    kind = "diffusion_policy"
    denoiser = Diffusion

    sampling_steps: Span = 10
