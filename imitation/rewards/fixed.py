"""What rewards share that are made from the demonstrations alone, and never change."""

from dataclasses import dataclass

from imitation.data.arguments import ProperShare
from imitation.rewards.base import RewardModel


@dataclass(kw_only=True, eq=False)
class FixedRewardModel(RewardModel):
    """It pays only near the expert, where an agent seldom gets by itself, and for standing still
    at the start. Replayed demonstrations show the agent that more lies further on.
    """

    expert_share: ProperShare = 0.25

    @property
    def demo_share(self) -> float:
        return self.expert_share * self.dataset.has_actions
