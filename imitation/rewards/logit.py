"""From a discriminator's logit l to a reward, where D = sigmoid(l) is P(expert).

Each reward type works on the logit, since log(sigmoid(l)) saturates in float32.
Absorbing states follow Kostrikov et al. 2019, in closed form.
"""

import math
from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional

from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.nets.discriminators import Discriminator
from imitation.rewards.function import RewardFunction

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
