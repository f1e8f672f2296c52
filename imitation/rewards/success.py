"""The env's success signal as the reward: 1 for each step at which `info` reports success."""

import math
from dataclasses import dataclass
from statistics import median

import numpy as np
import torch
from torch import Tensor

from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.protocols import Metrics, Need, Needs
from imitation.rewards.base import RewardModel
from imitation.rewards.function import RewardFunction

SUCCESS = "success"


class SuccessFunction(RewardFunction):
    """Demonstrations hold no such signal, so theirs is read from their rewards."""

    kind = "success_reward"
    why_not_loadable = "used the env's own success signal"
    least_reward: Tensor
    """Of a step that counts as a success."""

    def __init__(self, spaces: Spaces) -> None:
        super().__init__(spaces)
        self.register_buffer("least_reward", torch.tensor(math.inf))

    def forward(self, transitions: Transitions) -> Tensor:
        shown = transitions.env_rewards >= self.least_reward
        return transitions.notes.get(SUCCESS, shown).float()

    def absorbing_rewards(self, endings: Transitions) -> Tensor:
        """Or an env that ends at success would pay least for it."""
        return self.forward(endings)


@dataclass(kw_only=True, eq=False)
class Success(RewardModel):
    name = "success"
    imitates = True
    state = ("has_succeeded",)

    def setup(self) -> RewardFunction:
        self.signal, self.has_succeeded = SuccessFunction(self.context.spaces), False
        if (shown := self.context.demos) and shown.has_rewards:  # Until the env shows better.
            self.signal.least_reward.fill_(
                median(float(np.asarray(e.rewards).max()) for e in shown.episodes)
            )
        return self.signal

    @property
    def needs(self) -> Needs:
        if self.context.demo_rows_in_batches:
            return {Need.DEMO_REWARDS: "guidance.demo_share=0"}
        return {}

    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        return {SUCCESS: rollout.notes[SUCCESS]}

    def observe(self, rollout: Transitions) -> Metrics:
        if len(rewards := rollout.env_rewards[rollout.notes[SUCCESS]]):
            least = self.signal.least_reward
            least.copy_(rewards.min().minimum(least) if self.has_succeeded else rewards.min())
            self.has_succeeded = True
        return {}
