"""Inverse soft Q-learning (Garg et al. 2021), with the bounds of LS-IQ (Al-Hafez et al. 2023)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from imitation.agents.base import Agent, Rate
from imitation.cloning import standardize
from imitation.compiling import compiled
from imitation.data.arguments import Positive, ProperShare, Rows, Size, Width
from imitation.data.buffer import Buffer
from imitation.data.experience import Experience
from imitation.data.transitions import Transitions
from imitation.nets.optimizer import Adam, MovingAverage
from imitation.nets.stored import StoredModule
from imitation.protocols import Metrics, Need, Needs
from imitation.rewards.implied import SoftValues
from imitation.task.dataset import Dataset


def iq_loss(q: Tensor, v: Tensor, future: Tensor, is_demo: Tensor, divergence: float) -> Tensor:
    """`future` is the discounted value of what follows each row."""
    rewards = q - future
    expert_reward = (rewards * is_demo).sum() / is_demo.sum()
    return -expert_reward + (v - future).mean() + rewards.square().mean() / (4 * divergence)


@dataclass(kw_only=True, eq=False)
class IQ(Agent):
    name = "iq"
    state = ("values", "target", "critic_optimizer", "actor_optimizer")
    state_dependent_std = True
    reads_rewards = False
    explore = compiled(Agent.explore)

    online: bool = True
    updates: Size = 2000
    gamma: ProperShare = 0.98
    temperature: Positive = 0.03
    divergence: Positive = 0.5
    batch_size: Rows = 128
    actor_learning_rate: Positive = 1e-3
    critic_learning_rate: Positive = 3e-3
    critic_hidden_sizes: Sequence[Width] = (128, 128)
    tau: Rate = 0.1
    average_rate: Rate = 0.01
    round_steps: Size = 32
    updates_per_step: Positive = 0.5
    replay_size: Size = 1_000_000

    def setup(self) -> None:
        if not self.online or self.context.environment is None:
            self.round_steps = self.replay_size = 0
        if self.dataset.has_actions and self.context.initial_policy is None and not self.guided:
            standardize(self.policy, self.dataset.pairs)
        keys = list(self.critic_hidden_sizes), self.temperature, self.gamma
        self.values = SoftValues(self.policy, *keys).to(self.context.device)
        self.target = MovingAverage(self.values, self.tau)
        self.critic_optimizer = Adam("critic", self.values.of_q(), self.critic_learning_rate)
        self.actor_optimizer = Adam("actor", self.policy.parameters(), self.actor_learning_rate)

    def update_offline(self, progress: float) -> Metrics:
        return self.learn_from([self.drawn(self.demos, self.batch_size)], self.rate_scale(progress))

    def update(self, experience: Experience) -> Metrics:
        return self.learn(experience)  # The normaliser stays with the demonstrations.

    def learn(self, experience: Experience) -> Metrics:
        replay, half = experience.replay, math.ceil(self.batch_size / 2)
        self.values.ending.fill_(self.ending_value(replay))
        for _ in range(math.ceil(experience.new_steps * self.updates_per_step)):
            sides = [self.drawn(side, half) for side in (self.demos, replay)]
            metrics = self.learn_from(sides, self.rate_scale(experience.progress))
        return metrics

    def drawn(self, source: Buffer, count: int) -> Transitions:
        rows = source[source.draw(count, self.stream)]
        return replace(
            rows,
            observations=self.policy.augmented(rows.observations, self.stream),
            next_observations=self.policy.augmented(rows.next_observations, self.stream),
        )

    @property
    def bound(self) -> float:
        """Of values. The loss is least at r = 2c (expert - agent) / (expert + agent), in visits."""
        return 2 * self.divergence / (1 - self.gamma)

    def ending_value(self, replay: Buffer) -> float:
        """That optimum, for the state that follows a termination."""
        expert, agent = self.demos.termination_rate(), replay.termination_rate()
        return self.bound * (expert - agent) / ((expert + agent) or 1)

    @compiled
    def learn_from(self, sides: list[Transitions], rate_scale: float) -> Metrics:
        observations, actions, successors, terminated, is_demo = (
            torch.cat([getattr(side, name) for side in sides])
            for name in ("observations", "actions", "next_observations", "terminated", "is_demo")
        )
        with torch.no_grad():
            ahead = self.target.network.v(successors, self.stream).clamp(-self.bound, self.bound)
            future = self.gamma * torch.where(terminated, self.values.ending, ahead)
        q, v = self.values.q(observations, actions), self.values.v(observations, self.stream)
        loss = iq_loss(q, v, future, is_demo.float(), self.divergence)
        metrics: Metrics = {"q": q.detach().mean()}
        if self.context.spaces.discrete:
            loss = self.with_cloning(loss, metrics)
        metrics["critic_loss"] = self.critic_optimizer.minimize(loss, rate_scale)
        if not self.context.spaces.discrete:
            loss = self.with_cloning(-self.values.v(observations, self.stream).mean(), metrics)
            metrics["actor_loss"] = self.actor_optimizer.minimize(loss, rate_scale)
        self.target.update()
        self.average.update()
        return metrics

    def stored(self) -> dict[str, StoredModule]:
        return {"reward": self.values}

    @property
    def offline_updates(self) -> int:
        return 0 if self.round_steps else self.updates

    @property
    def planned_updates(self) -> int:
        return self.offline_updates or int(self.context.steps * self.updates_per_step)

    @property
    def dataset(self) -> Dataset:
        return self.context.require_demos("agent=iq")

    @property
    def needs(self) -> Needs:
        return {Need.DEMO_ACTIONS: "agent=bco", Need.BOUNDED_ACTIONS: "agent=ppo"}

    def method(self, reward: str) -> str:
        return super().method(self.name)
