"""Generative adversarial imitation learning (Ho and Ermon 2016)."""

from dataclasses import dataclass

from torch import Tensor
from torch.nn.functional import softplus

from imitation.data.transitions import Transitions
from imitation.protocols import Metrics
from imitation.rewards.adversarial import AdversarialRewardModel
from imitation.rewards.logit import RewardType


@dataclass(kw_only=True, eq=False)
class GAIL(AdversarialRewardModel):
    name = "gail"

    reward_type: RewardType = "positive"

    def objective(
        self, expert: Transitions, agent: Transitions, outputs: tuple[Tensor, ...], metrics: Metrics
    ) -> Tensor:
        return discriminator_loss(*map(self.logits, (expert, agent), outputs))


def discriminator_loss(expert_logits: Tensor, agent_logits: Tensor) -> Tensor:
    """-E_expert[log D] - E_agent[log(1 - D)]."""
    return softplus(-expert_logits).mean() + softplus(agent_logits).mean()
