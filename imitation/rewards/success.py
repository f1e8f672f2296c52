"""The env's success signal as the reward: 1 for each step at which `info` reports success.

That alone says nothing of a near miss, so the inferred goal's reward is added where there is one.
"""

import math
from dataclasses import dataclass
from statistics import median

import numpy as np
import torch
from torch import Tensor

from imitation.data.arguments import Weight
from imitation.data.spaces import Spaces
from imitation.data.transitions import NOTE, Transitions
from imitation.protocols import Metrics, Need, Needs
from imitation.rewards.base import RewardModel
from imitation.rewards.function import RewardFunction
from imitation.rewards.goal import PAID, GoalReward

SUCCESS = "success"


class SuccessFunction(RewardFunction):
    """Demonstrations hold no such signal, so theirs is read from their rewards."""

    kind = "success_reward"
    why_not_loadable = "used the env's own success signal"
    least_reward: Tensor
    """Of a step that counts as a success."""

    def __init__(self, spaces: Spaces, goal_weight: float = 0.0) -> None:
        super().__init__(spaces)
        self.goal_weight = goal_weight
        self.register_buffer("least_reward", torch.zeros(()))

    def forward(self, transitions: Transitions) -> Tensor:
        return self._successes(transitions) + self.goal_weight * transitions.notes.get(PAID, 0)

    def absorbing_rewards(self, endings: Transitions) -> Tensor:
        """Or an env that ends at success would pay least for it. A failure pays no more."""
        return self.forward(endings) * self._successes(endings)

    def _successes(self, transitions: Transitions) -> Tensor:
        rewards = transitions.env_rewards
        shown = torch.where(rewards.isnan(), rewards, rewards >= self.least_reward)
        return transitions.notes.get(SUCCESS, shown).float()


@dataclass(kw_only=True, eq=False)
class Success(RewardModel):
    name = judges_by = "success"
    reads_demos = False
    state = ("lowest_success", "highest_failure")

    goal_weight: Weight = 4.0

    def setup(self) -> RewardFunction:
        shown = self.context.demos.episodes if self.context.demos else ()
        peaks = [float(np.max(each.rewards)) for each in shown if each.rewards is not None]
        self.signal = SuccessFunction(self.context.spaces, self.goal_weight)
        has_goal = self.goal_weight and self.context.goal and self.context.shown
        self.nearness = GoalReward(context=self.context) if has_goal else None
        self.lowest_success, self.highest_failure = math.inf, -math.inf
        self.usual_peak = median(peaks or [0])
        self.signal.least_reward.fill_(self.usual_peak)  # Until the env shows better.
        if self.context.demo_rows_in_batches and self._is_inferred and (goal := self.context.goal):
            states = self.demos.columns["next_observations"]
            self.demos.columns[NOTE + SUCCESS] = goal.distance(states) <= 1
        return self.signal

    @property
    def _is_inferred(self) -> bool:
        """For demonstrations with no rewards, the inferred goal stands in for the signal."""
        return bool(self.context.goal and self.context.demos and not self.dataset.has_rewards)

    @property
    def needs(self) -> Needs:
        if self.context.demo_rows_in_batches and not self._is_inferred:
            return {Need.DEMO_REWARDS: "guidance.demo_share=0"}
        return {}

    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        paid = self.nearness.annotate(rollout) if self.nearness else {}
        return paid | {SUCCESS: rollout.notes[SUCCESS]}

    def observe(self, rollout: Transitions) -> Metrics:
        rewards, succeeded = rollout.env_rewards, rollout.notes[SUCCESS]
        self.lowest_success = min([self.lowest_success, *rewards[succeeded].tolist()])
        self.highest_failure = max([self.highest_failure, *rewards[~succeeded].tolist()])
        if math.isfinite(self.lowest_success):
            # A shaped reward may pay a lucky success less than a near miss.
            beyond_failures = min(self.highest_failure, self.usual_peak)
            self.signal.least_reward.fill_(max(self.lowest_success, beyond_failures))
        return {}
