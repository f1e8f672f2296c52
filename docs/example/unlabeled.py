"""A reward model that learns: GAIL that takes some of the agent's steps to be as good as an
expert's, by the non-negative positive-unlabeled loss."""

from dataclasses import dataclass

from torch import Tensor
from torch.nn.functional import softplus

from imitation import AdversarialRewardModel, Transitions


@dataclass(kw_only=True, eq=False)
class Unlabeled(AdversarialRewardModel):
    name = "unlabeled"

    good_share: float = 0.3  # Of the agent's steps.

    def objective(
        self, expert: Transitions, agent: Transitions, outputs: tuple[Tensor, ...], metrics: dict
    ) -> Tensor:
        expert_logits, agent_logits = outputs
        good = self.good_share * softplus(-expert_logits).mean()
        bad = softplus(agent_logits).mean() - self.good_share * softplus(expert_logits).mean()
        metrics["bad_loss"] = bad.detach()  # It is logged as reward/bad_loss.
        return good + bad.clamp(min=0)
