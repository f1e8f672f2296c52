"""Probability density estimation based imitation learning (Liu et al. 2021)."""

import math
from dataclasses import dataclass
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor, nn

from imitation.data.arguments import Positive, Size
from imitation.data.buffer import Buffer
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.errors import ImitationError
from imitation.nets.distributions import Categorical
from imitation.nets.normalizer import STD_FLOOR, Normalizer
from imitation.protocols import Metrics, Need, Needs
from imitation.rewards.base import JointRewardModel
from imitation.rewards.function import RewardFunction

MOST_FEATURES = 2000


class GaussianDensity(nn.Module):
    """Full covariance, in float64. The ridge keeps a constant feature from making it singular."""

    mean: Tensor
    whitener: Tensor

    def __init__(self, size: int, ridge: float) -> None:
        super().__init__()
        self.ridge = ridge
        self.register_buffer("mean", torch.zeros(size, dtype=torch.float64))
        self.register_buffer("whitener", torch.eye(size, dtype=torch.float64))

    def fit(self, rows: Tensor) -> None:
        self.mean.copy_(rows.double().mean(dim=0))
        centred, identity = rows - self.mean, torch.eye(len(self.mean)).to(self.mean)
        root = torch.linalg.cholesky(centred.T @ centred / len(rows) + self.ridge * identity)
        self.whitener.copy_(torch.linalg.solve_triangular(root, identity, upper=False))

    def forward(self, rows: Tensor) -> Tensor:
        """The log density."""
        distances = ((rows - self.mean) @ self.whitener.T).square().sum(dim=-1)
        constant = len(self.mean) * math.log(2 * math.pi)
        return self.whitener.diagonal().log().sum() - (distances + constant) / 2


class DensityReward(RewardFunction):
    kind = "pdeil_reward"
    action_shares: Tensor
    fitted: Tensor

    def __init__(self, spaces: Spaces, alpha: float, ridge: float) -> None:
        super().__init__(spaces)
        size, actions, self.alpha = spaces.observations.size, spaces.actions.size, alpha
        self.normalizer = Normalizer(spaces.observations, True, std_floor=STD_FLOOR)
        self.expert_states, self.agent_states = (GaussianDensity(size, ridge) for _ in range(2))
        # One density of states for each discrete action, or one of states and actions together.
        sizes = [size] * actions if spaces.discrete else [size + actions]
        self.expert_pairs = nn.ModuleList(GaussianDensity(each, ridge) for each in sizes)
        self.register_buffer("action_shares", torch.zeros(actions))
        self.register_buffer("fitted", torch.zeros(()))

    def fit_expert(self, rows: Transitions) -> None:
        self.normalizer.update(rows.observations)
        states = self.normalizer(rows.observations)
        self.expert_states.fit(states)
        groups = [torch.cat([states, rows.actions], dim=-1)]
        if self.spaces.discrete:
            self.action_shares.copy_(rows.actions.mean(dim=0))
            groups = [states[chosen > 0] for chosen in rows.actions.T]
        for density, group in zip(self.expert_pairs, groups, strict=True):
            if len(group) and isinstance(density, GaussianDensity):
                density.fit(group)

    def fit_agent(self, observations: Tensor) -> None:
        self.agent_states.fit(self.normalizer(observations))
        self.fitted.fill_(1)

    def expert_log_probs(self, states: Tensor, actions: Tensor) -> Tensor:
        if not self.spaces.discrete:
            joint = self.expert_pairs[0](torch.cat([states, actions], dim=-1))
            return joint - self.expert_states(states)
        joint = torch.stack([density(states) for density in self.expert_pairs], dim=-1)
        policy = Categorical(joint + self.action_shares.log(), self.spaces.actions.choices)
        return policy.log_probs.where(actions > 0, 0).sum(dim=-1)  # An unseen action has -inf.

    def forward(self, transitions: Transitions) -> Tensor:
        states = self.normalizer(transitions.observations)
        log_ratio = self.agent_states(states) - self.expert_states(states)
        log_probs = self.expert_log_probs(states, transitions.actions)
        return self.fitted * density_reward(log_probs, log_ratio, self.alpha).float()


def density_reward(log_probs: Tensor, log_ratio: Tensor, alpha: float) -> Tensor:
    """pi_E / (alpha + (1 - alpha) * rho_agent / rho_E), where no density is ever formed."""
    log_alpha = torch.full_like(log_ratio, math.log(alpha))
    return (log_probs - torch.logaddexp(log_alpha, math.log(1 - alpha) + log_ratio)).exp()


@dataclass(kw_only=True, eq=False)
class PDEIL(JointRewardModel):
    name = "pdeil"
    schedule = "both"

    alpha: Annotated[float, Field(gt=0, lt=1)] = 0.5
    ridge: Positive = 0.1
    train_every: Size | None = 256
    window: Size | None = 10_000

    def setup(self) -> DensityReward:
        if (size := self.context.spaces.observations.size) > MOST_FEATURES:
            raise ImitationError(
                f"reward_model=pdeil fits full covariances, and {size:,} features are too many. "
                "Use reward_model=gail."
            )
        self.densities = DensityReward(self.context.spaces, self.alpha, self.ridge)
        self.context.require_demos("reward_model=pdeil")
        return self.densities

    def fit(self) -> Metrics:
        self.densities.fit_expert(self.demos.all())
        return {}

    @property
    def needs(self) -> Needs:
        return {Need.DEMO_ACTIONS: "reward_model=gail discriminator.inputs=state"}

    def learn(self, replay: Buffer) -> Metrics:
        self.densities.fit_agent(replay[replay.newest(self.window)].observations)
        return {}
