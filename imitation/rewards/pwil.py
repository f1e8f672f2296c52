"""Primal Wasserstein imitation learning (Dadashi et al. 2021). Nothing is learned."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from imitation.data.arguments import Positive
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.nets.features import Features, Inputs
from imitation.nets.normalizer import population_moments
from imitation.protocols import Needs
from imitation.rewards.base import needs_of
from imitation.rewards.fixed import FixedRewardModel
from imitation.rewards.function import RewardFunction


class TransportReward(RewardFunction):
    kind = "pwil_reward"

    def __init__(
        self,
        spaces: Spaces,
        inputs: Inputs,
        expert: np.ndarray,
        horizon: int,
        alpha: float,
        beta: float,
        moments: np.ndarray | None = None,
    ) -> None:
        """`expert` holds the unnormalised features of the demonstrations.

        `moments` are their means and deviations. Files of version 1 have none.
        """
        super().__init__(spaces)
        self.features = Features(spaces, inputs, None, normalize=False, std_floor=1)
        self.horizon, self.alpha, self.beta = horizon, alpha, beta
        if moments is None:
            plain = population_moments(torch.from_numpy(expert), robust=False)
            moments = torch.stack(plain).numpy()
        self.mean, self.std = torch.from_numpy(moments).unbind()
        self.expert = (torch.from_numpy(expert) - self.mean) / self.std

    @property
    def has_memory(self) -> bool:
        return True

    def forward(self, transitions: Transitions) -> Tensor:
        """Demonstration rows have no notes. They are at no distance from themselves."""
        costs = transitions.notes.get("cost", torch.zeros_like(transitions.env_rewards))
        sharpness = self.beta * self.horizon / math.sqrt(self.features.size)
        return self.alpha * torch.exp(-sharpness * costs)

    def full_masses(self) -> np.ndarray:
        return np.full(len(self.expert), 1 / len(self.expert))

    def costs(self, rollout: Transitions, masses: np.ndarray) -> Tensor:
        """Of a (time, envs) rollout. Each env's row of `masses` is used up, and refilled."""
        points = (self.features(rollout).cpu().double() - self.mean) / self.std
        costs, ended = np.zeros(points.shape[:2], np.float32), rollout.ended.cpu().numpy()
        for step, envs in enumerate(points):
            for env, distances in enumerate(torch.cdist(envs, self.expert).numpy()):
                costs[step, env] = move_greedily(1 / self.horizon, distances, masses[env])
                if ended[step, env]:
                    masses[env] = self.full_masses()
        return torch.from_numpy(costs).to(rollout.actions.device)

    def annotate_episode(self, steps: Transitions) -> dict[str, Tensor]:
        return {"cost": self.costs(steps.as_rollout(), self.full_masses()[None])[:, 0]}


def move_greedily(amount: float, distances: np.ndarray, masses: np.ndarray) -> float:
    """Take `amount` from the nearest points that have mass left. Returns mass times distance."""
    nearest = np.flatnonzero(masses > 1e-12)
    # As many whole points as hold the amount, and all partly used ones, spare a full sort.
    enough = math.ceil(amount * len(masses)) + np.count_nonzero(masses[nearest] < 1 / len(masses))
    if enough < len(nearest):
        nearest = nearest[np.argpartition(distances[nearest], enough)[:enough]]
    nearest = nearest[np.argsort(distances[nearest], kind="stable")]
    available = masses[nearest]
    taken = np.clip(amount - (available.cumsum() - available), 0, available)
    masses[nearest] -= taken
    return float(taken @ distances[nearest])


@dataclass(kw_only=True, eq=False)
class PWIL(FixedRewardModel):
    name = "pwil"
    state = ("masses",)

    inputs: Inputs = "state_action"
    alpha: Positive = 5.0
    beta: Positive = 1.0

    def setup(self) -> TransportReward:
        context = self.context
        features = Features(context.spaces, self.inputs, None, normalize=False, std_floor=1)
        expert = features(self.demos.all()).cpu().double().numpy()
        moments = torch.stack(population_moments(torch.from_numpy(expert))).numpy()
        self.transport = TransportReward(
            context.spaces, self.inputs, expert, context.horizon, self.alpha, self.beta, moments
        )
        self.masses = np.tile(self.transport.full_masses(), (context.num_envs, 1))
        return self.transport

    @property
    def needs(self) -> Needs:
        return needs_of(self.transport.features, "reward_model.inputs")

    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        return {"cost": self.transport.costs(rollout, self.masses)}
