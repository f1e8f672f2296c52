"""Standardises observations by statistics that move only on an explicit call."""

import numpy as np
import torch
from torch import Tensor, nn

from imitation.data.codecs import Codec

CLIP = 10.0


def population_moments(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Each column's mean and standard deviation, which is 1 for a constant column."""
    std, mean = torch.std_mean(rows, dim=0, correction=0)
    return mean, torch.where(std > 1e-8, std, 1.0)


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
        variance, mean = torch.var_mean(rows.to(self.mean), dim=0, correction=0)
        self.count += len(rows)
        share, shift = len(rows) / self.count, mean - self.mean
        self.variance.lerp_(variance, share).add_(shift.square() * share * (1 - share))
        self.mean.lerp_(mean, share)


class Normalizer(nn.Module):
    """(x - mean) / max(std, floor), clipped, if it is enabled. Pixels are only divided by 255.

    The floor is `std_floor`, and less for a feature whose whole range is below [-1, 1].
    """

    floor: Tensor
    shift: Tensor
    scale: Tensor

    def __init__(self, codec: Codec, enabled: bool, std_floor: float) -> None:
        super().__init__()
        self.size, self.pixels = codec.size, codec.pixels
        self.enabled = enabled and self.pixels < self.size
        floor = torch.from_numpy(std_floor * np.minimum(codec.radius[self.pixels :], 1.0))
        self.register_buffer("floor", floor, persistent=False)
        self.moments = RunningMoments((len(floor),))
        self.register_buffer("shift", torch.zeros(self.size))
        self.register_buffer("scale", torch.ones(self.size))

    def update(self, rows: Tensor) -> None:
        if self.enabled:
            self.moments.update(self._numbers(rows))
            self.shift[self.pixels :] = self.moments.mean
            self.scale[self.pixels :] = (
                self.moments.variance.sqrt().maximum(self.floor).reciprocal()
            )

    def forward(self, rows: Tensor) -> Tensor:
        rows = self.as_floats(rows)
        if not self.enabled:
            return rows
        return ((rows - self.shift) * self.scale).clamp(-CLIP, CLIP)

    def as_floats(self, rows: Tensor) -> Tensor:
        if rows.dtype != torch.uint8:
            return rows
        pixels = rows[..., : self.pixels].float().div_(255)
        return pixels if self.pixels == self.size else torch.cat([pixels, self._numbers(rows)], -1)

    def _numbers(self, rows: Tensor) -> Tensor:
        """All but the pixels."""
        if not self.pixels:
            return rows
        return (
            rows[..., self.pixels :]
            .clone(memory_format=torch.contiguous_format)
            .view(torch.float32)
        )
