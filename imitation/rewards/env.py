"""The env's own reward: plain reinforcement learning."""

from dataclasses import dataclass

from torch import Tensor

from imitation.data.transitions import Transitions
from imitation.protocols import Need, Needs
from imitation.rewards.base import RewardModel
from imitation.rewards.function import RewardFunction


class EnvRewardFunction(RewardFunction):
    kind = "env_reward"
    why_not_loadable = "used the env's own reward"

    def forward(self, transitions: Transitions) -> Tensor:
        return transitions.env_rewards


@dataclass(kw_only=True, eq=False)
class EnvReward(RewardModel):
    name = "env"
    imitates = reads_demos = False

    def setup(self) -> RewardFunction:
        return EnvRewardFunction(self.context.spaces)

    @property
    def needs(self) -> Needs:
        if self.context.demo_rows_in_batches:
            return {Need.DEMO_REWARDS: "guidance.demo_share=0"}
        return {}
