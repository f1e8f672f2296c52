"""Guided cost learning (Finn et al. 2016), on single steps. The network's output is -cost."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from imitation.data.transitions import Transitions
from imitation.protocols import Metrics, Need, Needs
from imitation.rewards.gail import AdversarialRewardModel


@dataclass(kw_only=True, eq=False)
class GCL(AdversarialRewardModel):
    name = "gcl"
    avoids = False  # It weighs the other side as samples of the policy.
    reads_policy = True

    @property
    def needs(self) -> Needs:
        return {Need.LOG_PROBS: "agent=sac", **super().needs}

    @torch.no_grad()
    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        """The agent's turn comes later, so this is still the policy that drew the actions."""
        policy = self.context.policy.distribution(rollout.observations)
        return {"log_prob": policy.log_prob(rollout.actions)}

    def objective(
        self, expert: Transitions, agent: Transitions, outputs: tuple[Tensor, ...], metrics: Metrics
    ) -> Tensor:
        expert_costs, agent_costs = (-side for side in outputs)
        log_probs = in_own_unit(agent.notes["log_prob"])
        loss, weights = maximum_entropy_loss(expert_costs, agent_costs, log_probs)
        metrics["effective_samples"] = 1 / weights.square().sum()
        self.centre_reward(*outputs)  # The loss cannot see the costs' level.
        return loss

    def logits(self, transitions: Transitions, outputs: Tensor) -> Tensor:
        return outputs - self.logit_reward.offset


def in_own_unit(log_probs: Tensor) -> Tensor:
    """Log q in the unit in which 1/q has a mean of 1, as it has for the expert's rows.

    A narrow policy's densities are far above 1, and would leave its rows no weight beside those.
    """
    return log_probs + (-log_probs).logsumexp(dim=0) - math.log(len(log_probs))


def maximum_entropy_loss(
    expert_costs: Tensor, agent_costs: Tensor, agent_log_probs: Tensor
) -> tuple[Tensor, Tensor]:
    """E_expert[c] + log Z, and the importance weights of Z's estimate, the agent's rows first.

    The expert's rows join the estimate with q = 1, which bounds the loss from below.
    """
    assert agent_costs.shape == agent_log_probs.shape
    log_weights = torch.cat([-agent_costs - agent_log_probs, -expert_costs])
    log_z = log_weights.logsumexp(dim=0) - math.log(len(log_weights))
    return expert_costs.mean() + log_z, log_weights.detach().softmax(dim=0)
