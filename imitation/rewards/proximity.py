"""The nearest-state reward: a step earns more the nearer it ends to a demonstrated state."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from imitation.data.arguments import Positive
from imitation.data.spaces import Spaces
from imitation.data.transitions import Transitions
from imitation.demos.buffer import DemoBuffer
from imitation.nets.normalizer import Normalizer
from imitation.rewards.base import RewardModel
from imitation.rewards.function import RewardFunction

MOST_NUMBERS, MOST_STATES = 2**23, 5000  # Of the demonstrations that are kept.
NOTE = "proximity"


class ProximityFunction(RewardFunction):
    """exp(-distance / width), where distance is the root mean square in standard deviations."""

    kind = "proximity_reward"
    states: Tensor
    is_goal: Tensor

    def __init__(self, spaces: Spaces, count: int, width: float) -> None:
        super().__init__(spaces)
        self.normalizer, self.width = Normalizer(spaces.observations, True, 0.1), width
        self.register_buffer("states", torch.zeros(count, spaces.observations.size))
        self.register_buffer("is_goal", torch.zeros(count, dtype=torch.bool))

    @classmethod
    def of(cls, demos: DemoBuffer, spaces: Spaces, width: float) -> "ProximityFunction":
        most = min(MOST_STATES, max(1, MOST_NUMBERS // spaces.observations.size))
        positions, every = demos.newest(), -(-len(demos) // most)
        endings = demos.endings[:most]
        rows = demos[kept := np.union1d(positions[::every], endings)]
        function = cls(spaces, len(rows.terminated), width).to(demos.device)
        function.normalizer.update(rows.next_observations)
        function.states.copy_(function.normalizer(rows.next_observations))
        function.is_goal.copy_(torch.from_numpy(np.isin(kept, endings)))
        return function

    def forward(self, transitions: Transitions) -> Tensor:
        if NOTE in transitions.notes:
            return transitions.notes[NOTE]
        return self._nearness(transitions, self.states)

    def absorbing_rewards(self, endings: Transitions) -> Tensor | None:
        """To end as the expert does is to stay there, or hovering before the goal would pay."""
        return self._nearness(endings, self.states[self.is_goal]) if self.is_goal.any() else None

    def _nearness(self, transitions: Transitions, states: Tensor) -> Tensor:
        points = self.normalizer(transitions.next_observations)
        rows = points.reshape(-1, points.shape[-1])
        nearest = torch.addmm(states.square().sum(dim=1), rows, states.T, alpha=-2).argmin(dim=1)
        distances = torch.linalg.vector_norm(rows - states[nearest], dim=1) / rows.shape[1] ** 0.5
        return (-distances / self.width).exp().reshape(points.shape[:-1])


def noted_nearness(function: ProximityFunction, rollout: Transitions) -> dict[str, Tensor]:
    """It never changes, so each step is measured once, and not whenever it is replayed."""
    return {NOTE: function(rollout)}


@dataclass(kw_only=True, eq=False)
class Proximity(RewardModel):
    name = "proximity"
    imitates = True

    width: Positive = 1.0

    def setup(self) -> ProximityFunction:
        self.proximity = ProximityFunction.of(self.demos, self.context.spaces, self.width)
        return self.proximity

    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        return noted_nearness(self.proximity, rollout)
