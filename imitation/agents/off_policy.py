"""What agents that learn from replay share: when they update, and on what."""

import logging
import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import torch
from torch import Tensor

from imitation.agents.base import Agent, Rate
from imitation.agents.reward_scale import RewardScale
from imitation.data.arguments import Count, Positive, Rows, Share, Size, Width
from imitation.data.buffer import Buffer
from imitation.data.experience import Batch, Experience
from imitation.nets.distributions import uniform_actions
from imitation.protocols import Metrics

log = logging.getLogger(__name__)

REACH = 2  # Standardised units, within which the agent's own states should typically lie.
MOST_ROWS_OF_A_REACH = 1000
SHARE_OF_A_LIFE, RECENT_STEPS = 1 / 8, 2000


@dataclass(kw_only=True, eq=False)
class OffPolicyAgent(Agent):
    state: ClassVar[tuple[str, ...]] = ("updates", "reward_scale")
    replays = True

    gamma: Share | None = None
    n_step: Width | None = None
    standardize_rewards: bool = True
    batch_size: Rows = 128
    tau: Rate = 0.02
    round_steps: Size = 32
    updates_per_step: Positive = 0.25
    start_steps: Count = 500
    random_steps: Count = 0
    replay_size: Size = 1_000_000

    def __post_init__(self) -> None:
        self.gamma = self.discount(self.gamma)
        self.updates, self.reward_scale = 0, RewardScale(self.gamma)
        super().__post_init__()

    @property
    def return_steps(self) -> int:
        return self.n_step or (self.context.pace.n_step if self.context.pace else 3)

    def steps_of_a_return(self, replay: Buffer) -> int:
        """Where exploring soon ends an episode, long returns blame an action for later noise."""
        if self.n_step or not self.context.pace:
            return self.return_steps
        life = 1 / max(replay.termination_rate(RECENT_STEPS), 1 / RECENT_STEPS)
        return min(self.return_steps, math.ceil(SHARE_OF_A_LIFE * life))

    @property
    def idle_updates(self) -> int:
        """Updates that come before the policy first changes."""
        return 0

    def pretrain(self) -> Metrics:
        first = self.start_steps + (self.idle_updates + 1) / self.updates_per_step
        if self.context.steps < first:
            log.warning(
                "steps=%d ends before the policy's first update, near step %d. "
                "Raise steps, or lower agent.start_steps.",
                *(self.context.steps, first),
            )
        return super().pretrain()

    @abstractmethod
    def learn_from(self, batch: Batch, rate_scale: float) -> Metrics:
        """One update. `self.updates` already counts it."""

    @property
    def planned_updates(self) -> int:
        return int((self.context.steps - self.start_steps) * self.updates_per_step)

    @property
    def demo_share(self) -> float:
        return self.guidance.demo_share

    @torch.no_grad()
    def act(self, observations: Tensor, env_steps: int) -> Tensor:
        if env_steps < self.random_steps:
            return uniform_actions(self.context.spaces, observations, self.stream)
        return self.explore(observations, env_steps)

    def learn(self, experience: Experience) -> Metrics:
        due = int((experience.env_steps - self.start_steps) * self.updates_per_step)
        count, rate_scale = max(0, due - self.updates), self.rate_scale(experience.progress)
        metrics: Metrics = {}
        if count and not self.updates:
            self._make_room_for(experience.replay)
        if self.standardize_rewards:
            experience = replace(experience, rescale=self._standardized)
        steps = self.steps_of_a_return(experience.replay)
        for batch in experience.batches(
            count, self.batch_size, self.stream, steps, self.demo_share
        ):
            self.updates += 1
            metrics |= self.learn_from(self._augmented(batch), rate_scale)
        return metrics

    def _make_room_for(self, replay: Buffer) -> None:
        """An expert that holds still gives units in which the agent's states are all clipped."""
        if self.guided and self.cloning.policy is self.policy and not self.context.initial_policy:
            first_steps = replay[replay.newest(MOST_ROWS_OF_A_REACH)]
            if self.policy.normalizer.widen(first_steps.next_observations, REACH):
                self.warm_start()

    def _standardized(self, rows: Batch) -> Batch:
        self.reward_scale.update(rows)
        return self.reward_scale.standardized(rows)

    def _augmented(self, batch: Batch) -> Batch:
        return batch._replace(
            observations=self.policy.augmented(batch.observations, self.stream),
            next_observations=self.policy.augmented(batch.next_observations, self.stream),
        )
