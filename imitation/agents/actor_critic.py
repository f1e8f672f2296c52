"""What SAC and TD3 share: an ensemble of critics with targets, and a delayed actor."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from torch import Tensor
from torch.nn import functional

from imitation.agents.off_policy import OffPolicyAgent
from imitation.compiling import compiled
from imitation.data.arguments import Count, Positive, Size, Width
from imitation.data.experience import Batch
from imitation.nets.critics import make_critics
from imitation.nets.optimizer import Adam, MovingAverage
from imitation.protocols import Metrics, Need, Needs


@dataclass(kw_only=True, eq=False)
class ActorCritic(OffPolicyAgent):
    state: ClassVar[tuple[str, ...]] = ("critics", "target", "actor_optimizer", "critic_optimizer")

    actor_learning_rate: Positive = 1e-3
    critic_learning_rate: Positive = 3e-3
    critic_hidden_sizes: Sequence[Width] = (128, 128)
    critic_layer_norm: bool = True
    num_critics: Width = 2
    actor_every: Size = 2
    actor_start_updates: Count = 0

    def setup(self) -> None:
        self.critics = make_critics(
            self.policy, self.num_critics, self.critic_hidden_sizes, self.critic_layer_norm
        ).to(self.context.device)
        self.target = MovingAverage(self.critics, self.tau)
        self.actor_optimizer = Adam("actor", self.policy.parameters(), self.actor_learning_rate)
        self.critic_optimizer = Adam("critic", self.critics.parameters(), self.critic_learning_rate)

    @abstractmethod
    def value_targets(self, batch: Batch) -> Tensor: ...

    @abstractmethod
    def update_actor(self, observations: Tensor, rate_scale: float) -> Metrics: ...

    @property
    def idle_updates(self) -> int:
        return self.actor_start_updates + self.actor_every - 1

    @property
    def needs(self) -> Needs:
        return {**super().needs, Need.BOUNDED_ACTIONS: "agent=ppo"}

    def learn_from(self, batch: Batch, rate_scale: float) -> Metrics:
        metrics = self.update_critics(batch, rate_scale)
        if self.updates > self.actor_start_updates and self.updates % self.actor_every == 0:
            metrics |= self.update_actor(batch.observations, rate_scale)
        return metrics

    @compiled
    def update_critics(self, batch: Batch, rate_scale: float) -> Metrics:
        targets = self.value_targets(batch)
        q = self.critics(batch.observations, batch.actions)
        loss = functional.mse_loss(q, targets.expand_as(q))
        metrics: Metrics = {"critic_loss": self.critic_optimizer.minimize(loss, rate_scale)}
        self.target.update()
        return metrics
