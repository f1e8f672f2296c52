"""Soft actor-critic (Haarnoja et al. 2018), for continuous and discrete actions."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from imitation.agents.actor_critic import ActorCritic
from imitation.compiling import compiled
from imitation.data.arguments import Finite, Positive
from imitation.data.experience import Batch
from imitation.errors import ImitationError
from imitation.nets.optimizer import Adam
from imitation.protocols import Metrics


@dataclass(kw_only=True, eq=False)
class SAC(ActorCritic):
    name = "sac"
    state = ("log_temperature", "temperature_optimizer")
    state_dependent_std = True
    explore = compiled(ActorCritic.explore)

    temperature: Positive = 0.1
    learn_temperature: bool = True
    target_entropy: Finite | None = None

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
        self.temperature_optimizer = Adam(
            "temperature", [self.log_temperature], self.actor_learning_rate
        )
        actions = self.context.spaces.actions
        usual = 0.5 * sum(map(math.log, actions.choices)) if actions.choices else -actions.size
        self.entropy_goal = usual if self.target_entropy is None else self.target_entropy

    @property
    def alpha(self) -> Tensor:
        return self.log_temperature.detach()[0].exp()

    @torch.no_grad()
    def value_targets(self, batch: Batch) -> Tensor:
        next_policy = self.policy.distribution(batch.next_observations)
        q, entropy = self.target.network.under(next_policy, batch.next_observations, self.stream)
        return batch.returns + batch.discounts * (q + self.alpha * entropy)

    @compiled
    def update_actor(self, observations: Tensor, rate_scale: float) -> Metrics:
        policy = self.policy.distribution(observations)
        q, entropy = (x.mean() for x in self.critics.under(policy, observations, self.stream))
        metrics: Metrics = {"q": q.detach(), "entropy": entropy.detach(), "temperature": self.alpha}
        loss = self.with_cloning(-(q + self.alpha * entropy), metrics)
        metrics["actor_loss"] = self.actor_optimizer.minimize(loss, rate_scale)
        if self.learn_temperature:
            surplus = entropy.detach() - self.entropy_goal
            self.temperature_optimizer.minimize(self.log_temperature.sum() * surplus)
        self.average.update()
        return metrics
