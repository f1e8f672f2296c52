"""Proximal policy optimisation (Schulman et al. 2017), for continuous and discrete actions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from imitation.agents.base import Agent
from imitation.compiling import compiled
from imitation.data.arguments import Positive, Rows, Share, Size, Weight, Width
from imitation.data.experience import Experience
from imitation.nets.critics import ValueFunction
from imitation.nets.layers import Activation
from imitation.nets.optimizer import Adam
from imitation.protocols import Metrics


class Samples(NamedTuple):
    """Steps of a rollout, with what the networks made of them before the turn."""

    observations: Tensor
    draws: Tensor
    """The actions before squashing. The squashing's slope cancels in the probability ratio."""
    log_probs: Tensor
    values: Tensor
    advantages: Tensor


@dataclass(kw_only=True, eq=False)
class PPO(Agent):
    name = "ppo"
    state = ("value", "optimizer")
    explore = compiled(Agent.explore)

    gamma: Share
    gae_lambda: Share = 0.95
    round_steps: Size = 1024
    epochs: Size = 10
    batch_size: Rows = 256
    learning_rate: Positive = 1e-3
    clip: Positive = 0.2
    value_clip: Positive | None = None
    dual_clip: Annotated[float, Field(gt=1, allow_inf_nan=False)] | None = None
    value_weight: Weight = 0.5
    entropy_weight: Weight = 0.0
    max_grad_norm: Positive | None = 0.5
    critic_hidden_sizes: Sequence[Width] = (64, 64)
    critic_activation: Activation = "relu"

    def setup(self) -> None:
        self.value = ValueFunction(self.policy, self.critic_hidden_sizes, self.critic_activation)
        self.value.to(self.context.device)
        parameters = [*self.policy.parameters(), *self.value.parameters()]
        self.optimizer = Adam("PPO", parameters, self.learning_rate, 0.0, self.max_grad_norm)

    @property
    def replay_size(self) -> int:
        return self.round_steps

    @property
    def planned_updates(self) -> int:
        return self.epochs * self.context.steps // min(self.batch_size, self.round_steps)

    def learn(self, experience: Experience) -> Metrics:
        samples, rate_scale = self.assess(experience), self.rate_scale(experience.progress)
        count = len(samples.values)
        if count < min(self.batch_size, self.round_steps):
            return {}  # The budget's last few steps: too noisy a basis for the final policy.
        metrics: Metrics = {}
        for _ in range(self.epochs):
            order = self.stream.shuffled(np.arange(count))
            for rows in np.array_split(order, max(1, count // self.batch_size)):
                index = torch.from_numpy(rows).to(self.context.device)
                batch = Samples(*(column.index_select(0, index) for column in samples))
                batch = batch._replace(
                    observations=self.policy.augmented(batch.observations, self.stream)
                )
                metrics = self.learn_from(batch, rate_scale)
        self.average.update()
        return metrics | self.diagnose(samples)

    @compiled
    def learn_from(self, batch: Samples, rate_scale: float) -> Metrics:
        metrics: Metrics = {}
        loss = self.with_cloning(self.loss(batch), metrics)
        return metrics | {"loss": self.optimizer.minimize(loss, rate_scale)}

    @torch.no_grad()
    def assess(self, experience: Experience) -> Samples:
        steps = experience.rollout()
        values = self.value(steps.observations)
        errors = steps.returns + steps.discounts * self.value(steps.next_observations) - values
        decay = experience.gamma * self.gae_lambda
        advantages = generalized_advantages(errors, steps.ended, decay)
        policy = self.policy.distribution(steps.observations)
        draws = policy.unsquash(steps.actions)
        columns = (steps.observations, draws, policy.base().log_prob(draws), values, advantages)
        return Samples(*(column.flatten(0, 1) for column in columns))

    def loss(self, batch: Samples) -> Tensor:
        policy = self.policy.distribution(batch.observations)
        ratio = (policy.base().log_prob(batch.draws) - batch.log_probs).exp()
        std, mean = torch.std_mean(batch.advantages, correction=0)
        advantages = (batch.advantages - mean) / (std + 1e-8)
        loss = -clipped_surrogate(ratio, advantages, self.clip, self.dual_clip).mean()
        loss = loss + self.value_weight * value_loss(
            self.value(batch.observations),
            batch.values,
            batch.values + batch.advantages,
            self.value_clip,
        )
        if self.entropy_weight:
            # Of the squashed actions: a wider Gaussian under them pins them to the bounds.
            loss = loss - self.entropy_weight * policy.entropy(self.stream).mean()
        return loss

    @torch.no_grad()
    def diagnose(self, samples: Samples) -> Metrics:
        policy = self.policy.distribution(samples.observations)
        log_ratio = policy.base().log_prob(samples.draws) - samples.log_probs
        return {
            "entropy": policy.entropy(self.stream).mean(),
            "kl": (log_ratio.expm1() - log_ratio).mean(),
            "clip_share": (log_ratio.expm1().abs() > self.clip).float().mean(),
            "value_error": samples.advantages.square().mean(),
        }


def generalized_advantages(errors: Tensor, ended: Tensor, decay: float) -> Tensor:
    """A_t = delta_t + decay * A_(t+1) along the first axis, cut wherever an episode ends."""
    advantages, carried = errors.cpu().numpy().copy(), decay * ~ended.cpu().numpy()
    for step in reversed(range(len(advantages) - 1)):
        advantages[step] += carried[step] * advantages[step + 1]
    return torch.from_numpy(advantages).to(errors.device)


def clipped_surrogate(
    ratio: Tensor, advantages: Tensor, clip: float, dual_clip: float | None
) -> Tensor:
    surrogate = torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
    if dual_clip is None:
        return surrogate
    return torch.where(advantages < 0, torch.maximum(surrogate, dual_clip * advantages), surrogate)


def value_loss(values: Tensor, old_values: Tensor, targets: Tensor, clip: float | None) -> Tensor:
    errors = (values - targets).square()
    if clip is not None:
        restrained = old_values + (values - old_values).clamp(-clip, clip)
        errors = torch.maximum(errors, (restrained - targets).square())
    return errors.mean()
