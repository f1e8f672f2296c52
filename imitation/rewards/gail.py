"""Generative adversarial imitation learning (Ho and Ermon 2016).

Absorbing states follow Kostrikov et al. 2019, in closed form.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import softplus
from torch.nn.utils import parametrize

from imitation.data.arguments import Positive
from imitation.data.buffer import Buffer
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.errors import ImitationError
from imitation.nets.discriminators import Discriminator
from imitation.protocols import Metrics, Need, Needs
from imitation.rewards.base import RewardFunction
from imitation.rewards.contrast import ContrastiveRewardModel
from imitation.rewards.penalty import gradient_penalty
from imitation.rewards.reward_types import REWARD_TYPES, RewardType


class LogitReward(RewardFunction):
    kind = "logit_reward"
    absorbing_logit: Tensor

    def __init__(
        self,
        spaces: Spaces,
        discriminator: Discriminator,
        reward_type: RewardType,
        logit_clip: float,
    ) -> None:
        super().__init__(spaces)
        self.discriminator, self.reward_type = discriminator, reward_type
        self.logit_clip = logit_clip
        self.register_buffer("absorbing_logit", torch.tensor(-logit_clip))

    def forward(self, transitions: Transitions) -> Tensor:
        return self.from_logits(self.discriminator(self.discriminator.features(transitions)))

    def from_logits(self, logits: Tensor) -> Tensor:
        return REWARD_TYPES[self.reward_type](logits.clamp(-self.logit_clip, self.logit_clip))


@dataclass(kw_only=True, eq=False)
class GAIL(ContrastiveRewardModel):
    name = "gail"

    reward_type: RewardType = "positive"
    logit_clip: Positive = 5.0
    absorbing: bool = True

    def setup(self) -> RewardFunction:
        if self.absorbing and self.context.gamma == 1:
            raise ImitationError(
                "With agent.gamma=1 an absorbing state is worth an infinite sum. "
                "Lower agent.gamma, or set reward_model.absorbing=false."
            )
        self.discriminator = self.context.make_discriminator()
        self.discriminator.normalizer.update(self.demos[self.demos.newest()].observations)
        self.logit_reward = LogitReward(
            self.context.spaces, self.discriminator, self.reward_type, self.logit_clip
        )
        return self.logit_reward

    @property
    def needs(self) -> Needs:
        if self.discriminator.reads_actions:
            return {Need.DEMO_ACTIONS: "discriminator.inputs=state_next_state"}
        return {}

    def learn(self, replay: Buffer) -> Metrics:
        metrics: Metrics = {}
        self.discriminator.train()  # Spectral norm refines its estimate only in this mode.
        for expert, agent in self.batch_pairs(replay):
            with parametrize.cached():
                logits, losses = self.discriminate(expert, agent)
            metrics = {name: value.item() for name, value in losses.items()}
            metrics["loss"] = self.optimizer.minimize(losses["loss"])
        self.discriminator.eval()
        if self.absorbing:
            rates = self.demos.termination_rate(), replay.termination_rate(self.window)
            metrics["absorbing_logit"] = absorbing_logit(*rates, self.logit_clip)
            self.logit_reward.absorbing_logit.fill_(metrics["absorbing_logit"])
        return metrics | self.diagnose(*logits)

    def discriminate(
        self, expert: Transitions, agent: Transitions
    ) -> tuple[tuple[Tensor, ...], dict[str, Tensor]]:
        network = self.discriminator
        features = network.features(expert), network.features(agent)
        logits = network(torch.cat(features)).split([len(side) for side in features])
        loss = discriminator_loss(*logits)
        if not network.gradient_penalty:
            return logits, {"loss": loss}
        penalty = gradient_penalty(network, *features, network.penalty_center, self.stream)
        return logits, {"loss": loss + network.gradient_penalty * penalty, "penalty": penalty}

    @torch.no_grad()
    def diagnose(self, expert_logits: Tensor, agent_logits: Tensor) -> Metrics:
        metrics = {
            "expert_logit": expert_logits.mean(),
            "agent_logit": agent_logits.mean(),
            "expert_accuracy": (expert_logits > 0).float().mean(),
            "agent_accuracy": (agent_logits < 0).float().mean(),
        }
        if len(self.held_out_rows):
            unseen = self.discriminator.features(self.demos[self.held_out_rows])
            metrics["held_out_accuracy"] = (self.discriminator(unseen) > 0).float().mean()
        return {name: value.item() for name, value in metrics.items()}

    def terminal_value(self) -> float:
        if not self.absorbing:
            return 0.0
        function = self.logit_reward
        reward = function.from_logits(function.absorbing_logit) * function.scale
        return reward.item() / (1 - self.context.gamma)


def discriminator_loss(expert_logits: Tensor, agent_logits: Tensor) -> Tensor:
    """-E_expert[log D] - E_agent[log(1 - D)]."""
    return softplus(-expert_logits).mean() + softplus(agent_logits).mean()


def absorbing_logit(expert_rate: float, agent_rate: float, clip: float) -> float:
    """The optimal logit of the absorbing state: the log ratio of how often each side enters it."""
    if expert_rate == 0:
        return -clip
    if agent_rate == 0:
        return clip
    return min(max(math.log(expert_rate / agent_rate), -clip), clip)
