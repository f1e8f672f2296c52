"""Soft Q imitation learning (Reddy et al. 2020): 1 for a demonstration row, 0 for the agent's."""

from dataclasses import dataclass

from torch import Tensor

from imitation.data.transitions import Transitions
from imitation.protocols import Need, Needs
from imitation.rewards.base import RewardModel
from imitation.rewards.function import RewardFunction


class OriginReward(RewardFunction):
    kind = "sqil_reward"
    why_not_loadable = "paid rows by where they came from"

    def forward(self, transitions: Transitions) -> Tensor:
        return transitions.is_demo.float()


@dataclass(kw_only=True, eq=False)
class SQIL(RewardModel):
    name = "sqil"
    demo_share = 0.5

    def setup(self) -> OriginReward:
        self.context.require_demos("reward_model=sqil")
        return OriginReward(self.context.spaces)

    @property
    def needs(self) -> Needs:
        return {
            Need.REPLAY: "agent=sac",
            Need.DEMO_ACTIONS: "reward_model=gail discriminator.inputs=state",
        }
