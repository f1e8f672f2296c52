"""Soft actor-critic (Haarnoja et al. 2018), for continuous and discrete actions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from imitation.agents.base import Rate
from imitation.agents.off_policy import OffPolicyAgent
from imitation.compiling import compiled
from imitation.data.arguments import Count, Finite, Positive, Size, Width
from imitation.data.experience import Batch
from imitation.nets.critics import make_critics
from imitation.nets.distributions import Gaussian
from imitation.nets.optimizer import Adam, MovingAverage
from imitation.protocols import Metrics, Need, Needs


@dataclass(kw_only=True, eq=False)
class SAC(OffPolicyAgent):
    name = "sac"
    state = (
        *("critics", "target", "log_temperature"),
        *("critic_optimizer", "actor_optimizer", "temperature_optimizer"),
    )
    state_dependent_std = True
    explore = compiled(OffPolicyAgent.explore)

    tau: Rate = 0.1
    updates_per_step: Positive = 0.5
    num_critics: Width = 2
    critic_hidden_sizes: Sequence[Width] = (128, 128)
    critic_layer_norm: bool = True
    critic_learning_rate: Positive = 3e-3
    entropy_in_targets: bool = False
    actor_learning_rate: Positive = 1.3e-3
    actor_every: Size = 2
    actor_start_updates: Count = 200
    initial_log_std: Finite = -1.5
    average_rate: Rate = 0.004
    temperature: Positive = 0.1
    learn_temperature: bool = True
    target_entropy: Finite | None = None
    target_std: Positive | None = 0.35
    std_learning_rate: Positive = 3e-3
    temperature_limit: Positive | None = 10.0

    def setup(self) -> None:
        device, actions = self.context.device, self.context.spaces.actions
        shape = self.num_critics, self.critic_hidden_sizes, self.critic_layer_norm
        self.critics = make_critics(self.policy, *shape).to(device)
        self.target = MovingAverage(self.critics, self.tau)
        self.log_temperature = torch.tensor([math.log(self.temperature)], device=device)
        self.log_temperature.requires_grad_()
        # The paper's aim is an entropy, and comes first where it is given.
        self.std_goal = self.target_std if self.target_entropy is None else None
        usual = 0.5 * sum(map(math.log, actions.choices)) if actions.choices else -actions.size
        self.entropy_goal = usual if self.target_entropy is None else self.target_entropy
        rate = self.std_learning_rate if self.std_goal else self.actor_learning_rate
        self.critic_optimizer = Adam("critic", self.critics.parameters(), self.critic_learning_rate)
        self.actor_optimizer = Adam("actor", self.policy.parameters(), self.actor_learning_rate)
        self.temperature_optimizer = Adam("temperature", [self.log_temperature], rate)

    def learn_from(self, batch: Batch, rate_scale: float) -> Metrics:
        metrics = self.update_critics(batch, rate_scale)
        if self.updates > self.actor_start_updates and self.updates % self.actor_every == 0:
            metrics |= self.update_actor(batch.observations, rate_scale)
        return metrics

    @torch.no_grad()
    def value_targets(self, batch: Batch) -> Tensor:
        next_policy = self.policy.distribution(batch.next_observations)
        if not self.entropy_in_targets:  # The policy that is kept acts without noise.
            q = self.target.network(batch.next_observations, next_policy.mode()).min(dim=0).values
            return batch.returns + batch.discounts * q
        q, entropy = self.target.network.under(next_policy, batch.next_observations, self.stream)
        return batch.returns + batch.discounts * (q + self.alpha * entropy)

    @compiled
    def update_critics(self, batch: Batch, rate_scale: float) -> Metrics:
        targets = self.value_targets(batch)
        q = self.critics(batch.observations, batch.actions)
        loss = self.critic_optimizer.minimize(
            functional.mse_loss(q, targets.expand_as(q)), rate_scale
        )
        self.target.update()
        return {"critic_loss": loss}

    @compiled
    def update_actor(self, observations: Tensor, rate_scale: float) -> Metrics:
        policy = self.policy.distribution(observations)
        q, entropy = (x.mean() for x in self.critics.under(policy, observations, self.stream))
        metrics: Metrics = {"q": q.detach(), "entropy": entropy.detach(), "temperature": self.alpha}
        # Exploration's weight stays, so a learned temperature also weighs Q against cloning.
        weight = self.temperature / self.alpha if self.std_goal else 1
        loss = self.with_cloning(-weight * (q + self.alpha * entropy), metrics)
        metrics["actor_loss"] = self.actor_optimizer.minimize(loss, rate_scale)

        surplus = entropy - self.entropy_goal if self.std_goal is None else None
        # Unlike entropy, a deviation does not fall when the expert's actions sit at the bounds.
        if self.std_goal and isinstance(policy, Gaussian):
            surplus = policy.log_std.mean() - math.log(self.std_goal)
        if self.learn_temperature and surplus is not None:
            self.temperature_optimizer.minimize(self.log_temperature.sum() * surplus.detach())
            if self.std_goal and (limit := self.temperature_limit):  # Or Q would lose its weight.
                self.log_temperature.detach().clamp_(max=math.log(limit * self.temperature))
        self.average.update()
        return metrics

    @property
    def alpha(self) -> Tensor:
        return self.log_temperature.detach()[0].exp()

    @property
    def needs(self) -> Needs:
        return {**super().needs, Need.BOUNDED_ACTIONS: "agent=ppo"}
