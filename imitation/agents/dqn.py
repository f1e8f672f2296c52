"""Deep Q-learning (Mnih et al. 2015), with double targets, a dueling head and n-step returns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from imitation.agents.off_policy import OffPolicyAgent
from imitation.compiling import compiled
from imitation.data.arguments import Positive, Share, Size, Width
from imitation.data.experience import Batch
from imitation.nets.critics import ActionValues
from imitation.nets.distributions import Categorical, sometimes_uniform
from imitation.nets.optimizer import Adam, MovingAverage
from imitation.protocols import Metrics, Need, Needs


@dataclass(kw_only=True, eq=False)
class DQN(OffPolicyAgent):
    name = "dqn"
    state = ("q", "target", "optimizer")
    stochastic = False

    learning_rate: Positive = 2e-3
    double: bool = True
    dueling: bool = True
    critic_hidden_sizes: Sequence[Width] = (128, 128)
    epsilon_start: Share = 1.0
    epsilon_end: Share = 0.05
    epsilon_decay_steps: Size = 3000

    def setup(self) -> None:
        value_sizes = self.critic_hidden_sizes if self.dueling else None
        self.q = ActionValues(self.policy, value_sizes).to(self.context.device)
        self.target = MovingAverage(self.q, self.tau)
        self.followers.append(self.target)
        self.optimizer = Adam("Q", self.q.parameters(), self.learning_rate)

    @property
    def needs(self) -> Needs:
        return {Need.DISCRETE_ACTIONS: "agent=td3", **super().needs}

    def epsilon(self, env_steps: int) -> float:
        left = math.e ** (-env_steps / self.epsilon_decay_steps)
        return self.epsilon_end + (self.epsilon_start - self.epsilon_end) * left

    @compiled
    def explore(self, observations: Tensor, env_steps: int) -> Tensor:
        greedy = self.policy.distribution(observations).mode()
        return sometimes_uniform(greedy, self.epsilon(env_steps), self.context.spaces, self.stream)

    @torch.no_grad()
    def value_targets(self, batch: Batch) -> Tensor:
        next_q = self.target.network(batch.next_observations)
        if self.double:
            greedy = self.policy.distribution(batch.next_observations).mode()
        else:
            greedy = Categorical(next_q, self.context.spaces.actions.choices).mode()
        return batch.returns + batch.discounts * (next_q * greedy).sum(dim=-1)

    @compiled
    def learn_from(self, batch: Batch, rate_scale: float) -> Metrics:
        q = (self.q(batch.observations) * batch.actions).sum(dim=-1)
        metrics: Metrics = {"q": q.detach().mean()}
        loss = self.with_cloning(functional.mse_loss(q, self.value_targets(batch)), metrics)
        metrics["critic_loss"] = self.optimizer.minimize(loss, rate_scale)
        self.target.update()
        self.average.update()
        return metrics
