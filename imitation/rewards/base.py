"""What every reward model shares: its schedule and return normalisation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor

from imitation.data.arguments import Size
from imitation.data.buffer import Buffer
from imitation.data.spaces import Spaces
from imitation.data.state import Stateful
from imitation.data.transitions import Transitions
from imitation.nets.stored import StoredModule
from imitation.protocols import Metrics, Needs, RewardContext
from imitation.rewards.returns import EpisodeReturns, ReturnScale


class RewardFunction(StoredModule, ABC):
    """The pure part of a reward model, which is saved with the run and loaded by `load_reward`."""

    scale: Tensor
    """Return normalisation's factor, which is not part of `forward`."""

    def __init__(self, spaces: Spaces) -> None:
        super().__init__()
        self.spaces = spaces
        self.register_buffer("scale", torch.ones(()))

    @abstractmethod
    def forward(self, transitions: Transitions) -> Tensor:
        """One reward a transition, for any leading axes."""


@dataclass(kw_only=True, eq=False)
class RewardModel(Stateful, ABC):
    """A dataclass whose fields are its config keys.

    A subclass makes its function in `setup`, and lists in `state` whatever else a checkpoint
    must hold. It overrides `pretrain`, `learn` and `annotate` as its method asks.
    """

    name: ClassVar[str]
    state: ClassVar[tuple[str, ...]] = ("function", "stream", "return_scale", "episode_returns")

    context: RewardContext
    normalize_returns: bool = False

    def __post_init__(self) -> None:
        context = self.context
        self.stream = context.stream
        self.return_scale = ReturnScale(context.num_envs, context.gamma)
        self.episode_returns = EpisodeReturns(context.num_envs)
        self.function = self.setup().to(context.device).eval()

    @abstractmethod
    def setup(self) -> RewardFunction: ...

    @property
    def needs(self) -> Needs:
        return {}

    @property
    def replay_size(self) -> int:
        return 0

    def pretrain(self) -> Metrics:
        return {}

    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        return {}

    def learn(self, replay: Buffer) -> Metrics:
        return {}

    def is_due(self, before: int, after: int) -> bool:
        """Whether to learn in the round that took the env steps from `before` to `after`."""
        return True

    def take_turn(self, replay: Buffer, rollout: Transitions) -> Metrics:
        before = replay.added - rollout.terminated.numel()
        metrics = self.learn(replay) if self.is_due(before, replay.added) else {}
        with torch.no_grad():
            rewards = self.function(rollout).cpu().numpy()
        ended = rollout.ended.cpu().numpy()
        if self.normalize_returns:
            self.function.scale.fill_(self.return_scale.update(rewards, ended))
        if finished := self.episode_returns.update(rewards, ended):
            metrics["episode_return"] = sum(finished) / len(finished)
        return metrics

    @torch.no_grad()
    def reward(self, transitions: Transitions) -> Tensor:
        return self.function(transitions) * self.function.scale

    def terminal_value(self) -> float:
        return 0.0


@dataclass(kw_only=True, eq=False)
class JointRewardModel(RewardModel):
    """One that learns alongside the agent, from the agent's own steps."""

    frozen: bool = False
    train_every: Size | None = None
    window: Size | None = None

    @property
    def replay_size(self) -> int:
        return self.window or 0

    def is_due(self, before: int, after: int) -> bool:
        every = self.train_every or 1
        return not self.frozen and after // every > before // every
