"""Generative adversarial imitation learning (Ho and Ermon 2016), on which AIRL and GCL build.

The logit l gives D = sigmoid(l), the probability of "expert". Each reward type works on l, since
log(sigmoid(l)) saturates in float32. Absorbing states follow Kostrikov et al. 2019, in closed form.
"""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Literal

import torch
from torch import Tensor
from torch.nn import functional

from imitation.compiling import compiled
from imitation.data.arguments import Positive, Weight
from imitation.data.buffer import Buffer
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.errors import ImitationError
from imitation.nets.discriminators import Discriminator
from imitation.nets.layers import learning
from imitation.nets.optimizer import Adam
from imitation.protocols import Metrics, Needs
from imitation.rewards.base import needs_of
from imitation.rewards.function import RewardFunction
from imitation.rewards.penalty import with_penalty
from imitation.rewards.two_sided import TwoSidedRewardModel, diagnose

MOST_PENALTY_FACTOR = 1000.0
RewardType = Literal["airl", "gail", "raw", "positive", "fairl"]

REWARD_TYPES: dict[RewardType, Callable[[Tensor], Tensor]] = {
    "airl": lambda logit: logit,  # log D - log(1 - D)
    "gail": functional.logsigmoid,  # log D
    "raw": lambda logit: logit,
    "positive": functional.softplus,  # -log(1 - D)
    "fairl": lambda logit: -logit * logit.exp(),
}


class LogitReward(RewardFunction):
    kind = "logit_reward"
    absorbing_logit: Tensor
    offset: Tensor
    """Subtracted from the network's output, where a loss leaves its level free."""

    def __init__(
        self,
        spaces: Spaces,
        discriminator: Discriminator,
        reward_type: RewardType,
        logit_clip: float,
        absorbing: bool,
        cap_absorbing: bool = False,
    ) -> None:
        super().__init__(spaces)
        self.discriminator, self.reward_type = discriminator, reward_type
        self.logit_clip, self.absorbing, self.cap_absorbing = logit_clip, absorbing, cap_absorbing
        self.register_buffer("absorbing_logit", torch.tensor(-logit_clip))
        self.register_buffer("offset", torch.zeros(()))

    def forward(self, transitions: Transitions) -> Tensor:
        return self.from_logits(self.logits(transitions))

    def logits(self, transitions: Transitions) -> Tensor:
        return self.discriminator.score(transitions) - self.offset

    def from_logits(self, logits: Tensor) -> Tensor:
        return REWARD_TYPES[self.reward_type](logits.clamp(-self.logit_clip, self.logit_clip))

    def absorbing_rewards(self, endings: Transitions) -> Tensor | None:
        if not self.absorbing:
            return None
        logits = self.absorbing_logit.expand_as(endings.env_rewards)
        if self.cap_absorbing:  # Or a crash would earn what the expert's landing does.
            logits = logits.minimum(self.logits(endings))
        return self.from_logits(logits)


def absorbing_logit(expert_rate: float, agent_rate: float, clip: float) -> float:
    """The optimal logit of the absorbing state: the log ratio of how often each side enters it."""
    if expert_rate == 0:
        return -clip
    if agent_rate == 0:
        return clip
    return min(max(math.log(expert_rate / agent_rate), -clip), clip)


@dataclass(kw_only=True, eq=False)
class AdversarialRewardModel(TwoSidedRewardModel):
    """A method is its `objective`."""

    state: ClassVar[tuple[str, ...]] = ("optimizer", "penalty_factor")

    reward_type: RewardType = "raw"
    logit_clip: Positive = 5.0
    absorbing: bool = True
    cap_absorbing: bool = True
    absorbing_depth: Weight | None = 1.0
    max_logit_gap: Positive | None = 2.0
    penalty_rate: Positive = 0.05
    learning_rate: Positive = 1e-3
    weight_decay: Weight = 0.0

    def setup(self) -> RewardFunction:
        if self.absorbing and self.context.gamma == 1:
            raise ImitationError(
                "With agent.gamma=1 an absorbing state is worth an infinite sum. "
                "Lower agent.gamma, or set reward_model.absorbing=false."
            )
        self.discriminator = self.context.make_discriminator()
        self.discriminator.features.normalizer.update(self.demos.all().observations)
        self.optimizer = Adam(
            "discriminator", self.discriminator.parameters(), self.learning_rate, self.weight_decay
        )
        self.hold_out()
        self.logit_reward, self.penalty_factor = self.reward_of(self.discriminator), 1.0
        return self.logit_reward

    def reward_of(self, network: Discriminator) -> LogitReward:
        spaces = self.context.spaces
        return LogitReward(
            spaces, network, self.reward_type, self.logit_clip, self.absorbing, self.cap_absorbing
        )

    @abstractmethod
    def objective(
        self, expert: Transitions, agent: Transitions, outputs: tuple[Tensor, ...], metrics: Metrics
    ) -> Tensor:
        """The loss, given the discriminator's outputs on each side."""

    def logits(self, transitions: Transitions, outputs: Tensor) -> Tensor:
        """The log odds of "expert"."""
        return outputs

    def centre_reward(self, expert_outputs: Tensor, agent_outputs: Tensor) -> None:
        """Measure the reward from midway between the two sides."""
        self.logit_reward.offset.copy_((expert_outputs.mean() + agent_outputs.mean()).detach() / 2)

    @property
    def needs(self) -> Needs:
        return needs_of(self.discriminator.features)

    def learn(self, replay: Buffer) -> Metrics:
        for sides in self.batch_pairs(replay):
            expert, agent = (self.discriminator.augmented(side, self.stream) for side in sides)
            metrics, outputs = self.learn_from(expert, agent, self.penalty_factor)
        if self.absorbing:
            metrics["absorbing_logit"] = self._absorbing_logit(replay, agent_outputs=outputs[1])
            self.logit_reward.absorbing_logit.fill_(metrics["absorbing_logit"])
        metrics |= diagnose(*map(self.logits, sides, outputs))
        if len(self.held_out_rows):
            unseen = self.demos[self.held_out_rows]
            logits = self.logits(unseen, self.discriminator.score(unseen))
            metrics["held_out_accuracy"] = (logits > 0).float().mean()
        if self.max_logit_gap is not None and self.discriminator.gradient_penalty:
            self._restrain(
                float(metrics["expert_logit"] - metrics["agent_logit"]) / self.max_logit_gap
            )
            metrics["penalty_factor"] = self.penalty_factor
        return metrics

    def _absorbing_logit(self, replay: Buffer, agent_outputs: Tensor) -> float:
        rates = self.demos.termination_rate(), replay.termination_rate(self.window)
        optimal = absorbing_logit(*rates, self.logit_clip)
        if self.absorbing_depth is None:
            return optimal
        # A restrained network's logits never come near the clip. Beside them, a fall worth the
        # clip costs so much that the agent learns to stand still.
        spread, level = torch.std_mean(agent_outputs - self.logit_reward.offset, correction=0)
        return max(optimal, float(level - self.absorbing_depth * spread))

    def _restrain(self, share_of_gap: float) -> None:
        """A discriminator that is sure of everything shows the agent no way to improve."""
        excess = min(max(share_of_gap - 1, -1), 1)
        factor = self.penalty_factor * math.exp(self.penalty_rate * excess)
        self.penalty_factor = min(max(factor, 1.0), MOST_PENALTY_FACTOR)

    @compiled
    def learn_from(
        self, expert: Transitions, agent: Transitions, penalty_factor: float = 1.0
    ) -> tuple[Metrics, list[Tensor]]:
        """One update. It also gives the discriminator's outputs on each side."""
        network, metrics = self.discriminator, Metrics()
        features = [network.features(side) for side in (expert, agent)]
        with learning(network):
            outputs = network(torch.cat(features)).split([len(side) for side in features])
            loss = self.objective(expert, agent, outputs, metrics)
            loss = with_penalty(
                loss, network, features[0], features[1], self.stream, metrics, penalty_factor
            )
        return metrics | {"loss": self.optimizer.minimize(loss)}, [*map(Tensor.detach, outputs)]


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
    return functional.softplus(-expert_logits).mean() + functional.softplus(agent_logits).mean()
