"""Cloning from observation (Torabi et al. 2018): infer the expert's actions, and clone those."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

from torch import Tensor

from imitation.agents.base import Agent, Rate
from imitation.agents.inferred_actions import InferredActions
from imitation.data.arguments import Count, Positive, Rows, Share, Size
from imitation.data.experience import Experience
from imitation.nets.distributions import sometimes_uniform
from imitation.nets.optimizer import Adam
from imitation.protocols import Metrics, Need, Needs
from imitation.task.dataset import Dataset


@dataclass(kw_only=True, eq=False)
class BCO(Agent):
    name = "bco"
    state = ("optimizer",)
    reads_rewards = False
    gamma: ClassVar[float] = 0.0

    random_steps: Count = 1000
    noise: Share = 0.2
    round_steps: Size = 256
    updates_per_step: Positive = 0.25
    batch_size: Rows = 128
    learning_rate: Positive = 2e-3
    average_rate: Rate = 0.02
    replay_size: Size = 1_000_000

    def setup(self) -> None:
        self.inferred = InferredActions(self.policy, self.dataset, self.context)
        self.optimizer = Adam("cloning", self.policy.parameters(), self.learning_rate)
        self.stage = replace(
            self.cloning, batch_size=self.batch_size, optimizer=self.optimizer, average=self.average
        )

    def explore(self, observations: Tensor, env_steps: int) -> Tensor:
        """Only actions that the state does not foretell show what an action does."""
        noise = 1.0 if env_steps < self.random_steps else self.noise
        modes = self.policy.distribution(observations).mode()
        return sometimes_uniform(modes, noise, self.context.spaces, self.stream)

    def update(self, experience: Experience) -> Metrics:
        return self.learn(experience)  # Its own turn infers the actions, whatever guidance says.

    def learn(self, experience: Experience) -> Metrics:
        assert self.inferred is not None
        updates = math.ceil(experience.new_steps * self.updates_per_step)
        metrics = self.inferred.learn(experience.replay, updates)
        for block in range(len(self.inferred.blocks)):
            self.inferred.relabel(block)
        for _ in range(updates):
            loss = self.stage.update(self.rate_scale(experience.progress))
        return metrics | {"cloning_loss": loss}

    @property
    def planned_updates(self) -> int:
        return int(self.context.steps * self.updates_per_step)

    @property
    def guided(self) -> bool:
        return True

    @cached_property
    def dataset(self) -> Dataset:
        """Without the actions that a file may have."""
        shown = self.context.require_demos("agent=bco")
        return replace(shown, episodes=[replace(each, actions=None) for each in shown.episodes])

    @property
    def needs(self) -> Needs:
        return {Need.BOUNDED_ACTIONS: "agent=ppo"}

    def method(self, reward: str) -> str:
        return self.name
