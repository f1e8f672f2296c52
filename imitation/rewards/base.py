"""What every reward model shares: its schedule and return normalisation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import torch
from torch import Tensor

from imitation.data.arguments import Size
from imitation.data.buffer import Buffer
from imitation.data.state import Stateful
from imitation.data.transitions import Transitions
from imitation.errors import ImitationError
from imitation.nets.features import Features
from imitation.nets.stored import StoredModule
from imitation.protocols import Metrics, Named, Need, Needs, RewardContext
from imitation.rewards.function import RewardFunction
from imitation.rewards.returns import EpisodeReturns, ReturnScale
from imitation.task.buffer import DemoBuffer
from imitation.task.dataset import Dataset

Timing = Literal["never", "pretrain", "joint", "both"]


def needs_of(features: Features, key: str = "discriminator.inputs") -> Needs:
    """What the demonstrations must hold for these features, which `key` chooses."""
    return {Need.DEMO_ACTIONS: f"{key}=state"} if features.reads_actions else {}


@dataclass(kw_only=True, eq=False)
class RewardModel(Named, Stateful, ABC):
    """A dataclass whose fields are its config keys.

    A subclass makes its function in `setup`, and lists in `state` whatever else a checkpoint
    must hold. Its `schedule` says whether `fit` runs before the first step, and `learn` in rounds.
    """

    schedule: ClassVar[Timing] = "never"
    imitates: ClassVar[bool] = True
    """Whether its aim is to match the demonstrations, so that closeness may judge the run."""
    reads_demos: ClassVar[bool] = True
    """If so, it sees only those columns of an observation that they have."""
    reads_policy: ClassVar[bool] = False
    judges_by: ClassVar[str | None] = None
    """The kind of success that it pays for, which then also chooses the policy."""
    state: ClassVar[tuple[str, ...]] = ("function", "stream", "return_scale", "episode_returns")

    context: RewardContext
    normalize_returns: bool = False

    def __post_init__(self) -> None:
        context = self.context
        self.stream, self.compiler = context.stream, context.compiler
        self.return_scale = ReturnScale(context.num_envs, context.gamma)
        self.episode_returns = EpisodeReturns(context.num_envs)
        self.function = self.setup().to(context.device).eval()

    @abstractmethod
    def setup(self) -> RewardFunction: ...

    def fit(self) -> Metrics:
        """Learn before the agent's first step."""
        raise NotImplementedError

    def learn(self, replay: Buffer) -> Metrics:
        """Learn from the agent's steps, in one round."""
        raise NotImplementedError

    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        """Notes to store with a (time, envs) rollout, for a reward that needs its history."""
        return {}

    def observe(self, rollout: Transitions) -> Metrics:
        """Move statistics by each rollout, once and in order, whether or not it learns."""
        return {}

    @property
    def dataset(self) -> Dataset:
        return self.context.require_demos(f"reward_model={self.name}")

    @property
    def demos(self) -> DemoBuffer:
        return self.dataset.buffer

    @property
    def needs(self) -> Needs:
        return {}

    @property
    def demo_share(self) -> float:
        """The least share of demonstration rows that the method puts in the agent's batches."""
        return 0.0

    @property
    def replay_size(self) -> int:
        return 0

    def stored(self) -> dict[str, StoredModule]:
        return {"reward": self.function}

    def pretrain(self) -> Metrics:
        return self.fit() if self.schedule in ("pretrain", "both") else {}

    def is_due(self, before: int, after: int) -> bool:
        """Whether to learn in the round that took the env steps from `before` to `after`."""
        return self.schedule in ("joint", "both")

    def update(self, replay: Buffer, rollout: Transitions) -> Metrics:
        """With the rollout just stored."""
        metrics = self.observe(rollout)
        if self.is_due(replay.added - rollout.terminated.numel(), replay.added):
            metrics |= self.learn(replay)
        return metrics

    def take_turn(self, replay: Buffer, rollout: Transitions) -> Metrics:
        """Update, and follow the rollout's returns."""
        metrics = self.update(replay, rollout)
        with torch.no_grad():
            rewards = self.unscaled_reward(rollout).cpu().numpy()
        if not np.isfinite(rewards).all() and not rollout.env_rewards.isfinite().all():
            raise ImitationError(
                "The env returned a reward that is NaN or infinite. Mend the env, or choose a "
                "reward_model that does not read it, such as gail."
            )
        ended = rollout.ended.cpu().numpy()
        if self.normalize_returns:
            self.function.scale.fill_(self.return_scale.update(rewards, ended))
        if finished := self.episode_returns.update(rewards, ended):
            metrics["episode_return"] = sum(finished) / len(finished)
        return metrics

    def unscaled_reward(self, transitions: Transitions) -> Tensor:
        return self.function(transitions)

    @torch.no_grad()
    def reward(self, transitions: Transitions) -> Tensor:
        return self.unscaled_reward(transitions) * self.function.scale

    def bonus_part(self, transitions: Transitions, rewards: Tensor) -> Tensor:
        return torch.zeros_like(transitions.env_rewards)

    @torch.no_grad()
    def terminal_values(self, endings: Transitions) -> Tensor:
        if (rewards := self.function.absorbing_rewards(endings)) is None:
            return torch.zeros_like(endings.env_rewards)
        return (rewards.double() * self.function.scale / (1 - self.context.gamma)).float()


@dataclass(kw_only=True, eq=False)
class JointRewardModel(RewardModel):
    """One that learns alongside the agent, with keys for how often and from how many steps."""

    schedule: ClassVar[Timing] = "joint"

    frozen: bool = False
    train_every: Size | None = None
    window: Size | None = None

    @property
    def replay_size(self) -> int:
        return self.window or 0

    def is_due(self, before: int, after: int) -> bool:
        every = self.train_every or 1
        return (
            super().is_due(before, after) and not self.frozen and after // every > before // every
        )
