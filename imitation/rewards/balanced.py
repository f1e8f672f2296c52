"""A sum whose weights say how much each term counts, whatever its scale."""

from dataclasses import dataclass

import torch

from imitation.data.buffer import Buffer
from imitation.data.transitions import Transitions
from imitation.nets.stored import StoredModule
from imitation.protocols import Metrics
from imitation.rewards.sum import Sum, SumReward

MEMORY = 10_000  # Env steps. A learned reward drifts.
LEAST_SPREAD = 0.1  # As a share of a term's level, so that a constant one is not blown up.


@dataclass(kw_only=True, eq=False)
class Balanced(Sum):
    """Each term is divided by its standard deviation over the agent's recent steps."""

    state = ("moments",)

    def setup(self) -> SumReward:
        self.moments = torch.zeros(len(self.terms), 2, dtype=torch.float64)
        return super().setup()

    def update(self, replay: Buffer, rollout: Transitions) -> Metrics:
        metrics = super().update(replay, rollout)
        rate = min(1, rollout.terminated.numel() / min(replay.added, MEMORY))
        for term, moments in zip(self.terms, self.moments, strict=True):
            with torch.no_grad():
                rewards = term.unscaled_reward(rollout).cpu().double()
            moments.lerp_(torch.stack([rewards.mean(), rewards.square().mean()]), rate)
            mean, square = moments.tolist()
            variance = max(square - mean**2, (LEAST_SPREAD * mean) ** 2)
            term.function.scale.fill_((variance or 1) ** -0.5)
        return metrics

    def stored(self) -> dict[str, StoredModule]:
        """The env's reward means nothing outside its run."""
        return self.terms[0].stored()
