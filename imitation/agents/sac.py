"""Soft actor-critic (Haarnoja et al. 2018), for continuous and discrete actions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from imitation.agents.base import Agent, Rate
from imitation.data.arguments import Count, Finite, Positive, Share, Size
from imitation.data.experience import Batch, Experience
from imitation.nets.critics import make_critics
from imitation.nets.distributions import Categorical
from imitation.nets.optimizer import Adam, MovingAverage
from imitation.protocols import Metrics, Need, Needs


@dataclass(kw_only=True, eq=False)
class SAC(Agent):
    name = "sac"
    state = (
        *("critics", "target", "log_temperature", "updates"),
        *("actor_optimizer", "critic_optimizer", "temperature_optimizer"),
    )
    state_dependent_std = True

    gamma: Share = 0.99
    n_step: Size = 3
    batch_size: Size = 128
    actor_learning_rate: Positive = 1e-3
    critic_learning_rate: Positive = 3e-3
    critic_hidden_sizes: Sequence[Size] = (128, 128)
    critic_layer_norm: bool = True
    num_critics: Size = 2
    tau: Rate = 0.02
    temperature: Positive = 0.1
    learn_temperature: bool = True
    target_entropy: Finite | None = None
    round_steps: Size = 32
    updates_per_step: Positive = 0.25
    actor_every: Size = 2
    actor_delay: Count = 0
    start_steps: Count = 500
    random_steps: Count = 0
    replay_size: Size = 1_000_000

    def setup(self) -> None:
        device, spaces = self.context.device, self.context.spaces
        self.critics = make_critics(
            self.policy, self.num_critics, self.critic_hidden_sizes, self.critic_layer_norm
        ).to(device)
        self.target = MovingAverage(self.critics, self.tau)
        self.log_temperature = torch.tensor([math.log(self.temperature)], device=device)
        self.log_temperature.requires_grad_()
        self.actor_optimizer = Adam("actor", self.policy.parameters(), self.actor_learning_rate)
        self.critic_optimizer = Adam("critic", self.critics.parameters(), self.critic_learning_rate)
        self.temperature_optimizer = Adam(
            "temperature", [self.log_temperature], self.actor_learning_rate
        )
        size = spaces.actions.size
        usual = 0.5 * math.log(size) if spaces.discrete else -size
        self.entropy_goal = usual if self.target_entropy is None else self.target_entropy
        self.updates = 0

    @property
    def demo_share(self) -> float:
        return self.guidance.demo_share

    @property
    def needs(self) -> Needs:
        return {**super().needs, Need.BOUNDED_ACTIONS: "agent=ppo"}

    def act(self, observations: Tensor, env_steps: int) -> Tensor:
        if env_steps >= self.random_steps:
            return super().act(observations, env_steps)
        zeros = observations.new_zeros(len(observations), self.context.spaces.actions.size)
        if self.context.spaces.discrete:
            return Categorical(zeros).sample(self.stream)
        return 2 * self.stream.uniform(zeros) - 1

    def learn(self, experience: Experience) -> Metrics:
        due = int((experience.env_steps - self.start_steps) * self.updates_per_step)
        count, rate_scale = max(0, due - self.updates), self.rate_scale(experience)
        metrics: Metrics = {}
        for batch in experience.batches(
            count, self.batch_size, self.stream, self.n_step, self.demo_share
        ):
            self.updates += 1
            metrics |= self.update_critics(batch, rate_scale)
            self.target.update()
            if self.updates > self.actor_delay and self.updates % self.actor_every == 0:
                metrics |= self.update_actor(batch, rate_scale)
                self.average.update()
        return metrics

    @property
    def alpha(self) -> float:
        return math.exp(self.log_temperature.item())

    @torch.no_grad()
    def value_targets(self, batch: Batch) -> Tensor:
        next_policy = self.policy.distribution(batch.next_observations)
        q, entropy = self.target.network.under(next_policy, batch.next_observations, self.stream)
        return batch.returns + batch.discounts * (q + self.alpha * entropy)

    def update_critics(self, batch: Batch, rate_scale: float) -> Metrics:
        q = self.critics(batch.observations, batch.actions)
        loss = functional.mse_loss(q, self.value_targets(batch).expand_as(q))
        return {"critic_loss": self.critic_optimizer.minimize(loss, rate_scale)}

    def update_actor(self, batch: Batch, rate_scale: float) -> Metrics:
        policy = self.policy.distribution(batch.observations)
        q, entropy = (x.mean() for x in self.critics.under(policy, batch.observations, self.stream))
        metrics = {"q": q.item(), "entropy": entropy.item(), "temperature": self.alpha}
        loss = self.with_cloning(-(q + self.alpha * entropy), metrics)
        metrics["actor_loss"] = self.actor_optimizer.minimize(loss, rate_scale)
        if self.learn_temperature:
            surplus = metrics["entropy"] - self.entropy_goal
            self.temperature_optimizer.minimize(self.log_temperature.sum() * surplus)
        return metrics
