"""Coherent soft imitation learning (Watson et al. 2023): a clone's log-likelihood as the reward."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from imitation.cloning import Cloning, standardize
from imitation.compiling import compiled
from imitation.data.arguments import Positive, Rows, Size, Width
from imitation.data.buffer import Buffer
from imitation.data.pacing import paced
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.nets.distributions import ActionDistribution, Categorical, TanhGaussian
from imitation.nets.layers import mlp
from imitation.nets.normalizer import STD_FLOOR, Normalizer
from imitation.nets.optimizer import Adam
from imitation.protocols import Metrics, Need, Needs
from imitation.rewards.base import JointRewardModel
from imitation.rewards.function import RewardFunction

BOTTLENECK, WAVES = 12, 128
PRIOR_STD = 0.88  # Before tanh, which makes it nearly uniform.
EDGE = 0.99  # At the bounds, where demonstrations often sit, a squashed density has no limit.
LOWEST = -5.0
CLONING_RATE = 2e-3


class CoherentReward(RewardFunction):
    """(log q(a|s) - log p(a)) / the number of action dimensions, where p is uniform.

    q's last features are periodic. Away from the data they cancel, which leaves q near p.
    """

    kind = "coherent_reward"
    frequencies: Tensor

    def __init__(self, spaces: Spaces, hidden_sizes: Sequence[int], least_std: float) -> None:
        super().__init__(spaces)
        actions, self.least_std = spaces.actions, least_std
        self.normalizer = Normalizer(spaces.observations, enabled=True, std_floor=STD_FLOOR)
        self.body = mlp(spaces.observations.size, hidden_sizes, BOTTLENECK, "silu")
        self.register_buffer("frequencies", torch.randn(BOTTLENECK, WAVES))
        self.head = nn.Linear(2 * WAVES, actions.size * (1 if spaces.discrete else 2), bias=False)
        nn.init.zeros_(self.head.weight)
        choices = actions.choices or [2] * actions.size  # A continuous range is 2 wide.
        self.log_prior, self.dimensions = -sum(map(math.log, choices)), len(choices)

    def clone(self, observations: Tensor) -> ActionDistribution:
        phases = self.body(self.normalizer(observations)) @ self.frequencies
        outputs = self.head(torch.cat([phases.sin(), phases.cos()], dim=-1))
        if self.spaces.discrete:
            return Categorical(outputs, self.spaces.actions.choices)
        mean, spread = outputs.chunk(2, dim=-1)
        std = self.least_std + 2 * (PRIOR_STD - self.least_std) * spread.sigmoid()
        return TanhGaussian(mean, std.log())

    def log_ratio(self, transitions: Transitions) -> Tensor:
        actions = transitions.actions
        actions = actions if self.spaces.discrete else actions.clamp(-EDGE, EDGE)
        log_probs = self.clone(transitions.observations).log_prob(actions)
        return (log_probs - self.log_prior) / self.dimensions

    def forward(self, transitions: Transitions) -> Tensor:
        return self.log_ratio(transitions).clamp(min=LOWEST)


def refinement_loss(expert: Tensor, agent: Tensor) -> Tensor:
    """Of each side's rewards. The second term estimates a KL, and is least where r is 0."""
    return -expert.mean() + ((-agent).exp() - 1 + agent).mean()


@dataclass(kw_only=True, eq=False)
class CSIL(JointRewardModel):
    name = "csil"
    reads_policy = True
    schedule = "both"
    state = ("optimizer",)
    demo_share = 0.5

    hidden_sizes: Sequence[Width] = (128, 128)
    least_std: Positive = 0.1
    cloning_updates: Size = 1500
    batch_size: Rows = 128
    learning_rate: Positive = 1e-3
    updates: Size = 2

    def setup(self) -> CoherentReward:
        self.context.require_demos("reward_model=csil")
        sizes, device = list(self.hidden_sizes), self.context.device
        self.coherent = CoherentReward(self.context.spaces, sizes, self.least_std).to(device)
        self.optimizer = Adam("coherent reward", self.coherent.parameters(), self.learning_rate)
        return self.coherent

    @property
    def needs(self) -> Needs:
        return {
            Need.DEMO_ACTIONS: "reward_model=ot",
            Need.BOUNDED_ACTIONS: "reward_model=gail",
            Need.REPLAY: "agent=sac",
        }

    def fit(self) -> Metrics:
        """The reward and the agent both start as clones, so the agent starts optimal for it."""
        for observations, _ in self.dataset.pairs.blocks():
            self.coherent.normalizer.update(observations)
        for _ in paced("cloning", self.cloning_updates):
            loss = self.fit_clone(self.drawn(self.demos))
        if self.context.initial_policy is None:
            policy = self.context.policy
            cloning = Cloning(policy, self.dataset, self.stream, self.compiler, self.batch_size)
            standardize(cloning.policy, self.dataset.pairs)
            cloning.fit(self.cloning_updates, CLONING_RATE, anneal_to=0)
        return {"cloning_loss": loss}

    @compiled
    def fit_clone(self, expert: Transitions) -> Tensor:
        return self.optimizer.minimize(-self.coherent.log_ratio(expert).mean())

    def learn(self, replay: Buffer) -> Metrics:
        for _ in range(self.updates):
            loss = self.refine(self.drawn(self.demos), self.drawn(replay, self.window))
        return {"loss": loss}

    @compiled
    def refine(self, expert: Transitions, agent: Transitions) -> Tensor:
        loss = refinement_loss(self.coherent.log_ratio(expert), self.coherent(agent))
        return self.optimizer.minimize(loss)

    def drawn(self, source: Buffer, window: int | None = None) -> Transitions:
        return source[source.draw(self.batch_size, self.stream, window)]
