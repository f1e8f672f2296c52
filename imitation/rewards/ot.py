"""Optimal transport between a whole episode and a demonstration (Haldar et al. 2022)."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from imitation.data.arguments import Positive, Size, Width
from imitation.data.buffer import Buffer
from imitation.data.spaces import Spaces
from imitation.data.transitions import NOTE, Transitions
from imitation.nets.features import Inputs
from imitation.protocols import Metrics, Need, Needs
from imitation.rewards.base import needs_of
from imitation.rewards.fixed import FixedRewardModel
from imitation.rewards.standard_points import StandardPoints

Credit = Literal["marginal", "plan"]
MOST_EXPONENT = 200  # Keeps the kernel, and so Sinkhorn's factors, within float64.


def sinkhorn(costs: np.ndarray, epsilon: float, rounds: int) -> tuple[np.ndarray, np.ndarray]:
    """The entropic plan between uniform masses on rows and columns, and the rows' potentials."""
    # What a whole row or column pays does not change the plan.
    excess = costs - costs.min(axis=1, keepdims=True)
    excess -= excess.min(axis=0)
    kernel = np.exp(-np.minimum(excess / epsilon, MOST_EXPONENT))
    (steps, points), u = costs.shape, np.ones(len(costs))
    for _ in range(rounds):
        v = 1 / (points * (u @ kernel))
        u = 1 / (steps * (kernel @ v))
    return u[:, None] * kernel * v, costs.min(axis=1) + epsilon * np.log(u)


class CouplingReward(StandardPoints):
    """exp(-distance / width), where distance is a step's part of the transport's cost."""

    kind = "ot_reward"

    def __init__(
        self,
        spaces: Spaces,
        inputs: Inputs,
        times: list[list[int]],
        expert_terminates: bool,
        epsilon: float,
        rounds: int,
        width: float,
        credit: Credit,
    ) -> None:
        """`times` has, for each demonstration, the step of each of its points."""
        *self.firsts, count = accumulate(map(len, times), initial=0)
        super().__init__(spaces, inputs, count, expert_terminates)
        self.times = times
        self.epsilon, self.rounds, self.width, self.credit = epsilon, rounds, width, credit

    @property
    def has_memory(self) -> bool:
        return True

    def forward(self, transitions: Transitions) -> Tensor:
        """Demonstration rows have no notes. They are at no distance from themselves."""
        distances = transitions.notes.get("distance", torch.zeros_like(transitions.env_rewards))
        return torch.exp(-distances / self.width)

    def costs(self, steps: Transitions) -> Tensor:
        """To each point: the root mean square of the differences."""
        return torch.cdist(self.standardized(steps), self.points) / math.sqrt(self.features.size)

    def distances(self, costs: np.ndarray) -> np.ndarray:
        """Each step's part of the plan's cost. Its potential is what one more like it would add."""
        plan, potentials = sinkhorn(costs, self.epsilon, self.rounds)
        moved = len(costs) * (costs * plan).sum(axis=1)
        if self.credit == "plan":
            return moved
        # The plan sends a step that ventures out to a far point, which would make it look bad.
        return np.maximum(potentials - potentials.mean() + moved.mean(), 0)

    def annotate_episode(self, steps: Transitions) -> dict[str, Tensor]:
        """By the demonstration that is the cheapest to reach."""
        costs = self.costs(steps).cpu().double().numpy()
        # Unless the expert ends on purpose, a good start is not charged for the rest of the way.
        reach = math.inf if self.expert_terminates else len(costs)
        candidates = [
            costs[:, first : first + bisect_left(times, reach)]
            for first, times in zip(self.firsts, self.times, strict=True)
        ]
        best = np.full(len(costs), np.inf)
        for own in sorted(candidates, key=lambda own: own.min(axis=1).sum()):
            if own.min(axis=1).sum() >= best.sum():  # No plan beats the nearest points.
                break
            best = min(best, self.distances(own), key=np.sum)
        return {"distance": torch.from_numpy(best).to(self.points)}


@dataclass(kw_only=True, eq=False)
class OptimalTransport(FixedRewardModel):
    name = "ot"
    state = ("starts", "detour")

    inputs: Inputs = "state"
    credit: Credit = "marginal"
    width: Positive = 0.35
    epsilon: Positive = 0.01
    rounds: Size = 100
    points: Width = 250

    def setup(self) -> CouplingReward:
        context, demos = self.context, self.demos
        # A training episode that is cut short cannot reach the rest of a demonstration.
        lengths = np.minimum(demos.lengths, math.ceil(context.horizon / self.dataset.stride))
        rows = [np.linspace(0, n - 1, min(n, self.points)).round().astype(int) for n in lengths]
        times = [(each * self.dataset.stride).tolist() for each in rows if len(each)]
        keys = demos.termination_rate() > 0, self.epsilon, self.rounds, self.width, self.credit
        self.coupling = CouplingReward(context.spaces, self.inputs, times, *keys)
        kept = np.concatenate([*map(np.add, demos.starts, rows)])
        self.coupling.to(demos.device).keep(demos[kept])
        self.starts = np.arange(context.num_envs)  # Of each env's episode, in the replay.
        self.detour = 0.0  # How much further than to the nearest point a plan has lately moved.
        return self.coupling

    @property
    def needs(self) -> Needs:
        return {Need.REPLAY: "agent=sac", **needs_of(self.coupling.features, "reward_model.inputs")}

    @property
    def replay_size(self) -> int:
        """The episodes under way, and as much again for the round in which they end."""
        return 2 * self.context.horizon * self.context.num_envs

    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        """Until its episode ends, a step has only an estimate of its distance."""
        return {"distance": self.coupling.costs(rollout).min(dim=-1).values + self.detour}

    def update(self, replay: Buffer, rollout: Transitions) -> Metrics:
        envs, first = replay.num_envs, replay.added - rollout.ended.numel()
        means = []
        for last in first + np.flatnonzero(rollout.ended.cpu().numpy()):
            episode = np.arange(self.starts[last % envs], last + 1, envs)
            self.starts[last % envs] = last + envs
            if len(episode := episode[episode >= replay.added - len(replay)]):
                means.append(self.settle(replay, episode))
        metrics = super().update(replay, rollout)
        return metrics | ({"transport_cost": sum(means) / len(means)} if means else {})

    def settle(self, replay: Buffer, episode: np.ndarray) -> float:
        """Replace the estimates of an episode that has ended. Returns its mean distance."""
        steps = replay[episode]
        distances = self.coupling.annotate_episode(steps)["distance"]
        replay.rewrite(NOTE + "distance", episode, distances.cpu().numpy())
        detour = (distances - self.coupling.costs(steps).min(dim=-1).values).mean().item()
        self.detour += (detour - self.detour) / replay.num_envs
        return distances.mean().item()
