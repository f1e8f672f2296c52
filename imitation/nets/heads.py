"""From a summary of what was seen to a chunk of actions, each in its own way.

Targets are flat rows of about unit deviation. `noise` is standard normal, and given from outside,
so that acting is a pure function and can be exported.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from imitation.data.streams import Stream
from imitation.nets.distributions import Gaussian
from imitation.nets.layers import ACTIVATIONS, Activation

LEAST_STD = 0.01
FREQUENCIES = 8
LEVELS = 100

Weights = Tensor | float
"""How much each number of the targets counts."""


def squared_error(outputs: Tensor, targets: Tensor, weights: Weights) -> Tensor:
    return (weights * (outputs - targets).square()).mean()


class ResidualMlp(nn.Module):
    """One block for each of `hidden_sizes`, on a stream as wide as the first."""

    def __init__(
        self, inputs: int, hidden_sizes: Sequence[int], outputs: int, activation: Activation
    ) -> None:
        super().__init__()
        width = hidden_sizes[0]
        self.first = nn.Linear(inputs, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                *(nn.LayerNorm(width), nn.Linear(width, size)),
                *(ACTIVATIONS[activation](), nn.Linear(size, width)),
            )
            for size in hidden_sizes
        )
        self.last = nn.Linear(width, outputs)

    def forward(self, inputs: Tensor) -> Tensor:
        hidden = self.first(inputs)
        for block in self.blocks:
            hidden = hidden + block(hidden)
        return self.last(hidden)


class Head(nn.Module, ABC):
    noise_size = 0

    @abstractmethod
    def predict(self, summary: Tensor, noise: Tensor) -> Tensor: ...

    @abstractmethod
    def loss(
        self, summary: Tensor, targets: Tensor, stream: Stream, weights: Weights = 1.0
    ) -> Tensor: ...


class Regression(Head):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def predict(self, summary: Tensor, noise: Tensor) -> Tensor:
        return self.network(summary)

    def loss(
        self, summary: Tensor, targets: Tensor, stream: Stream, weights: Weights = 1.0
    ) -> Tensor:
        return squared_error(self.network(summary), targets, weights)


class Mixture(Head):
    """Of Gaussians. It acts with the mean of a drawn component, as robomimic does."""

    noise_size = 1

    def __init__(self, network: nn.Module, components: int) -> None:
        super().__init__()
        self.network, self.components = network, components

    @torch.no_grad()
    def start_apart(self, last: nn.Linear) -> None:
        """Components that start alike often merge into one wide one, whose mean is the average."""
        last.weight.mul_(0.1)
        means, spreads = last.bias.view(self.components, -1)[:, 1:].chunk(2, dim=-1)
        levels = torch.linspace(-1.5, 1.5, self.components)
        means.copy_(levels[torch.rand(means.shape).argsort(dim=0)])
        spreads.fill_(-1)

    def predict(self, summary: Tensor, noise: Tensor) -> Tensor:
        log_weights, gaussians = self._parts(summary)
        quantile = (1 + torch.erf(noise / math.sqrt(2))) / 2
        drawn = (log_weights.exp().cumsum(dim=1)[:, :-1] < quantile).sum(dim=1, keepdim=True)
        is_drawn = torch.arange(self.components, device=noise.device) == drawn
        return (gaussians.mean * is_drawn[..., None]).sum(dim=1)

    def loss(
        self, summary: Tensor, targets: Tensor, stream: Stream, weights: Weights = 1.0
    ) -> Tensor:
        log_weights, gaussians = self._parts(summary)
        each = Gaussian(gaussians.mean.mT[..., None], gaussians.log_std.mT[..., None])
        log_probs = (
            each.log_prob(targets[..., None, None])
            * (weights * torch.ones_like(targets))[..., None]
        )
        return -(log_weights + log_probs.sum(dim=1)).logsumexp(dim=1).mean()

    def _parts(self, summary: Tensor) -> tuple[Tensor, Gaussian]:
        outputs = self.network(summary).unflatten(1, (self.components, -1))
        means, spreads = outputs[..., 1:].chunk(2, dim=-1)
        log_stds = (functional.softplus(spreads) + LEAST_STD).log()
        return outputs[..., 0].log_softmax(dim=1), Gaussian(means, log_stds)


class Denoiser(Head):
    frequencies: Tensor

    def __init__(self, network: nn.Module, size: int, sampling_steps: int) -> None:
        super().__init__()
        self.network, self.noise_size, self.sampling_steps = network, size, sampling_steps
        frequencies = torch.logspace(0, 1.5, FREQUENCIES) * math.pi / 2
        self.register_buffer("frequencies", frequencies, persistent=False)

    def field(self, summary: Tensor, points: Tensor, times: Tensor) -> Tensor:
        angles = times * self.frequencies
        return self.network(torch.cat([summary, points, angles.sin(), angles.cos()], dim=1))


class Flow(Denoiser):
    """Flow matching (Lipman et al. 2023) on straight paths, sampled by Euler's method."""

    def predict(self, summary: Tensor, noise: Tensor) -> Tensor:
        points, steps = noise, self.sampling_steps
        for step in range(steps):
            times = torch.full_like(noise[:, :1], step / steps)
            points = points + self.field(summary, points, times) / steps
        return points

    def loss(
        self, summary: Tensor, targets: Tensor, stream: Stream, weights: Weights = 1.0
    ) -> Tensor:
        noise, times = stream.normal(targets), stream.uniform(targets[:, :1])
        points = (1 - times) * noise + times * targets
        return squared_error(self.field(summary, points, times), targets - noise, weights)


class Diffusion(Denoiser):
    """Denoising diffusion on the cosine schedule, sampled by DDIM (Chi et al. 2023).

    The network gives v (Salimans and Ho 2022) and not the noise. From the noise alone, the
    first of a few sampling steps would multiply the network's error by tens.
    """

    def predict(self, summary: Tensor, noise: Tensor) -> Tensor:
        points, steps = noise, self.sampling_steps
        for step in range(steps, 0, -1):
            levels = torch.full_like(noise[:, :1], step / steps)
            (signal, spread), v = scales(levels), self.field(summary, points, levels)
            clean = signal * points - spread * v
            added = spread * points + signal * v
            signal, spread = scales(levels - 1 / steps)
            points = signal * clean + spread * added
        return clean

    def loss(
        self, summary: Tensor, targets: Tensor, stream: Stream, weights: Weights = 1.0
    ) -> Tensor:
        noise, shares = stream.normal(targets), stream.uniform(targets[:, :1])
        signal, spread = scales(levels := ((shares * LEVELS).floor() + 1) / LEVELS)
        v = self.field(summary, signal * targets + spread * noise, levels)
        return squared_error(v, signal * noise - spread * targets, weights)


def scales(levels: Tensor) -> tuple[Tensor, Tensor]:
    """Of the signal and of the noise, at a level from 0 to 1. Their squares add up to 1."""
    quarter_turn = math.pi / 2 / 1.008
    signal = ((levels + 0.008) * quarter_turn).cos() / math.cos(0.008 * quarter_turn)
    return signal, (1 - signal.square()).clamp(min=0).sqrt()
