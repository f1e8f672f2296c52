"""Never Give Up's bonus (Badia et al. 2020): episodic novelty times a lifelong factor.

It has one weight and serves ordinary agents, not the paper's family of recurrent ones.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from imitation.data.arguments import Width
from imitation.data.state import Stateful
from imitation.data.transitions import Transitions
from imitation.nets.layers import learning
from imitation.nets.normalizer import RunningMoments
from imitation.protocols import Metrics
from imitation.rewards.bonus import BonusRewardModel, Novelty
from imitation.rewards.distillation import Distillation
from imitation.rewards.inverse import InverseModel
from imitation.rewards.rnd import DistillationNovelty

CLUSTER, KERNEL, PSEUDO_COUNT, MOST_SIMILAR, MOST_LIFELONG = 0.008, 1e-4, 0.001, 8.0, 5.0


def episodic_novelty(squared_distances: np.ndarray, typical: float) -> float:
    """From a state's squared distances to its nearest memories, and their running mean."""
    if not len(squared_distances):
        return 0.0
    distances = np.maximum(squared_distances / max(typical, 1e-12) - CLUSTER, 0)
    similarity = math.sqrt((KERNEL / (distances + KERNEL)).sum()) + PSEUDO_COUNT
    return 0.0 if similarity > MOST_SIMILAR else 1 / similarity


def lifelong_factor(errors: Tensor, mean: Tensor, std: Tensor) -> Tensor:
    return (1 + (errors - mean) / (std + 1e-12)).clamp(1, MOST_LIFELONG)


class EpisodicMemory(Stateful):
    """Each env's embeddings since its episode began."""

    state = ("embeddings",)

    def __init__(self, num_envs: int, size: int) -> None:
        self.embeddings = [np.zeros((0, size), np.float32)] * num_envs

    def visit(self, env: int, embedding: np.ndarray, ended: bool, neighbors: int) -> np.ndarray:
        """The squared distances to the nearest memories. Then the embedding is remembered."""
        memory = self.embeddings[env]
        self.embeddings[env] = memory[:0] if ended else np.vstack([memory, embedding])
        return np.sort(np.square(memory - embedding).sum(axis=1))[:neighbors]


class NeverGiveUp(Novelty):
    kind = "ngu_novelty"
    has_memory = True

    def __init__(
        self, inverse: InverseModel, lifelong: DistillationNovelty, neighbors: int
    ) -> None:
        super().__init__()
        self.inverse, self.lifelong, self.neighbors = inverse, lifelong, neighbors
        self.errors, self.distances = RunningMoments(()), RunningMoments(())

    def forward(self, transitions: Transitions) -> Tensor:
        """Demonstration rows have no notes, and earn no bonus."""
        episodic = transitions.notes.get("episodic", torch.zeros_like(transitions.env_rewards))
        mean, std = self.errors.mean, self.errors.variance.sqrt()
        return episodic * lifelong_factor(self.lifelong(transitions), mean, std)

    def loss(self, transitions: Transitions) -> Tensor:
        with learning(self.inverse.encoder):
            embeddings = self.inverse(transitions)
        return self.inverse.loss(embeddings, transitions.actions) + self.lifelong.loss(transitions)

    @torch.no_grad()
    def nearest(self, rollout: Transitions, memory: EpisodicMemory) -> list[np.ndarray]:
        """For each step of a (time, envs) rollout, in order."""
        embeddings = self.inverse.embed(rollout.next_observations).cpu().numpy()
        ended = rollout.ended.cpu().numpy()
        return [
            memory.visit(env, embeddings[step, env], bool(ended[step, env]), self.neighbors)
            for step, env in np.ndindex(ended.shape)
        ]

    def notes(self, nearest: list[np.ndarray], like: Tensor) -> dict[str, Tensor]:
        typical = self.distances.mean.item()
        values = [episodic_novelty(distances, typical) for distances in nearest]
        return {"episodic": like.new_tensor(values).reshape(like.shape)}

    def annotate_episode(self, steps: Transitions) -> dict[str, Tensor]:
        nearest = self.nearest(steps.as_rollout(), EpisodicMemory(1, self.inverse.size))
        return self.notes(nearest, steps.env_rewards)


@dataclass(kw_only=True, eq=False)
class NGU(BonusRewardModel):
    name = "ngu"
    state = ("memory",)

    head_hidden_size: Width = 64
    neighbors: Width = 10

    def make_novelty(self) -> Novelty:
        context, size = self.context, self.embedding_size
        inverse = InverseModel(context.spaces, self.make_encoder(), size, self.head_hidden_size)
        lifelong = DistillationNovelty(Distillation(self.make_encoder(), self.make_encoder()))
        self.memory = EpisodicMemory(context.num_envs, size)
        self.ngu = NeverGiveUp(inverse, lifelong, self.neighbors)
        return self.ngu

    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        nearest = self.ngu.nearest(rollout, self.memory)
        if len(distances := np.concatenate(nearest)):
            self.ngu.distances.update(rollout.env_rewards.new_tensor(distances))
        return self.ngu.notes(nearest, rollout.env_rewards)

    @torch.no_grad()
    def observe(self, rollout: Transitions) -> Metrics:
        self.ngu.errors.update(self.ngu.lifelong(rollout).flatten())
        return super().observe(rollout)
