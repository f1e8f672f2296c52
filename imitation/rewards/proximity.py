"""The nearest-step reward: a step earns more the more it is like a demonstrated one nearby."""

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
WAITING = 0.1  # Of the usual demonstrated move. In a shorter one the expert waits.
NOTE = "proximity"


class ProximityFunction(RewardFunction):
    """exp(-distance / width), where distance is the root mean square in standard deviations.

    With `progress`, that is multiplied by how well the step's move agrees with the expert's.
    Otherwise it would pay to stand still at the start, which is a demonstrated state.
    """

    kind = "proximity_reward"
    states: Tensor
    moves: Tensor
    is_goal: Tensor

    def __init__(self, spaces: Spaces, count: int, width: float, progress: bool = False) -> None:
        super().__init__(spaces)
        self.normalizer, self.width = Normalizer(spaces.observations, True, 0.1), width
        self.register_buffer("states", torch.zeros(count, spaces.observations.size))
        self.register_buffer("moves", torch.zeros_like(self.states) if progress else None)
        self.register_buffer("is_goal", torch.zeros(count, dtype=torch.bool))

    @classmethod
    def of(
        cls, demos: DemoBuffer, spaces: Spaces, width: float, progress: bool
    ) -> "ProximityFunction":
        most = min(MOST_STATES, max(1, MOST_NUMBERS // spaces.observations.size))
        positions, every = demos.newest(), -(-len(demos) // most)
        endings = demos.endings[:most]
        rows = demos[kept := np.union1d(positions[::every], endings)]
        function = cls(spaces, len(rows.terminated), width, progress).to(demos.device)
        function.normalizer.update(rows.next_observations)
        function.states.copy_(function.normalizer(rows.next_observations))
        if progress:
            function.moves.copy_(function.states - function.normalizer(rows.observations))
        function.is_goal.copy_(torch.from_numpy(np.isin(kept, endings)))
        return function

    def forward(self, transitions: Transitions) -> Tensor:
        if NOTE in transitions.notes:
            return transitions.notes[NOTE]
        if self.moves is None:
            return self._nearness(transitions, self.states)
        before, after = map(
            self.normalizer, (transitions.observations, transitions.next_observations)
        )
        nearest = _nearest((before + after) / 2, self.states - self.moves / 2)
        return self._kernel(after - self.states[nearest]) * self._progress(after - before, nearest)

    def absorbing_rewards(self, endings: Transitions) -> Tensor | None:
        """To end as the expert does is to stay there, or hovering before the goal would pay."""
        return self._nearness(endings, self.states[self.is_goal]) if self.is_goal.any() else None

    def _nearness(self, transitions: Transitions, states: Tensor) -> Tensor:
        points = self.normalizer(transitions.next_observations)
        return self._kernel(points - states[_nearest(points, states)])

    def _kernel(self, offsets: Tensor) -> Tensor:
        distances = torch.linalg.vector_norm(offsets, dim=-1) / offsets.shape[-1] ** 0.5
        return (-distances / self.width).exp()

    def _progress(self, moves: Tensor, nearest: Tensor) -> Tensor:
        """1 for the expert's own move, 0 for none, and -1 for the way back. 1 where it waits."""
        sizes = self.moves.square().sum(dim=1)
        products = (moves * self.moves[nearest]).sum(dim=-1)
        agreement = 2 * products / (moves.square().sum(dim=-1) + sizes[nearest] + 1e-12)
        is_moving = sizes / (sizes + WAITING**2 * sizes.mean() + 1e-12)
        return 1 - is_moving[nearest] * (1 - agreement)


def _nearest(points: Tensor, among: Tensor) -> Tensor:
    rows = points.reshape(-1, points.shape[-1])
    nearest = torch.addmm(among.square().sum(dim=1), rows, among.T, alpha=-2).argmin(dim=1)
    return nearest.reshape(points.shape[:-1])


def noted_nearness(function: ProximityFunction, rollout: Transitions) -> dict[str, Tensor]:
    """It never changes, so each step is measured once, and not whenever it is replayed."""
    return {NOTE: function(rollout)}


@dataclass(kw_only=True, eq=False)
class Proximity(RewardModel):
    name = "proximity"
    imitates = True

    width: Positive = 1.0
    progress: bool = True

    def setup(self) -> ProximityFunction:
        self.proximity = ProximityFunction.of(
            self.demos, self.context.spaces, self.width, self.progress
        )
        return self.proximity

    def annotate(self, rollout: Transitions) -> dict[str, Tensor]:
        return noted_nearness(self.proximity, rollout)
