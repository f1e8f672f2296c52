"""Twin delayed DDPG (Fujimoto et al. 2018), and DDPG (Lillicrap et al. 2016) as TD3 without it."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from imitation.agents.base import Rate
from imitation.agents.off_policy import OffPolicyAgent
from imitation.compiling import compiled
from imitation.data.arguments import Count, Positive, Size, Weight, Width
from imitation.data.experience import Batch
from imitation.nets.critics import make_critics
from imitation.nets.distributions import ActionDistribution, TanhGaussian
from imitation.nets.optimizer import Adam, MovingAverage
from imitation.protocols import Metrics, Need, Needs

SATURATED = 2.0  # Before tanh, where its slope is down to 0.07.


@dataclass(kw_only=True, eq=False)
class TD3(OffPolicyAgent):
    name = "td3"
    state = ("critics", "target", "target_policy", "critic_optimizer", "actor_optimizer")
    stochastic = False

    num_critics: Width = 2
    critic_hidden_sizes: Sequence[Width] = (128, 128)
    critic_layer_norm: bool = True
    critic_learning_rate: Positive = 3e-3
    actor_learning_rate: Positive = 1e-3
    actor_every: Size = 2
    actor_start_updates: Count = 0
    average_rate: Rate = 0.004
    exploration_noise: Weight = 0.1
    target_noise: Weight = 0.2
    target_noise_clip: Weight = 0.5
    saturation_weight: Weight = 1.0

    def setup(self) -> None:
        shape = self.num_critics, self.critic_hidden_sizes, self.critic_layer_norm
        self.critics = make_critics(self.policy, *shape).to(self.context.device)
        self.target = MovingAverage(self.critics, self.tau)
        self.target_policy = MovingAverage(self.policy, self.tau)
        self.followers.append(self.target_policy)
        self.critic_optimizer = Adam("critic", self.critics.parameters(), self.critic_learning_rate)
        self.actor_optimizer = Adam("actor", self.policy.parameters(), self.actor_learning_rate)

    @property
    def needs(self) -> Needs:
        return {
            Need.CONTINUOUS_ACTIONS: "agent=dqn",
            **super().needs,
            Need.BOUNDED_ACTIONS: "agent=ppo",
        }

    @compiled
    def explore(self, observations: Tensor, env_steps: int) -> Tensor:
        actions = self.policy.distribution(observations).mode()
        return (actions + self.exploration_noise * self.stream.normal(actions)).clamp(-1, 1)

    def learn_from(self, batch: Batch, rate_scale: float) -> Metrics:
        metrics: Metrics = {"critic_loss": self.update_critics(batch, rate_scale)}
        if self.updates > self.actor_start_updates and self.updates % self.actor_every == 0:
            metrics |= self.update_actor(batch.observations, rate_scale)
        return metrics

    @torch.no_grad()
    def value_targets(self, batch: Batch) -> Tensor:
        actions = self.target_policy.network.distribution(batch.next_observations).mode()
        noise = self.target_noise * self.stream.normal(actions)
        smoothed = actions + noise.clamp(-self.target_noise_clip, self.target_noise_clip)
        q = self.target.network(batch.next_observations, smoothed.clamp(-1, 1))
        return batch.returns + batch.discounts * q.min(dim=0).values

    @compiled
    def update_critics(self, batch: Batch, rate_scale: float) -> Tensor:
        targets, q = self.value_targets(batch), self.critics(batch.observations, batch.actions)
        loss = self.critic_optimizer.minimize(
            functional.mse_loss(q, targets.expand_as(q)), rate_scale
        )
        self.target.update()
        return loss

    @compiled
    def update_actor(self, observations: Tensor, rate_scale: float) -> Metrics:
        policy = self.policy.distribution(observations)
        q = self.critics(observations, policy.mode())[0].mean()
        metrics: Metrics = {"q": q.detach()}
        loss = self.with_cloning(self.saturation_weight * saturation(policy) - q, metrics)
        metrics["actor_loss"] = self.actor_optimizer.minimize(loss, rate_scale)
        self.target_policy.update()
        self.average.update()
        return metrics


def saturation(policy: ActionDistribution) -> Tensor | float:
    """An actor that an early critic drives deep into tanh gets no gradient to come back by."""
    if not isinstance(policy, TanhGaussian):
        return 0.0
    return (policy.mean.abs() - SATURATED).relu().square().mean()


@dataclass(kw_only=True, eq=False)
class DDPG(TD3):
    name = "ddpg"

    num_critics: Width = 1
    actor_every: Size = 1
    target_noise: Weight = 0.0
