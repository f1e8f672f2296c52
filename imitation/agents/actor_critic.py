"""What SAC and TD3 share: an ensemble of critics with targets, and a delayed actor."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn import functional

from imitation.agents.off_policy import OffPolicyAgent
from imitation.agents.practice import Practice, make_correction
from imitation.compiling import compiled
from imitation.data.arguments import Count, Positive, Size, Width
from imitation.data.experience import Batch, Experience
from imitation.errors import ImitationError
from imitation.nets.adoption import adopt
from imitation.nets.critics import make_critics
from imitation.nets.optimizer import Adam, MovingAverage
from imitation.nets.policy import Policy
from imitation.nets.residual import ResidualPolicy
from imitation.protocols import Metrics, Need, Needs


@dataclass(kw_only=True, eq=False)
class ActorCritic(OffPolicyAgent):
    state: ClassVar[tuple[str, ...]] = (
        *("critics", "target", "actor_optimizer", "critic_optimizer", "practice"),
    )
    needs_plain_policy = False

    actor_learning_rate: Positive = 1e-3
    critic_learning_rate: Positive = 3e-3
    critic_hidden_sizes: Sequence[Width] = (128, 128)
    critic_layer_norm: bool = True
    num_critics: Width = 2
    actor_every: Size = 2
    actor_start_updates: Count = 0
    residual: bool | None = None
    residual_scale: Positive = 0.2

    def start_from(self, earlier: Policy) -> None:
        adopt(self.policy, earlier.base if isinstance(earlier, ResidualPolicy) else earlier)

    def setup(self) -> None:
        self.practice: Practice | None = None
        self.whole_policy = self.average.network
        earlier = self.context.initial_policy
        if self._wants_residual or not self.policy.is_plain or isinstance(earlier, ResidualPolicy):
            self._freeze_and_correct(earlier)
        self.critics = make_critics(
            self.policy, self.num_critics, self.critic_hidden_sizes, self.critic_layer_norm
        ).to(self.context.device)
        self.target = MovingAverage(self.critics, self.tau)
        self.actor_optimizer = Adam("actor", self.policy.parameters(), self.actor_learning_rate)
        self.critic_optimizer = Adam("critic", self.critics.parameters(), self.critic_learning_rate)

    @property
    def _has_continuous_clone(self) -> bool:
        return self.starts_from_clone and not self.context.spaces.discrete

    @property
    def _wants_residual(self) -> bool:
        """A young critic spoils a clone's precision, and then the goal is never hit again."""
        if self.residual is not None:
            return self.residual
        imitates = self.context.pace is not None
        if self.inferred or self.context.reward_reads_policy or not imitates:
            return False
        return self._has_continuous_clone and self.context.has_goal

    def _freeze_and_correct(self, earlier: Policy | None) -> None:
        """From here on, `policy` is the correction."""
        base = self.policy
        if not self._has_continuous_clone:
            raise ImitationError(
                "This policy practises by corrections to a clone, which needs continuous actions, "
                "and init=RUN or guidance=bc. Give those, or use agent=bc."
            )
        if self.inferred:
            raise ImitationError("There are no actions to clone. Use policy=mlp with its defaults.")
        self.policy = make_correction(base, self.initial_log_std, self.state_dependent_std)
        if isinstance(earlier, ResidualPolicy):
            adopt(self.policy, earlier.correction)
        self.average = MovingAverage(self.policy, self.average_rate)
        self.whole_policy = ResidualPolicy(base, self.average.network, self.residual_scale)
        self.practice = Practice(
            ResidualPolicy(base, self.policy, self.residual_scale), self.context
        )
        self.practice.standardize()
        if self.context.demos and self.context.demos.has_actions:
            self.practice.note_proposals_in(self.demos)

    @property
    def final_policy(self) -> Policy:
        return self.whole_policy

    def method(self, reward: str) -> str:
        return super().method(reward) + "+residual" * bool(self.practice)

    @torch.no_grad()
    def act(self, observations: Tensor, env_steps: int) -> Tensor:
        if self.practice is None:
            return super().act(observations, env_steps)
        corrections = super().act(self.practice.propose(observations), env_steps)
        return self.practice.corrected(corrections)

    @torch.no_grad()
    def observe(self, next_observations: Tensor, ended: Tensor) -> dict[str, Tensor]:
        return self.practice.observe(next_observations, ended) if self.practice else {}

    def learn(self, experience: Experience) -> Metrics:
        return super().learn(
            replace(experience, view=self.practice.view if self.practice else None)
        )

    def cloning_loss(self) -> Tensor:
        if self.practice is None:
            return super().cloning_loss()
        return self.practice.cloning_loss(self.demos, self.guidance.batch_size)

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
