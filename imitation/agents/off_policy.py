"""What agents that learn from replay share: when they update, and on what."""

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

STATES_SEEN, ENDINGS_SEEN = 1000, 2000  # The newest env steps, from which each is estimated.


@dataclass(kw_only=True, eq=False)
class OffPolicyAgent(Agent):
    state: ClassVar[tuple[str, ...]] = ("updates", "reward_scale")
    replays = True

    gamma: Share
    n_step: Width
    n_step_share: Share
    standardize_rewards: bool = True
    reward_memory: Size = 300
    widen_to: Positive | None = 2.0
    batch_size: Rows = 128
    tau: Rate = 0.02
    round_steps: Size = 32
    updates_per_step: Positive = 0.25
    start_steps: Count = 500
    random_steps: Count = 0
    replay_size: Size = 1_000_000

    def __post_init__(self) -> None:
        self.updates, self.reward_scale = 0, RewardScale(self.gamma, self.reward_memory)
        super().__post_init__()

    @abstractmethod
    def learn_from(self, batch: Batch, rate_scale: float) -> Metrics:
        """One update. `self.updates` already counts it."""

    def learn(self, experience: Experience) -> Metrics:
        replay, metrics = experience.replay, Metrics()
        due = int((replay.added - self.start_steps) * self.updates_per_step) - self.updates
        is_cloned_here = self.guided and not self.context.initial_policy
        # An expert that holds still gives units in which the agent's states are all clipped.
        if due > 0 and not self.updates and self.widen_to and is_cloned_here:
            states = replay[replay.newest(STATES_SEEN)].next_observations
            if self.policy.normalizer.widen(states, self.widen_to):
                self.warm_start()
        if self.standardize_rewards:
            experience = replace(experience, rescale=self.reward_scale.standardize)
        count, n_step = max(0, due), self.return_steps(replay)
        batches = experience.batches(count, self.batch_size, self.stream, n_step, self.demo_share)
        for batch in batches:
            self.updates += 1
            batch = batch._replace(
                observations=self.policy.augmented(batch.observations, self.stream),
                next_observations=self.policy.augmented(batch.next_observations, self.stream),
            )
            metrics |= self.learn_from(batch, self.rate_scale(experience.progress))
        return metrics

    def return_steps(self, replay: Buffer) -> int:
        """Where exploring soon ends an episode, long returns blame an action for later noise."""
        life = 1 / max(replay.termination_rate(ENDINGS_SEEN), 1 / ENDINGS_SEEN)
        return min(self.n_step, math.ceil(self.n_step_share * life) or self.n_step)

    @torch.no_grad()
    def act(self, observations: Tensor, env_steps: int) -> Tensor:
        if env_steps < self.random_steps:
            return uniform_actions(self.context.spaces, observations, self.stream)
        return self.explore(observations, env_steps)

    @property
    def first_update(self) -> int:
        """About the env step at which the policy first changes."""
        idle = getattr(self, "actor_start_updates", 0) + getattr(self, "actor_every", 1)
        return int(self.start_steps + idle / self.updates_per_step)

    @property
    def planned_updates(self) -> int:
        return int((self.context.steps - self.start_steps) * self.updates_per_step)

    @property
    def demo_share(self) -> float:
        return self.guidance.demo_share
