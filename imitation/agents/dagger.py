"""Dataset aggregation (Ross et al. 2011): clone the expert's answers where the learner goes."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from imitation.agents.base import Agent, Rate
from imitation.compiling import compiled
from imitation.data.arguments import Count, Positive, Rows, Size
from imitation.data.buffer import Buffer
from imitation.data.experience import Experience
from imitation.data.restoring import restored
from imitation.nets.optimizer import Adam
from imitation.nets.policy import CloningLoss
from imitation.protocols import Metrics, Need, Needs


@dataclass(kw_only=True, eq=False)
class DAgger(Agent):
    """The replay is the aggregated data: its actions are replaced by the expert's labels."""

    name = "dagger"
    state = ("optimizer",)
    reads_rewards = False
    imitates = False
    gamma: ClassVar[float] = 0.0

    expert_steps: Count = 1000
    round_steps: Size = 256
    updates_per_step: Positive = 0.5
    batch_size: Rows = 128
    learning_rate: Positive = 2e-3
    loss: CloningLoss = "mse"
    average_rate: Rate = 0.02
    replay_size: Size = 1_000_000

    def setup(self) -> None:
        self.optimizer = Adam("cloning", self.policy.parameters(), self.learning_rate)
        self.labels: list[np.ndarray] = []  # Of the round under way.
        dataset = self.context.demos
        self.shown = dataset.pairs if dataset and dataset.has_actions else None
        if self.shown and self.context.initial_policy is None and not self.guided:
            for observations, _ in self.shown.blocks():
                self.policy.normalizer.update(observations)

    def expert_share(self, env_steps: int) -> float:
        """The paper's beta."""
        return max(0.0, 1 - env_steps / self.expert_steps) if self.expert_steps else 0.0

    def explore(self, observations: Tensor, env_steps: int) -> Tensor:
        expert, spaces = self.context.expert, self.context.spaces
        assert expert is not None
        labels = spaces.actions.encode(expert(restored(spaces, observations.cpu().numpy())))
        self.labels.append(labels)
        own = self.policy.distribution(observations).mode()
        leads = self.stream.uniform(own[:, :1]) < self.expert_share(env_steps)
        return torch.where(leads, torch.from_numpy(labels).to(own), own)

    def update(self, experience: Experience) -> Metrics:
        if self.context.initial_policy is None:  # Before learning, so the policy ends fitted to it.
            self.policy.normalizer.update(experience.new_observations())
        return self.learn(experience)

    def learn(self, experience: Experience) -> Metrics:
        replay, labels = experience.replay, np.concatenate(self.labels)
        replay.rewrite("actions", replay.added - np.arange(len(labels), 0, -1), labels)
        self.labels = []
        rate_scale = self.rate_scale(experience.progress)
        for _ in range(math.ceil(len(labels) * self.updates_per_step)):
            loss = self.clone(*self.batch(replay), rate_scale)
        share = self.expert_share(replay.added - len(labels))
        return {"cloning_loss": loss, "labels": replay.added, "expert_share": share}

    def batch(self, replay: Buffer) -> tuple[Tensor, Tensor]:
        """Every labelled or demonstrated step is as likely."""
        shown = len(self.shown or ())
        total = shown + min(len(replay), self.replay_size)
        count = int(self.stream.generator.binomial(self.batch_size, shown / total))
        rows = replay[replay.draw(self.batch_size - count, self.stream, self.replay_size)]
        parts = [(rows.observations, rows.actions)]
        if self.shown and count:
            parts.append(self.shown.draw(count, self.stream))
        observations, actions = map(torch.cat, zip(*parts, strict=True))
        return self.policy.augmented(observations, self.stream), actions

    @compiled
    def clone(self, observations: Tensor, actions: Tensor, rate_scale: float) -> Tensor:
        loss = self.policy.cloning_loss(observations, actions, self.loss)
        loss = self.optimizer.minimize(loss, rate_scale)
        self.average.update()
        return loss

    @property
    def planned_updates(self) -> int:
        return int(self.context.steps * self.updates_per_step / 2)  # Each is as cheap as cloning's.

    @property
    def needs(self) -> Needs:
        return {**super().needs, Need.EXPERT: "expert=RUN, or agent=bc"}

    def method(self, reward: str) -> str:
        return self.name
