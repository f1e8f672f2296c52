"""Distributions over encoded actions. Log-probabilities have one number a row."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from imitation.data.spaces import Spaces
from imitation.data.streams import Stream

HALF_LOG_2PI = 0.5 * math.log(2 * math.pi)
EDGE = 1 - 1e-6  # atanh is infinite at the bounds, where demonstrations often sit.


class ActionDistribution(ABC):
    @abstractmethod
    def mode(self) -> Tensor:
        """The deterministic action."""

    @abstractmethod
    def sample(self, stream: Stream) -> Tensor: ...

    @abstractmethod
    def log_prob(self, actions: Tensor) -> Tensor: ...

    @abstractmethod
    def entropy(self, stream: Stream) -> Tensor:
        """Exact where there is a closed form, else estimated from one sample a row."""

    @abstractmethod
    def cloning_error(self, actions: Tensor) -> Tensor:
        """Cross-entropy, or the squared error of the mode, which leaves exploration alone."""

    def base(self) -> "ActionDistribution":
        """The distribution before any squashing."""
        return self

    def unsquash(self, actions: Tensor) -> Tensor:
        """What `base` must have drawn to give these actions."""
        return actions


class Gaussian(ActionDistribution):
    def __init__(self, mean: Tensor, log_std: Tensor) -> None:
        self.mean, self.log_std = mean, log_std

    def mode(self) -> Tensor:
        return self.mean

    def sample(self, stream: Stream) -> Tensor:
        return torch.addcmul(self.mean, self.log_std.exp(), stream.normal(self.mean))

    def log_prob(self, actions: Tensor) -> Tensor:
        return self._log_density((actions - self.mean) / self.log_std.exp())

    def entropy(self, stream: Stream) -> Tensor:
        return (self.log_std + 0.5 + HALF_LOG_2PI).expand_as(self.mean).sum(dim=-1)

    def cloning_error(self, actions: Tensor) -> Tensor:
        return functional.mse_loss(self.mode(), actions)

    def _log_density(self, noise: Tensor) -> Tensor:
        return (-0.5 * noise.square() - HALF_LOG_2PI - self.log_std).sum(dim=-1)


class TanhGaussian(Gaussian):
    """tanh(u), where u is Gaussian."""

    def mode(self) -> Tensor:
        return self.mean.tanh()

    def sample(self, stream: Stream) -> Tensor:
        return super().sample(stream).tanh()

    def sample_with_log_prob(self, stream: Stream) -> tuple[Tensor, Tensor]:
        """Both are differentiable in the parameters."""
        noise = stream.normal(self.mean)
        unsquashed = torch.addcmul(self.mean, self.log_std.exp(), noise)
        return unsquashed.tanh(), self._log_density(noise) - _log_tanh_slope(unsquashed)

    def log_prob(self, actions: Tensor) -> Tensor:
        unsquashed = self.unsquash(actions)
        return super().log_prob(unsquashed) - _log_tanh_slope(unsquashed)

    def entropy(self, stream: Stream) -> Tensor:
        return -self.sample_with_log_prob(stream)[1]

    def base(self) -> Gaussian:
        return Gaussian(self.mean, self.log_std)

    def unsquash(self, actions: Tensor) -> Tensor:
        return actions.clamp(-EDGE, EDGE).atanh()


def _log_tanh_slope(unsquashed: Tensor) -> Tensor:
    """The sum of log(1 - tanh(u)^2), in a form that stays finite."""
    halves = unsquashed + functional.softplus(-2 * unsquashed)
    return 2 * (unsquashed.shape[-1] * math.log(2) - halves.sum(dim=-1))


class Categorical(ActionDistribution):
    """Over one-hot actions. With several `choices`, each group is drawn by itself."""

    def __init__(self, logits: Tensor, choices: Sequence[int] = ()) -> None:
        self.logits, self.choices = logits, choices
        self.log_probs = _by_group(partial(torch.log_softmax, dim=-1), logits, choices)

    def mode(self) -> Tensor:
        return _by_group(_one_hot_of_largest, self.log_probs, self.choices)

    def sample(self, stream: Stream) -> Tensor:
        gumbel = -(-stream.uniform(self.log_probs).log()).log()
        return _by_group(_one_hot_of_largest, self.log_probs + gumbel, self.choices)

    def log_prob(self, actions: Tensor) -> Tensor:
        return (self.log_probs * actions).sum(dim=-1)

    def entropy(self, stream: Stream) -> Tensor:
        return -(self.log_probs.exp() * self.log_probs).sum(dim=-1)

    def cloning_error(self, actions: Tensor) -> Tensor:
        return -self.log_prob(actions).mean()


def _by_group(function: Callable[[Tensor], Tensor], rows: Tensor, choices: Sequence[int]) -> Tensor:
    if len(choices) < 2:
        return function(rows)
    return torch.cat([function(group) for group in rows.split(list(choices), dim=-1)], dim=-1)


def _one_hot_of_largest(scores: Tensor) -> Tensor:
    return torch.zeros_like(scores).scatter_(-1, scores.argmax(dim=-1, keepdim=True), 1.0)


def uniform_actions(spaces: Spaces, rows: Tensor, stream: Stream) -> Tensor:
    """One for each of the rows."""
    shares = stream.uniform(rows.new_empty(len(rows), spaces.actions.size))
    return Categorical(shares, spaces.actions.choices).mode() if spaces.discrete else 2 * shares - 1


def sometimes_uniform(
    actions: Tensor, probability: float, spaces: Spaces, stream: Stream
) -> Tensor:
    replaced = stream.uniform(actions[:, :1]) < probability
    return torch.where(replaced, uniform_actions(spaces, actions, stream), actions)
