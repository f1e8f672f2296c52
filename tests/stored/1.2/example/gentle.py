"""A term to add to any reward: large actions cost."""

from dataclasses import dataclass

from torch import Tensor

from imitation import RewardFunction, RewardModel, Transitions


class Effort(RewardFunction):
    def forward(self, transitions: Transitions) -> Tensor:
        return -transitions.actions.square().mean(dim=-1)


@dataclass(kw_only=True, eq=False)
class Gentle(RewardModel):
    reads_demos = False  # So it sees whole observations, whichever columns the file has.

    def setup(self) -> RewardFunction:
        return Effort(self.context.spaces)
