"""Soft actor-critic (Haarnoja et al. 2018), for continuous and discrete actions."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from imitation.agents.actor_critic import ActorCritic
from imitation.agents.base import Rate
from imitation.compiling import compiled
from imitation.data.arguments import Count, Finite, Positive
from imitation.data.experience import Batch
from imitation.errors import ImitationError
from imitation.nets.distributions import ActionDistribution, Gaussian
from imitation.nets.optimizer import Adam
from imitation.protocols import Metrics

STD_TEMPERATURE_RATE = 3e-3


@dataclass(kw_only=True, eq=False)
class SAC(ActorCritic):
    name = "sac"
    state = ("log_temperature", "temperature_optimizer")
    state_dependent_std = True
    explore = compiled(ActorCritic.explore)

    tau: Rate = 0.1
    updates_per_step: Positive = 0.5
    actor_learning_rate: Positive = 1.3e-3
    actor_start_updates: Count = 200
    initial_log_std: Finite = -1.5
    average_rate: Rate = 0.004
    temperature: Positive = 0.1
    learn_temperature: bool = True
    target_entropy: Finite | None = None
    target_std: Positive | None = 0.35
    entropy_in_targets: bool = False

    def setup(self) -> None:
        if self.target_entropy is not None and not self.learn_temperature:
            raise ImitationError(
                "agent.target_entropy does nothing while the temperature is fixed. "
                "Add agent.learn_temperature=true."
            )
        super().setup()
        self.log_temperature = torch.tensor(
            [math.log(self.temperature)], device=self.context.device, requires_grad=True
        )
        # The aim of `target_entropy` is the paper's, and comes first where it is given.
        self.std_goal = self.target_std if self.target_entropy is None else None
        rate = STD_TEMPERATURE_RATE if self.std_goal else self.actor_learning_rate
        self.temperature_optimizer = Adam("temperature", [self.log_temperature], rate)
        actions = self.context.spaces.actions
        usual = 0.5 * sum(map(math.log, actions.choices)) if actions.choices else -actions.size
        self.entropy_goal = usual if self.target_entropy is None else self.target_entropy

    @property
    def alpha(self) -> Tensor:
        return self.log_temperature.detach()[0].exp()

    @torch.no_grad()
    def value_targets(self, batch: Batch) -> Tensor:
        next_policy = self.policy.distribution(batch.next_observations)
        if not self.entropy_in_targets:
            q = self.target.network(batch.next_observations, next_policy.mode()).min(dim=0).values
            return batch.returns + batch.discounts * q
        q, entropy = self.target.network.under(next_policy, batch.next_observations, self.stream)
        return batch.returns + batch.discounts * (q + self.alpha * entropy)

    @compiled
    def update_actor(self, observations: Tensor, rate_scale: float) -> Metrics:
        policy = self.policy.distribution(observations)
        q, entropy = (x.mean() for x in self.critics.under(policy, observations, self.stream))
        metrics: Metrics = {"q": q.detach(), "entropy": entropy.detach(), "temperature": self.alpha}
        # Exploration's weight stays, so a learned temperature also weighs Q against cloning.
        weight = self.temperature / self.alpha if self.std_goal else 1
        loss = self.with_cloning(-weight * (q + self.alpha * entropy), metrics)
        metrics["actor_loss"] = self.actor_optimizer.minimize(loss, rate_scale)
        if self.learn_temperature and (surplus := self._surplus(policy, entropy)) is not None:
            self.temperature_optimizer.minimize(self.log_temperature.sum() * surplus.detach())
        self.average.update()
        return metrics

    def _surplus(self, policy: ActionDistribution, entropy: Tensor) -> Tensor | None:
        """By how much the policy explores more than it should."""
        if self.std_goal is None:
            return entropy - self.entropy_goal
        # Unlike entropy, a deviation does not fall when the expert's actions sit at the bounds.
        if isinstance(policy, Gaussian):
            return policy.log_std.mean() - math.log(self.std_goal)
        return None
