"""The log of a Gaussian kernel density over the demonstrations. Nothing is learned."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from imitation.data.arguments import Positive
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.nets.features import Features, Inputs
from imitation.protocols import Needs
from imitation.rewards.base import needs_of
from imitation.rewards.fixed import FixedRewardModel
from imitation.rewards.standard_points import StandardPoints

MOST_POINTS, MOST_NUMBERS = 5000, 2**23  # Of the demonstrations that are kept.
ROWS_AT_ONCE = 1024


class KernelDensity(StandardPoints):
    kind = "density_reward"

    def __init__(
        self,
        spaces: Spaces,
        inputs: Inputs,
        count: int,
        expert_terminates: bool,
        bandwidth: float,
        max_distance: float,
    ) -> None:
        super().__init__(spaces, inputs, count, expert_terminates)
        self.bandwidth, size = bandwidth, self.features.size
        self.peak = -size * math.log(bandwidth * math.sqrt(2 * math.pi))  # Of one kernel.
        self.lowest = self.peak - math.log(count) - size * (max_distance / bandwidth) ** 2 / 2

    def forward(self, transitions: Transitions) -> Tensor:
        if "log_density" in transitions.notes:
            return transitions.notes["log_density"]
        rows = self.standardized(transitions)
        parts = map(self.log_density, rows.reshape(-1, rows.shape[-1]).split(ROWS_AT_ONCE))
        return torch.cat([*parts]).clamp(min=self.lowest).reshape(rows.shape[:-1])

    def log_density(self, rows: Tensor) -> Tensor:
        exponents = -0.5 * (torch.cdist(rows, self.points) / self.bandwidth).square()
        return self.peak + exponents.logsumexp(dim=-1) - math.log(len(self.points))


@dataclass(kw_only=True, eq=False)
class Density(FixedRewardModel):
    name = "density"

    inputs: Inputs = "state_action"
    bandwidth: Positive = 0.25
    max_distance: Positive = 0.5

    def setup(self) -> KernelDensity:
        spaces, demos = self.context.spaces, self.demos
        size = Features(spaces, self.inputs, None, normalize=False, std_floor=1).size
        most = min(MOST_POINTS, max(1, MOST_NUMBERS // size))
        kept = demos.newest()[:: math.ceil(len(demos) / most)]
        terminates = demos.termination_rate() > 0
        self.density = KernelDensity(
            spaces, self.inputs, len(kept), terminates, self.bandwidth, self.max_distance
        )
        self.density.to(demos.device).keep(demos[kept])
        return self.density

    @property
    def needs(self) -> Needs:
        return needs_of(self.density.features, "reward_model.inputs")

    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        """The density never changes, so a step is compared with the demonstrations only once."""
        return {"log_density": self.density(rollout)}
