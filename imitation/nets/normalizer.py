"""Standardises observations by statistics that move only on an explicit call."""

import torch
from torch import Tensor, nn

CLIP = 10.0


class RunningMoments(nn.Module):
    """The mean and population variance of all rows seen, merged batch by batch."""

    mean: Tensor
    variance: Tensor
    count: Tensor

    def __init__(self, shape: tuple[int, ...], prior_count: float = 0.0) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(shape, dtype=torch.float64))
        self.register_buffer("variance", torch.ones(shape, dtype=torch.float64))
        self.register_buffer("count", torch.tensor(prior_count, dtype=torch.float64))

    def update(self, rows: Tensor) -> None:
        variance, mean = torch.var_mean(rows.double(), dim=0, correction=0)
        self.count += len(rows)
        share, shift = len(rows) / self.count, mean - self.mean
        self.variance.lerp_(variance, share).add_(shift.square() * share * (1 - share))
        self.mean.lerp_(mean, share)


class Normalizer(nn.Module):
    """(x - mean) / max(std, std_floor), clipped. Disabled, it is the identity."""

    shift: Tensor
    scale: Tensor

    def __init__(self, size: int, enabled: bool, std_floor: float) -> None:
        super().__init__()
        self.size, self.enabled, self.std_floor = size, enabled, std_floor
        self.moments = RunningMoments((size,))
        self.register_buffer("shift", torch.zeros(size))
        self.register_buffer("scale", torch.ones(size))

    def update(self, rows: Tensor) -> None:
        if self.enabled:
            self.moments.update(rows)
            self.shift.copy_(self.moments.mean)
            self.scale.copy_(self.moments.variance.sqrt().clamp(min=self.std_floor).reciprocal())

    def forward(self, rows: Tensor) -> Tensor:
        if not self.enabled:
            return rows
        return ((rows - self.shift) * self.scale).clamp(-CLIP, CLIP)
