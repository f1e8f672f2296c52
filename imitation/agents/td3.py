"""Twin delayed DDPG (Fujimoto et al. 2018), and DDPG (Lillicrap et al. 2016) as TD3 without it."""

from dataclasses import dataclass

import torch
from torch import Tensor

from imitation.agents.actor_critic import ActorCritic
from imitation.agents.base import Rate
from imitation.compiling import compiled
from imitation.data.arguments import Size, Weight, Width
from imitation.data.experience import Batch
from imitation.nets.distributions import ActionDistribution, TanhGaussian
from imitation.nets.optimizer import MovingAverage
from imitation.protocols import Metrics, Need, Needs

SATURATED = 2.0  # Before tanh, where its slope is down to 0.07.


@dataclass(kw_only=True, eq=False)
class TD3(ActorCritic):
    name = "td3"
    state = ("target_policy",)
    stochastic = False

    average_rate: Rate = 0.004
    exploration_noise: Weight = 0.1
    target_noise: Weight = 0.2
    target_noise_clip: Weight = 0.5
    saturation_weight: Weight = 1.0

    def setup(self) -> None:
        super().setup()
        self.target_policy = MovingAverage(self.policy, self.tau)

    @property
    def needs(self) -> Needs:
        return {Need.CONTINUOUS_ACTIONS: "agent=dqn", **super().needs}

    def warm_start(self) -> Metrics:
        metrics = super().warm_start()
        self.target_policy.update(rate=1.0)
        return metrics

    @compiled
    def explore(self, observations: Tensor, env_steps: int) -> Tensor:
        actions = self.policy.distribution(observations).mode()
        return (actions + self.exploration_noise * self.stream.normal(actions)).clamp(-1, 1)

    @torch.no_grad()
    def value_targets(self, batch: Batch) -> Tensor:
        actions = self.target_policy.network.distribution(batch.next_observations).mode()
        noise = self.target_noise * self.stream.normal(actions)
        smoothed = actions + noise.clamp(-self.target_noise_clip, self.target_noise_clip)
        q = self.target.network(batch.next_observations, smoothed.clamp(-1, 1))
        return batch.returns + batch.discounts * q.min(dim=0).values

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
