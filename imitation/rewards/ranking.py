"""Learns a reward under which snippets of better episodes earn more (Brown et al. 2019)."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from imitation.data.arguments import Finite, Positive, Rows, Size, Weight, Width
from imitation.data.pacing import paced
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.errors import ImitationError
from imitation.nets.discriminators import Discriminator
from imitation.nets.layers import learning
from imitation.nets.normalizer import population_moments
from imitation.nets.optimizer import Adam
from imitation.protocols import Metrics, Needs
from imitation.rewards.base import RewardModel, needs_of
from imitation.rewards.function import RewardFunction
from imitation.rewards.penalty import with_penalty
from imitation.task.buffer import DemoBuffer


class EnsembleReward(RewardFunction):
    """The mean of its members, each standardised: the loss fixes neither their level nor size."""

    kind = "ensemble_reward"
    means: Tensor
    stds: Tensor

    def __init__(self, spaces: Spaces, members: Sequence[Discriminator], offset: float) -> None:
        super().__init__(spaces)
        self.members, self.offset = list(members), offset
        self.networks = nn.ModuleList(members)
        self.register_buffer("means", torch.zeros(len(members)))
        self.register_buffer("stds", torch.ones(len(members)))

    def scores(self, transitions: Transitions) -> Tensor:
        return torch.stack([member.score(transitions) for member in self.members], dim=-1)

    @torch.no_grad()
    def standardize(self, rows: Transitions) -> None:
        self.means[:], self.stds[:] = population_moments(self.scores(rows))

    def forward(self, transitions: Transitions) -> Tensor:
        return ((self.scores(transitions) - self.means) / self.stds).mean(dim=-1) + self.offset


@dataclass(kw_only=True, eq=False)
class RankingRewardModel(RewardModel):
    """A method is where its `ranked_episodes` come from."""

    schedule = "pretrain"
    imitates = False

    num_members: Width = 3
    updates: Size = 300
    batch_size: Rows = 32
    min_snippet: Width = 25
    max_snippet: Width = 50
    learning_rate: Positive = 1e-3
    weight_decay: Weight = 0.01
    offset: Finite = 0.0

    def setup(self) -> EnsembleReward:
        self.context.require_demos(f"reward_model={self.name}")
        if self.min_snippet > self.max_snippet:
            raise ImitationError("reward_model.min_snippet is above max_snippet. Lower it.")
        members = [self.context.make_discriminator() for _ in range(self.num_members)]
        self.ensemble = EnsembleReward(self.context.spaces, members, self.offset)
        return self.ensemble

    @abstractmethod
    def ranked_episodes(self) -> tuple[DemoBuffer, np.ndarray]:
        """Episodes, and the pairs of their indices to learn from, each (worse, better)."""

    @property
    def needs(self) -> Needs:
        return needs_of(self.ensemble.members[0].features)

    def fit(self) -> Metrics:
        episodes, pairs = self.ranked_episodes()
        results = [self.fit_member(member, episodes, pairs) for member in self.ensemble.members]
        self.ensemble.standardize(episodes.all())
        return {key: fmean(float(result[key]) for result in results) for key in results[0]}

    def fit_member(
        self, network: Discriminator, episodes: DemoBuffer, pairs: np.ndarray
    ) -> Metrics:
        network.features.normalizer.update(episodes.all().observations)
        optimizer = Adam("ranking", network.parameters(), self.learning_rate, self.weight_decay)
        metrics: Metrics = {}
        for _ in paced("fitting the reward", self.updates):
            chosen = pairs[self.stream.integers(0, len(pairs), self.batch_size)].T
            positions, inside = self.snippets(episodes.starts[chosen], episodes.lengths[chosen])
            features = network.features(episodes[positions])
            with learning(network):
                worse, better = (network(features) * inside).sum(dim=-1)
                loss = ranking_losses(worse, better).mean()
                firsts = features[:, :, 0]
                loss = with_penalty(loss, network, firsts[0], firsts[1], self.stream, metrics)
            metrics["loss"] = optimizer.minimize(loss)
        return metrics | {"ranking_accuracy": (better > worse).float().mean().item()}

    def snippets(self, starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, Tensor]:
        """Positions shaped (2, pairs, steps), and which steps count. A pair's two are as long."""
        wanted = self.stream.integers(self.min_snippet, self.max_snippet + 1, starts.shape[1])
        sizes = np.minimum(wanted, lengths.min(axis=0))[:, None]
        first = starts + self.stream.generator.integers(lengths - sizes.T + 1)
        steps = np.arange(sizes.max())
        inside = torch.from_numpy(steps < sizes).to(self.context.device)
        return first[..., None] + np.minimum(steps, sizes - 1), inside


def ranking_losses(worse_returns: Tensor, better_returns: Tensor) -> Tensor:
    """-log P(better is preferred), under the Bradley-Terry model."""
    return softplus(worse_returns - better_returns)


def ordered_pairs(ranks: np.ndarray, margin: float = 0) -> np.ndarray:
    """Each (worse, better) whose ranks differ, and by at least `margin`."""
    gaps = ranks[None, :] - ranks[:, None]
    return np.argwhere((gaps > 0) & (gaps >= margin))
