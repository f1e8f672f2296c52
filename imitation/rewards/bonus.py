"""Exploration bonuses: r = env_weight * the env's reward + weight * bonus / its running scale."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor

from imitation.compiling import compiled
from imitation.data.arguments import Positive, Rows, Size, Weight, Width
from imitation.data.buffer import Buffer
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.nets.discriminators import Discriminator
from imitation.nets.normalizer import Normalizer, RunningMoments
from imitation.nets.optimizer import Adam
from imitation.nets.stored import StoredModule
from imitation.protocols import Metrics, Need, Needs
from imitation.rewards.base import JointRewardModel
from imitation.rewards.function import RewardFunction


class Novelty(StoredModule):
    """How new a transition is. It never depends on the rest of its batch."""

    has_memory: ClassVar[bool] = False

    @abstractmethod
    def forward(self, transitions: Transitions) -> Tensor: ...

    @abstractmethod
    def loss(self, transitions: Transitions) -> Tensor: ...

    def annotate_episode(self, steps: Transitions) -> dict[str, Tensor]:
        return {}


class BonusReward(RewardFunction):
    kind = "bonus_reward"
    typical: Tensor

    def __init__(self, spaces: Spaces, novelty: Novelty, weight: float, env_weight: float) -> None:
        super().__init__(spaces)
        self.novelty, self.weight, self.env_weight = novelty, weight, env_weight
        self.register_buffer("typical", torch.zeros(()))

    @property
    def has_memory(self) -> bool:
        return self.novelty.has_memory

    def forward(self, transitions: Transitions) -> Tensor:
        bonus = self.weight * self.novelty(transitions) / (self.typical + 1e-12)
        return bonus + self.env_weight * transitions.env_rewards if self.env_weight else bonus

    def annotate_episode(self, steps: Transitions) -> dict[str, Tensor]:
        return self.novelty.annotate_episode(steps)


@dataclass(kw_only=True, eq=False)
class BonusRewardModel(JointRewardModel):
    """A method is its `make_novelty`."""

    state: ClassVar[tuple[str, ...]] = ("optimizer", "moments")
    imitates = reads_demos = False

    weight: Weight = 0.1
    env_weight: Weight = 1.0
    embedding_size: Width = 32
    learning_rate: Positive = 1e-3
    batch_size: Rows = 128
    updates: Size = 2

    def setup(self) -> BonusReward:
        self.novelty, self.moments = self.make_novelty().to(self.context.device), RunningMoments(())
        trained = (parameter for parameter in self.novelty.parameters() if parameter.requires_grad)
        self.optimizer = Adam(self.name.upper(), trained, self.learning_rate)
        self.bonus = BonusReward(self.context.spaces, self.novelty, self.weight, self.env_weight)
        return self.bonus

    @abstractmethod
    def make_novelty(self) -> Novelty: ...

    def make_encoder(self) -> Discriminator:
        return self.context.make_encoder(self.embedding_size, inputs="state")

    def bonus_part(self, transitions: Transitions, rewards: Tensor) -> Tensor:
        own = self.env_weight * self.function.scale * transitions.env_rewards
        return rewards - own if self.env_weight else rewards

    @property
    def needs(self) -> Needs:
        if self.context.demo_rows_in_batches and self.env_weight:
            return {Need.DEMO_REWARDS: "guidance.demo_share=0"}
        return {}

    @torch.no_grad()
    def observe(self, rollout: Transitions) -> Metrics:
        """Statistics move here, on each step once, and never on replay."""
        for part in self.novelty.modules():
            if isinstance(part, Normalizer):
                part.update(rollout.next_observations.flatten(0, 1))
        novelty = self.novelty(rollout)
        self.moments.update(novelty.flatten().cpu())
        self.bonus.typical.copy_((self.moments.variance + self.moments.mean.square()).sqrt())
        return {"bonus": novelty.mean() / (self.bonus.typical + 1e-12)}

    def learn(self, replay: Buffer) -> Metrics:
        for _ in range(self.updates):
            rows = replay[replay.draw(self.batch_size, self.stream, self.window)]
            loss = self.learn_from(rows)
        return {"loss": loss}

    @compiled
    def learn_from(self, rows: Transitions) -> Tensor:
        return self.optimizer.minimize(self.novelty.loss(rows))
