"""Adversarial inverse reinforcement learning (Fu et al. 2018): D = e^f / (e^f + pi)."""

from dataclasses import dataclass

import torch
from torch import Tensor

from imitation.data.arguments import Finite, Positive, Size, Weight
from imitation.data.transitions import Transitions
from imitation.nets.discriminators import ShapedDiscriminator
from imitation.nets.stored import StoredModule
from imitation.protocols import Metrics, Need, Needs
from imitation.rewards.gail import GAIL, RewardType


@dataclass(kw_only=True, eq=False)
class AIRL(GAIL):
    name = "airl"
    avoids = False  # Its logit takes the other side for the policy's own.
    reads_policy = True

    reward_type: RewardType = "raw"
    logit_clip: Positive = 3.0
    # Log pi alone can part the two sides, and a penalty that grew for that would flatten f.
    max_logit_gap: Positive | None = None
    # The reward must not forget the agent's early faults, or a new agent would be paid for them.
    window: Size | None = None
    log_prob_weight: Weight = 0.0
    log_prob_floor: Finite = -0.5

    @property
    def needs(self) -> Needs:
        return {
            Need.LOG_PROBS: "agent=sac",
            Need.DEMO_ACTIONS: "reward_model=gail discriminator.inputs=state",
        }

    @torch.no_grad()
    def log_probs(self, transitions: Transitions) -> Tensor:
        """Under the policy as it is now, for the expert's actions and the agent's alike.

        Without the floor, an action that it would never take is classed with no help from f.
        """
        policy = self.context.policy.distribution(transitions.observations)
        floor = self.log_prob_floor * self.context.spaces.actions.size
        return policy.log_prob(transitions.actions).clamp(min=floor)

    def objective(
        self, expert: Transitions, agent: Transitions, outputs: tuple[Tensor, ...], metrics: Metrics
    ) -> Tensor:
        # f follows log pi, and can lie wholly beyond the reward's clip.
        self.centre_reward(*outputs)
        return super().objective(expert, agent, outputs, metrics)

    def logits(self, transitions: Transitions, outputs: Tensor) -> Tensor:
        return outputs - self.log_probs(transitions)

    def unscaled_reward(self, transitions: Transitions) -> Tensor:
        if not self.log_prob_weight:
            return super().unscaled_reward(transitions)
        f = self.logit_reward.logits(transitions)
        logits = f - self.log_prob_weight * self.log_probs(transitions)
        return self.logit_reward.from_logits(logits)

    def stored(self) -> dict[str, StoredModule]:
        """Also g alone, the part that carries over to other dynamics."""
        if not isinstance(self.discriminator, ShapedDiscriminator):
            return super().stored()
        unshaped = self.reward_of(self.discriminator.g)
        unshaped.absorbing_logit.copy_(self.logit_reward.absorbing_logit)
        unshaped.offset.copy_(self.logit_reward.offset)
        return {**super().stored(), "unshaped_reward": unshaped}
