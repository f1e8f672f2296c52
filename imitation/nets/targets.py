"""Chunks of actions in a form that is easy to learn."""

import torch
from torch import Tensor, nn

LEAST_CORRELATION = 0.9
LEAST_SPREAD = 0.01


class Targets(nn.Module):
    """Standardises them. An action that is a position is first made relative to the present one.

    Such an action is known by following one observed number closely, which becomes its anchor.
    Each place in the chunk has its own unit, since the next action strays far less than the last.
    """

    slopes: Tensor
    shift: Tensor
    spread: Tensor

    def __init__(self, numbers: int, chunk: int, size: int) -> None:
        super().__init__()
        self.register_buffer("slopes", torch.zeros(numbers, size))
        self.register_buffer("shift", torch.zeros(chunk, size))
        self.register_buffer("spread", torch.ones(chunk, size))

    def fit(self, numbers: Tensor, chunks: Tensor) -> None:
        if numbers.shape[1]:
            seen, done = numbers - numbers.mean(dim=0), chunks[:, 0] - chunks[:, 0].mean(dim=0)
            products, lengths = seen.T @ done, seen.norm(dim=0)[:, None].clamp(min=1e-6)
            correlations = (products / lengths / done.norm(dim=0).clamp(min=1e-6)).abs()
            best = torch.zeros_like(products).scatter(0, correlations.argmax(0, keepdim=True), 1.0)
            self.slopes.copy_(products / lengths**2 * best * (correlations > LEAST_CORRELATION))
        relative = chunks - (numbers @ self.slopes)[:, None]
        self.shift.copy_(relative.mean(dim=0))
        self.spread.copy_(relative.std(dim=0, correction=0).clamp(min=LEAST_SPREAD))

    def of(self, numbers: Tensor, chunks: Tensor) -> Tensor:
        return ((chunks - self._origin(numbers)) / self.spread).flatten(1)

    def chunks(self, numbers: Tensor, targets: Tensor) -> Tensor:
        return targets.unflatten(1, self.spread.shape) * self.spread + self._origin(numbers)

    def _origin(self, numbers: Tensor) -> Tensor:
        return (numbers @ self.slopes)[:, None] + self.shift
