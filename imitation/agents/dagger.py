"""Dataset aggregation (Ross et al. 2011): clone the expert's answers where the learner goes.

An expert that answers None leaves that step to the policy. It is then a supervisor, whose other
answers are carried out at once. As in HG-DAgger (Kelly et al. 2019), only those are cloned, and so
never the steps that led up to them.
"""

import logging
import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from imitation.agents.base import Agent, Rate
from imitation.compiling import compiled
from imitation.data.arguments import Count, Positive, Rows, Share, Size, Weight
from imitation.data.buffer import Buffer
from imitation.data.experience import Experience
from imitation.data.pacing import paced
from imitation.data.restoring import restored
from imitation.data.transitions import NOTE
from imitation.nets.optimizer import Adam
from imitation.nets.policy import CloningLoss
from imitation.protocols import Metrics, Need, Needs

log = logging.getLogger(__name__)
SILENCE = 1000  # Steps. A function that answers none of them may lack its return.
UNLABELLED = "agent/unlabelled"
"""The note of a step that a supervisor left to the policy."""


@dataclass(kw_only=True, eq=False)
class DAgger(Agent):
    """The replay is the aggregated data: its actions are replaced by the expert's labels."""

    name = "dagger"
    state = ("optimizer", "is_supervised")
    reads_rewards = False
    imitates = False
    gamma: ClassVar[float] = 0.0

    expert_steps: Count = 1000
    rescue_error: Positive | None = 0.2
    action_noise: Weight = 0.15
    demo_updates: Count = 1000
    round_steps: Size = 256
    updates_per_step: Positive = 1.5
    batch_size: Rows = 256
    learning_rate: Positive = 4e-3
    anneal_to: Share = 0.02
    weight_decay: Weight = 0.1
    loss: CloningLoss = "mse"
    average_rate: Rate = 0.02
    replay_size: Size = 1_000_000

    def setup(self) -> None:
        parameters = self.policy.parameters()
        self.optimizer = Adam("cloning", parameters, self.learning_rate, self.weight_decay)
        self.labels: list[np.ndarray] = []  # Of the round under way.
        self.is_supervised = False
        dataset = self.context.demos
        self.shown = dataset.pairs if dataset and dataset.has_actions else None
        if self.shown and self.context.initial_policy is None and not self.guided:
            for observations, _ in self.shown.blocks():
                self.policy.normalizer.update(observations)

    def pretrain(self) -> Metrics:
        metrics = super().pretrain()
        if self.shown and self.context.initial_policy is None:
            for _ in paced("cloning", self.demo_updates):
                observations, actions = self.shown.draw(self.batch_size, self.stream)
                observations = self.policy.augmented(observations, self.stream)
                metrics = {"cloning_loss": self.clone(observations, actions, 1.0)}
        return metrics

    def expert_share(self, env_steps: int) -> float:
        """The paper's beta."""
        return max(0.0, 1 - env_steps / self.expert_steps) if self.expert_steps else 0.0

    def explore(self, observations: Tensor, env_steps: int) -> Tensor:
        expert, spaces = self.context.expert, self.context.spaces
        assert expert is not None
        answers = expert(restored(spaces, observations.cpu().numpy()))
        own = self.policy.distribution(observations).mode()
        self.unlabelled = np.array([answer is None for answer in answers])
        labels = own.cpu().numpy().copy()
        if given := [answer for answer in answers if answer is not None]:
            labels[~self.unlabelled] = spaces.actions.encode(given)
        self.labels.append(labels)
        self.is_supervised |= len(given) < len(labels)
        advised = torch.from_numpy(labels).to(own)
        return advised if self.is_supervised else self.mixed(own, advised, env_steps)

    def mixed(self, own: Tensor, advised: Tensor, env_steps: int) -> Tensor:
        """Labels teach most just beside the expert's path: not on it, and not after a fall."""
        leads = self.stream.uniform(own[:, :1]) < self.expert_share(env_steps)
        if self.context.spaces.discrete:
            return torch.where(leads, advised, own)
        if self.rescue_error is not None:
            leads |= (own - advised).square().mean(dim=1, keepdim=True) > self.rescue_error**2
        actions = torch.where(leads, advised, own)
        if self.action_noise:  # As in DART (Laskey et al. 2017).
            actions = actions + self.action_noise * self.stream.normal(actions)
        return actions

    def observe(self, next_observations: Tensor, ended: Tensor) -> dict[str, Tensor]:
        return {UNLABELLED: torch.from_numpy(self.unlabelled)}

    def update(self, experience: Experience) -> Metrics:
        if self.context.initial_policy is None:  # Before learning, so the policy ends fitted to it.
            self.policy.normalizer.update(experience.new_observations())
        return self.learn(experience)

    def learn(self, experience: Experience) -> Metrics:
        replay, steps = experience.replay, experience.new_steps
        if self.labels:  # A person's take has them in place already.
            labels, self.labels = np.concatenate(self.labels), []
            replay.rewrite("actions", replay.added - np.arange(len(labels), 0, -1), labels)
        held = replay.newest(self.replay_size)
        is_labelled = ~replay.columns[NOTE + UNLABELLED][held % replay.capacity]
        labelled, before = held[is_labelled], replay.added - steps
        metrics: Metrics = {"labels": replay.added, "expert_share": self.expert_share(before)}
        if self.is_supervised:
            metrics = {"labels": len(labelled), "expert_share": float(is_labelled[-steps:].mean())}
            steps = max(steps, self.round_steps)  # A short take may tell as much as a long one.
        if not len(labelled):
            if before < SILENCE <= replay.added:
                log.warning("The expert has not stepped in once in %d steps.", replay.added)
            return metrics
        rate_scale = self.rate_scale(experience.progress)
        for _ in range(math.ceil(steps * self.updates_per_step)):
            metrics["cloning_loss"] = self.clone(*self.batch(replay, labelled), rate_scale)
        return metrics

    def batch(self, replay: Buffer, labelled: np.ndarray) -> tuple[Tensor, Tensor]:
        """Every demonstrated step is as likely as each of the replay's `labelled` positions."""
        shown = len(self.shown or ())
        count = int(
            self.stream.generator.binomial(self.batch_size, shown / (shown + len(labelled)))
        )
        rows = replay[labelled[self.stream.integers(0, len(labelled), self.batch_size - count)]]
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
