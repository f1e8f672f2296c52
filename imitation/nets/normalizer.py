"""Standardises observations by statistics that move only on an explicit call."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from imitation.data.codecs import Codec
from imitation.data.outliers import tamed
from imitation.nets.gaps import MOST_NUMBERS, magnifier

CLIP = 10.0
STD_FLOOR = 0.1  # Of every distance between states, which a nearly constant feature must not rule.
PIXEL_FLOOR = 0.25  # Above most pixels' deviation, so that an object looks the same everywhere.
BLIND = 1e-9  # The scale of a number that is ignored. Noise is divided by it, so it is not 0.
NUMBERS_AT_ONCE = 2**22


def population_moments(rows: Tensor, robust: bool = True) -> tuple[Tensor, Tensor]:
    """Each column's mean and standard deviation, which is 1 for a constant column."""
    std, mean = torch.std_mean(without_outliers(rows) if robust else rows, dim=0, correction=0)
    return mean, torch.where(std > 1e-8, std, 1.0)


def without_outliers(rows: Tensor, unit: Tensor | None = None) -> Tensor:
    least = 0.0 if unit is None else unit.cpu().numpy()
    return torch.from_numpy(tamed(rows.detach().cpu().numpy(), least)).to(rows.device)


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
    """(x - mean) / max(std, floor), clipped, if it is enabled. Pixels are first divided by 255.

    The floor is `std_floor`, and less for a feature whose whole range is below [-1, 1].
    For pixels it is the mean that matters: a network barely sees a ball before a bright background.
    """

    floor: Tensor
    shift: Tensor
    scale: Tensor
    magnifier: Tensor | None
    gain: Tensor | None

    def __init__(self, codec: Codec, enabled: bool, std_floor: float, clip: float = CLIP) -> None:
        super().__init__()
        self.size, self.pixels = codec.size, codec.pixels
        self.enabled, self.clip = enabled, clip
        # One-hot numbers have their scale already, and a rare one would be blown up.
        self.follows_rows = enabled and not codec.choices
        floor = torch.from_numpy(std_floor * np.minimum(codec.radius, 1.0))
        floor[: self.pixels] = PIXEL_FLOOR
        self.register_buffer("floor", floor, persistent=False)
        self.moments = RunningMoments((self.size,))
        self.register_buffer("shift", torch.zeros(self.size))
        self.register_buffer("scale", torch.ones(self.size))
        self.register_buffer("magnifier", None)
        self.register_buffer("gain", None)

    def update(self, rows: Tensor) -> None:
        if self.follows_rows:
            for part in rows.split(max(1, NUMBERS_AT_ONCE // self.size)):
                self.moments.update(self._tamed(part))
            self.shift.copy_(self.moments.mean)
            self.scale.copy_(self.moments.variance.sqrt().maximum(self.floor).reciprocal())

    @property
    def can_magnify(self) -> bool:
        return self.follows_rows and not self.pixels and self.size <= MOST_NUMBERS

    def magnify_gaps(self, rows: Tensor) -> None:
        """Between the numbers that meet in these rows."""
        seen = self._tamed(rows) * (self.scale > 2 * BLIND)
        self.magnifier = magnifier(seen, self.scale.reciprocal(), self.floor.float())

    def ignore(self, numbers: np.ndarray) -> None:
        """A mask of those after the pixels."""
        self.scale[self.pixels :][torch.from_numpy(numbers).to(self.scale.device)] = BLIND

    def read_as(self, known: "Normalizer") -> None:
        """Its rows are the first numbers of ours."""
        self.shift[: known.size], self.scale[: known.size] = known.shift, known.scale
        self.gain = None if known.gain is None else known.gain.to(self.scale, copy=True)
        self.magnifier = None
        if known.magnifier is not None:
            rest = torch.eye(self.size - known.size)
            self.magnifier = torch.block_diag(known.magnifier.cpu(), rest).to(self.scale)

    def widen(self, rows: Tensor, reach: float) -> bool:
        """Until these rows typically lie within `reach` of the mean. Returns whether it had to."""
        typical = (self._tamed(rows) - self.shift).square().mean(dim=0).sqrt()
        if not (self.enabled and (typical * self.scale > reach).any()):
            return False
        self.scale.copy_(self.scale.minimum(reach / typical))
        return True

    def forward(self, rows: Tensor) -> Tensor:
        rows = self.as_floats(rows)
        if not self.enabled:
            return rows
        rows = (rows - self.shift).mul_(self.scale).clamp_(-self.clip, self.clip)
        rows = rows if self.gain is None else rows * self.gain
        return rows if self.magnifier is None else rows @ self.magnifier

    def as_floats(self, rows: Tensor) -> Tensor:
        if rows.dtype != torch.uint8:
            return rows
        pixels = rows[..., : self.pixels].float().div_(255)
        if self.pixels == self.size:
            return pixels
        numbers = rows[..., self.pixels :].clone(memory_format=torch.contiguous_format)
        return torch.cat([pixels, numbers.view(torch.float32)], dim=-1)

    def _tamed(self, rows: Tensor) -> Tensor:
        """One wild number would set a scale at which all others look the same."""
        floats = self.as_floats(rows)
        if self.pixels == self.size:
            return floats
        known = self.moments.variance.sqrt() * (self.moments.count > 0)
        numbers = without_outliers(floats[:, self.pixels :], known[self.pixels :])
        return torch.cat([floats[:, : self.pixels], numbers], dim=1)

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *rest: Any) -> None:
        """Whether it has these depends on the task, and not on the arguments."""
        for name, shape in (("magnifier", (self.size, self.size)), ("gain", ())):
            if prefix + name not in state:
                setattr(self, name, None)
            elif getattr(self, name) is None:
                setattr(self, name, self.scale.new_empty(shape))
        super()._load_from_state_dict(state, prefix, *rest)
