"""The gradient penalty (Gulrajani et al. 2017)."""

from collections.abc import Callable

import torch
from torch import Tensor

from imitation.data.streams import Stream
from imitation.nets.discriminators import Discriminator
from imitation.protocols import Metrics


def with_penalty(
    loss: Tensor,
    network: Discriminator,
    expert: Tensor,
    agent: Tensor,
    stream: Stream,
    metrics: Metrics,
    factor: float = 1.0,
) -> Tensor:
    """The loss plus the network's configured penalty, taken between two sides' features."""
    if not network.gradient_penalty:
        return loss
    penalty = gradient_penalty(network, expert, agent, network.penalty_center, stream)
    metrics["gradient_penalty"] = penalty.detach()
    return loss + factor * network.gradient_penalty * penalty


def gradient_penalty(
    network: Callable[[Tensor], Tensor],
    expert: Tensor,
    agent: Tensor,
    center: float,
    stream: Stream,
) -> Tensor:
    """The mean of (|gradient| - center)^2 at random points between pairs of rows.

    The gradient is over all features together, states and actions alike.
    """
    pairs = min(len(expert), len(agent))
    shares = stream.uniform(expert[:pairs, :1])
    between = torch.lerp(agent[:pairs], expert[:pairs], shares).detach().requires_grad_()
    (gradient,) = torch.autograd.grad(network(between).sum(), between, create_graph=True)
    if center == 0:  # Spares the square root and its derivative.
        return gradient.square().sum() / pairs
    distances = torch.linalg.vector_norm(gradient, dim=1) - center
    return distances.square().mean()
